//! How Chat Completions and its dialects are reached.

use ce_models::Host;

use crate::endpoint::{Endpoint, with_extra_body};

/// Those that the client has long had.
const KEYWORDS: &str = "model messages tools tool_choice parallel_tool_calls stream stream_options max_tokens \
    max_completion_tokens temperature top_p stop seed n response_format reasoning_effort frequency_penalty \
    presence_penalty user metadata store";

pub(super) const OPENAI: Endpoint =
    Endpoint { arguments: |body, _, language| with_extra_body(body, language, KEYWORDS), ..PLAIN };

/// It has no client but OpenAI's.
pub(super) const DEEPSEEK: Endpoint = Endpoint { host: Some(Host::DeepSeek), ..OPENAI };

pub(super) const MISTRAL: Endpoint = Endpoint { host: Some(Host::Mistral), ..PLAIN };

const PLAIN: Endpoint = Endpoint::plain(None, |_, _| "/v1/chat/completions".to_owned());
