//! How Anthropic's Messages is reached.

use ce_models::Host;

use crate::endpoint::{Endpoint, with_extra_body};

/// The newest client has no keyword for sampling, and older ones none for newer settings.
const KEYWORDS: &str =
    "model messages max_tokens system tools tool_choice thinking stream stop_sequences metadata";

pub(super) const ENDPOINT: Endpoint = Endpoint {
    headers: &[("anthropic-version", "2023-06-01")],
    arguments: |body, _, language| with_extra_body(body, language, KEYWORDS),
    ..Endpoint::plain(Some(Host::Anthropic), |_, _| "/v1/messages".to_owned())
};
