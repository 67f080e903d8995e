//! How Responses is reached.

use ce_models::Host;

use crate::endpoint::{Endpoint, with_extra_body};

/// Those that the client has long had.
const KEYWORDS: &str = "model input instructions tools tool_choice parallel_tool_calls stream max_output_tokens \
    temperature top_p reasoning text include store truncation previous_response_id user metadata";

pub(super) const ENDPOINT: Endpoint = Endpoint {
    arguments: |body, _, language| with_extra_body(body, language, KEYWORDS),
    ..Endpoint::plain(Some(Host::OpenAi), |_, _| "/v1/responses".to_owned())
};
