//! A tool call that the model never made, with its result.

use ce_core::{Content, Message, Place, Segment, SegmentKind, Text, ToolCall};

/// An assistant message that makes `call` to a built-in tool, and the answer, both made by `step`.
pub(crate) fn exchange(step: &'static str, call: ToolCall, mut result: Content) -> [Message; 2] {
    let empty = || Content::from(Segment::data(Text::EMPTY, step));
    if result == Content::Absent {
        result = empty();
    }
    for segment in result.passages_mut().flat_map(ce_core::Passage::segments_mut) {
        (segment.origin, segment.kind) = (step, SegmentKind::Data);
    }
    let answer = Message::tool(&call.id, result);
    let calls = vec![ToolCall { kind: "builtin".into(), ..call }];
    let asking = Message { calls, ..Message::assistant(empty()) };
    [asking, answer].map(|message| message.made_by(step, Place::Added))
}
