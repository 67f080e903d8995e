//! Bodies that say why there is no reply.

use ce_core::Json;
use ce_core::json::ReadError;
use serde_json::Value;

use crate::ReplyError;

/// How much of a body that is not JSON an error quotes.
const QUOTED_BYTES: usize = 200;

/// The failure that a body reports. Vaguer fields count only if it has no reply.
pub(super) fn find(body: &Json, has_reply: bool) -> Option<ReplyError> {
    if has_reply && !body.may_contain("error") && !body.may_contain("failed") {
        return None;
    }
    let body: Value = serde_json::from_str(body.as_str()).ok()?;
    // Google sometimes wraps the error in a list.
    let body = body.get(0).unwrap_or(&body);
    let places = [&body["error"], &body["choices"][0]["error"], &body["message"], &body["detail"]];
    let is_set = |value: &&Value| {
        value
            .as_object()
            .map_or(!value.is_null() && *value != false && *value != "", |o| !o.is_empty())
    };
    if let Some(error) = places.into_iter().take(if has_reply { 2 } else { 4 }).find(is_set) {
        let message = error.as_str().or(error["message"].as_str()).filter(|text| !text.is_empty());
        return Some(ReplyError::Provider(
            message.map_or_else(|| error.to_string(), str::to_owned),
        ));
    }
    if body["status"] == "failed" {
        return Some(ReplyError::Provider("the response failed".to_owned()));
    }
    let feedback = &body["promptFeedback"];
    let reason = feedback["blockReason"].as_str().filter(|_| !has_reply)?;
    let message = feedback["blockReasonMessage"].as_str();
    Some(ReplyError::Blocked(message.map_or(reason.to_owned(), |text| format!("{reason}: {text}"))))
}

/// Adds the start of the body, which is often a proxy's page or a stream.
pub(super) fn quoting(mut error: ReadError, body: &[u8]) -> ReadError {
    let start = String::from_utf8_lossy(&body[..body.len().min(QUOTED_BYTES)]);
    let hint = if start.starts_with("data:") || start.starts_with("event:") {
        "; streamed replies are not read"
    } else {
        ""
    };
    error.cause = format!("{}{hint}; the body starts {:?}", error.cause, start.trim());
    error
}
