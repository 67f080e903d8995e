//! A provider's errors, and what a caller can do about each.

use ce_core::{Json, Text};

use crate::ReplyError;
use crate::object::{Object, text_of};

/// In a message or a code, ignoring case.
const OVERFLOWS: &[&str] = &[
    "context_length_exceeded",
    "exceed_context_size_error",
    "exceeds the context window",
    "exceeds the available context size",
    "exceed context limit",
    "maximum context length",
    "maximum prompt length",
    "prompt is too long",
    "input is too long",
    "exceeds the maximum number of tokens",
    "too large for model with",
    "reduce the length of the messages",
    "exceeded model token limit",
];

/// What the prompt's size follows in a message. The first that is found counts.
const BEFORE_TOKENS: &[&str] = &[
    "prompt is too long: ",
    "exceed context limit: ",
    "input token count (",
    "prompt contains ",
    "resulted in ",
    "request has ",
    "request contains ",
    "you requested about ",
    "you requested ",
    "(requested: ",
    "request (",
];

const BEFORE_LIMIT: &[&str] = &[
    "maximum context length is ",
    "maximum prompt length is ",
    " > ",
    "tokens allowed (",
    "tokens allowed ",
    "model with ",
    "token limit: ",
    "limit of ",
    "context size (",
];

/// In a code, a type or a status, ignoring case.
const RETRYABLE_CODES: &[&str] = &[
    "rate_limit",
    "overloaded",
    "api_error",
    "timeout",
    "connect",
    // What HTTP clients call a connection that broke.
    "transporterror",
    "protocolerror",
    "chunkedencodingerror",
    "incompleteread",
    "server_error",
    "internal",
    "unavailable",
    "resource_exhausted",
    "deadline_exceeded",
    "throttling",
    "modelstreamerror",
    "modelnotready",
    "insufficient_system_resource",
];

/// In a message, for bodies that have no code.
const RETRYABLE_WORDS: &[&str] = &[
    "too many tokens",
    "too many requests",
    "rate limit",
    "try again",
    "try your request again",
    "overloaded",
    "unable to process your request",
];

/// Waiting does not mend these, whatever their status.
const LASTING: &[&str] = &["insufficient_quota", "request too large", "request_too_large"];

/// Fails if the event has an `error`.
pub(crate) fn check(event: &Object) -> Result<(), ReplyError> {
    let is_set = |error: &&Json| !matches!(error.as_str(), "false" | "\"\"" | "{}" | "[]");
    match event.get("error").or_else(|| event.get("Error")).filter(is_set) {
        Some(error) if error.is_object() => {
            Some(Object::of(error)).filter(|it| !it.is_empty()).map_or(Ok(()), |it| Err(of(&it)))
        }
        Some(_) => Err(of(event)),
        None => Ok(()),
    }
}

impl ReplyError {
    /// The error that a client's exception stands for, from its HTTP status, the name of its type,
    /// and the provider's body or else its message.
    pub fn of_exception(status: Option<u16>, kind: &str, body: &str) -> Self {
        let said = ce_core::json::from_str::<Object>(body);
        let said = said.unwrap_or_else(|_| Object::of_one("message", crate::object::json_of(body)));
        let inner =
            ["error", "Error"].map(|key| said.object(key)).into_iter().find(|it| !it.is_empty());
        let mut error = inner.unwrap_or(said);
        match status {
            Some(status) => error.set("status_code", crate::object::json_of(&usize::from(status))),
            None => error.set("__type", crate::object::json_of(kind)),
        }
        of(&error)
    }
}

/// The error that an event may be, if it is nothing else.
pub(crate) fn vague(event: &Object) -> Option<ReplyError> {
    let says = |key| event.get(key).is_some_and(|it| key == "detail" || !it.is_object());
    ["message", "Message", "detail"].into_iter().any(says).then(|| of(event))
}

/// An error of which the provider gave only a code and perhaps some words.
pub(crate) fn coded(code: &str, said: &Object) -> ReplyError {
    let mut said = said.clone();
    said.set("code", crate::object::json_of(code));
    of(&said)
}

/// The error that an object describes.
pub(crate) fn of(error: &Object) -> ReplyError {
    let said =
        ["message", "Message", "error", "detail"].into_iter().filter_map(|key| error.get(key));
    let said: Vec<Text> = said.map(text_of).filter(|text| !text.is_empty()).collect();
    // A gateway passes on the provider's own words beside its summary.
    let upstream = error.object("metadata").text("raw");
    let said: Vec<&str> = said.iter().chain(upstream.non_empty()).map(Text::as_str).collect();
    let message =
        if said.is_empty() { error.to_json().as_str().to_owned() } else { said.join(": ") };

    let keys = ["code", "Code", "type", "__type", "status", "status_code"];
    let codes = keys.map(|key| error.text(key).to_ascii_lowercase());
    let words = message.to_ascii_lowercase();
    let in_codes = |sign: &&str| codes.iter().any(|code| code.contains(sign));
    let in_words = |sign: &&str| words.contains(sign);
    let anywhere = |sign: &&str| in_codes(sign) || in_words(sign);
    if OVERFLOWS.iter().any(anywhere) {
        let tokens = error.count("n_prompt_tokens").or_else(|| figure(&words, BEFORE_TOKENS));
        let limit = error.count("n_ctx").or_else(|| figure(&words, BEFORE_LIMIT));
        return ReplyError::Overflow { message, tokens, limit };
    }
    let statuses = || codes.iter().filter_map(|code| code.parse::<u16>().ok());
    let is_uncoded = codes.iter().all(|code| matches!(code.as_str(), "" | "error"));
    let passes = statuses().any(|status| matches!(status, 408 | 409 | 429 | 500..600))
        || RETRYABLE_CODES.iter().any(in_codes)
        || is_uncoded && RETRYABLE_WORDS.iter().any(in_words);
    if passes && !LASTING.iter().any(anywhere) {
        ReplyError::Retryable(message)
    } else {
        ReplyError::Provider(message)
    }
}

/// The number after the first of `leads` that one follows.
fn figure(words: &str, leads: &[&str]) -> Option<u64> {
    leads.iter().find_map(|lead| {
        let after = words.split_once(lead)?.1.chars();
        let number = after.take_while(|c| c.is_ascii_digit() || *c == ',');
        number.filter(char::is_ascii_digit).collect::<String>().parse().ok()
    })
}
