//! Streams: however they are framed and split, and wherever they end.

#![allow(clippy::unwrap_used, clippy::needless_pass_by_value, reason = "helpers of tests")]

use ce_wire::Target::{self, Anthropic, Bedrock, DeepSeek, Gemini, OpenAiChat, OpenAiResponses};
use ce_wire::{Event, FinishReason, Reply, ReplyError, Ticket};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::samples::{self, Sample, lines, sse};
use crate::support::*;

fn ticket(target: Target) -> Ticket {
    let tools = json!([{"name": "find"}, {"name": "write"}]);
    ticket_for(target, &prompt(json!([user("u")]), tools), &usual(target))
}

fn read_pieces<'a>(
    ticket: &Ticket,
    pieces: impl IntoIterator<Item = &'a [u8]>,
) -> (Vec<Event>, Result<Reply, ReplyError>) {
    let (mut reader, mut events) = (ticket.reader(), Vec::new());
    for piece in pieces {
        // An error stays, so `finish` gives it too.
        let _ = reader.push(piece, |event| events.push(event));
    }
    let reply = reader.finish(|event| events.push(event));
    (events, reply)
}

fn read_stream(target: Target, stream: &[u8]) -> Result<Reply, ReplyError> {
    read_pieces(&ticket(target), [stream]).1
}

fn calls_of(reply: &Reply) -> Value {
    reply.calls.iter().map(|call| json!([call.api_name, call.arguments])).collect()
}

#[test]
fn every_framing_gives_the_reply_that_the_events_tell_of() {
    for sample in samples::all() {
        let ticket = ticket(sample.target);
        let first = ticket.read_reply(&sample.framings()[0]).unwrap();
        assert_eq!((&*first.text, &*first.reasoning), (sample.text, sample.reasoning));
        assert_eq!((calls_of(&first), first.finish_reason), (sample.calls.clone(), sample.finish));
        for stream in sample.framings() {
            let (events, reply) = read_pieces(&ticket, [&stream[..]]);
            assert_eq!(reply.as_ref(), Ok(&first), "{}", String::from_utf8_lossy(&stream));
            let joined = |pick: &dyn Fn(&Event) -> Option<&str>| -> String {
                events.iter().filter_map(pick).collect()
            };
            let text = joined(&|it| if let Event::Text { text } = it { Some(text) } else { None });
            let thought =
                joined(&|it| if let Event::Reasoning { text } = it { Some(text) } else { None });
            assert_eq!((&*text, &*thought), (sample.text, sample.reasoning));
            for call in &first.calls {
                let arguments = joined(&|event| match event {
                    Event::Arguments { id, text } if *id == call.id => Some(text),
                    _ => None,
                });
                assert_eq!(
                    serde_json::from_str::<Value>(&arguments).unwrap(),
                    json!(call.arguments)
                );
            }
        }
    }
}

#[test]
fn decoded_events_read_as_their_bytes_do() {
    for Sample { target, events, .. } in samples::all() {
        let (mut reader, mut told) = (ticket(target).reader(), Vec::new());
        for event in &events {
            reader.push_event(&event.to_string(), |event| told.push(event)).unwrap();
        }
        let reply = reader.finish(|event| told.push(event));
        assert_eq!((told, reply), read_pieces(&ticket(target), [&lines(&events)[..]]));
    }
}

#[test]
fn a_stream_reads_the_same_however_it_is_split() {
    let streams: Vec<_> = samples::all()
        .iter()
        .flat_map(|sample| sample.framings().into_iter().map(|it| (ticket(sample.target), it)))
        .collect();
    for (ticket, stream) in &streams {
        assert_eq!(read_pieces(ticket, stream.chunks(1)), read_pieces(ticket, [&stream[..]]));
    }
    let sizes = prop::collection::vec(0..200_usize, 1..40);
    let outcome =
        seeded(200).run(&(0..streams.len(), sizes, 0..=100_usize), |(at, sizes, share)| {
            let (ticket, stream) = &streams[at];
            let stream = &stream[..stream.len() * (share + 50).min(100) / 100];
            let mut rest = stream;
            let pieces = sizes.iter().map(|&size| rest.split_off(..size.min(rest.len())).unwrap());
            let mut pieces: Vec<_> = pieces.collect();
            pieces.push(rest);
            prop_assert_eq!(read_pieces(ticket, pieces), read_pieces(ticket, [stream]));
            Ok(())
        });
    outcome.unwrap();
}

#[test]
fn a_stream_cut_at_any_byte_before_its_end_offers_no_call() {
    for mut sample in samples::all() {
        sample.events.truncate(sample.events.len() - sample.after_end);
        let ticket = ticket(sample.target);
        for stream in sample.framings() {
            let is_text = stream[0] != 0;
            let end = stream.iter().rposition(|&byte| !is_text || byte == b'}').unwrap() + 1;
            for length in 0..end {
                let Ok(reply) = read_pieces(&ticket, [&stream[..length]]).1 else { continue };
                assert_eq!(reply.finish_reason, FinishReason::Interrupted, "{length}");
                assert!(
                    reply.calls.is_empty() && !reply.done && sample.text.starts_with(&*reply.text)
                );
            }
            assert_eq!(ticket.read_reply(&stream[..end]).unwrap().finish_reason, sample.finish);
        }
    }
}

#[test]
fn what_was_interrupted_can_be_stored_and_sent() {
    for sample in samples::all() {
        for count in 1..sample.events.len() {
            let reply = read_stream(sample.target, &lines(&sample.events[..count])).unwrap();
            let results = reply.calls.iter().map(|call| result(&call.id, "r"));
            let history =
                [user("u")].into_iter().chain(json!(reply.messages).as_array().unwrap().clone());
            let sent = body(sample.target, history.chain(results).chain([user("Next.")]).collect());
            let count = |kind| {
                all(&sent, "type").as_array().unwrap().iter().filter(|it| *it == kind).count()
            };
            assert_eq!(count("server_tool_use"), count("web_search_tool_result"), "{sent}");
        }
    }
}

fn chunk(delta: Value) -> Value {
    json!({"choices": [{"index": 0, "delta": delta}]})
}

#[test]
fn calls_are_gathered_however_a_server_numbers_them() {
    let piece = |index: Value, id: &str, name: &str, arguments: &str| json!({"index": index, "id": id, "function": {"name": name, "arguments": arguments}});
    let (none, zero, one) = (Value::Null, json!(0), json!(1));
    let two = json!([["find", {"a": 1}], ["write", {"b": 2}]]);
    let (a, b) = (r#"{"a":1}"#, r#"{"b":2}"#);
    for (pieces, expected) in [
        // Interleaved, from 1, with a huge index.
        (
            vec![
                piece(one.clone(), "x", "find", "{\"a\""),
                piece(json!(u64::MAX), "y", "write", b),
                piece(one, "", "", ":1}"),
            ],
            &two,
        ),
        // One index, and the name repeated.
        (
            vec![
                piece(zero.clone(), "x", "find", "{\"a\""),
                piece(zero.clone(), "x", "find", ":1}"),
                piece(zero.clone(), "y", "write", b),
            ],
            &two,
        ),
        // Nothing to tell them apart.
        (vec![piece(none.clone(), "", "find", a), piece(none.clone(), "", "write", b)], &two),
        // The name comes late.
        (
            vec![piece(zero.clone(), "x", "", a), piece(zero.clone(), "", "find", "")],
            &json!([["find", {"a": 1}]]),
        ),
        // Each has all the arguments so far.
        (
            ["{", "{\"a\"", a].map(|it| piece(none.clone(), "x", "find", it)).into(),
            &json!([["find", {"a": 1}]]),
        ),
    ] {
        let events: Vec<_> = pieces.iter().map(|it| chunk(json!({"tool_calls": [it]}))).collect();
        let stream = [sse(&events, "\n"), b"data: [DONE]\n\n".into()].concat();
        assert_eq!(calls_of(&read_stream(OpenAiChat, &stream).unwrap()), *expected, "{pieces:?}");
    }
}

#[test]
fn an_error_in_a_stream_ends_it_whatever_came_before() {
    let stop = r#"data: {"choices":[{"delta":{"content":"Hi"},"finish_reason":"stop"}]}"#;
    let gemini = r#"data: {"candidates":[{"content":{"parts":[{"text":"Hi"}]}}]}"#;
    for (target, before, error, kind) in [
        (OpenAiChat, stop, r#"data: {"error":{"message":"Gone","code":502}}"#, "retryable"),
        (OpenAiChat, stop, "event: error\ndata: Gone", "other"),
        (OpenAiChat, stop, r#"error: {"code":503,"message":"Gone"}"#, "retryable"),
        (
            OpenAiResponses,
            "",
            r#"data: {"type":"error","code":"server_error","message":"Gone"}"#,
            "retryable",
        ),
        (
            Gemini,
            gemini,
            "{\n \"error\": {\n  \"code\": 429, \"message\": \"Gone\"}\n}",
            "retryable",
        ),
        (
            Anthropic,
            "",
            r#"data: {"type":"error","error":{"type":"billing_error","message":"Gone"}}"#,
            "other",
        ),
        (Bedrock, "", r#"{"modelStreamErrorException":{"message":"Gone"}}"#, "retryable"),
    ] {
        let error = read_stream(target, format!("{before}\n\n{error}\n\n").as_bytes()).unwrap_err();
        assert!(error.kind() == kind && error.to_string().ends_with("Gone"), "{error}");
    }
    let busy = json!({"choices": [{"delta": {}, "finish_reason": "insufficient_system_resource"}]});
    assert_eq!(read_stream(DeepSeek, &lines(&[busy])).unwrap_err().kind(), "retryable");
}

#[test]
fn a_damaged_event_is_an_error_and_never_a_gap() {
    let good = chunk(json!({"content": "a"}));
    let last = json!({"choices": [{"delta": {}, "finish_reason": "stop"}]});
    for damaged in
        [&b"data: {\"choices\":[{\"delta\":"[..], b"data: {\"a\":\"\xff\"}", b"\"choices\":[]}"]
    {
        let stream = [
            &sse(std::slice::from_ref(&good), "\n"),
            damaged,
            b"\n\n",
            &sse(std::slice::from_ref(&last), "\n"),
        ]
        .concat();
        assert!(matches!(read_stream(OpenAiChat, &stream), Err(ReplyError::Unreadable { .. })));
    }
    let whole = json!({"choices": [{"message": {"content": "a"}}]});
    let twice = read_stream(OpenAiChat, &lines(&[whole.clone(), whole])).unwrap_err();
    assert!(twice.to_string().contains("a second reply"), "{twice}");
}

#[cfg(feature = "bedrock-frames")]
#[test]
fn a_frame_with_a_wrong_checksum_is_refused() {
    let mut stream = samples::frames(&[json!({"messageStart": {"role": "assistant"}})]);
    *stream.last_mut().unwrap() ^= 1;
    assert!(read_stream(Bedrock, &stream).unwrap_err().to_string().contains("damaged frame"));
}

#[test]
fn a_path_that_leads_nowhere_bars_its_call() {
    for path in ["$.a[4000000000]".to_owned(), "$".to_owned() + &".a".repeat(500)] {
        let call = json!({"name": "find", "partialArgs": [{"jsonPath": path, "numberValue": 1}]});
        let chunk = json!({"candidates": [{"content": {"parts": [{"functionCall": call}]}, "finishReason": "STOP"}]});
        let reply = read_stream(Gemini, &lines(&[chunk])).unwrap();
        assert_eq!((reply.calls.len(), reply.rejected.len()), (0, 1));
    }
}

#[test]
fn a_small_event_costs_the_same_after_a_large_one() {
    const COUNT: usize = 4000;
    let start = |block| json!({"type": "content_block_start", "content_block": block});
    let added = |item| json!({"type": "response.output_item.added", "item": item});
    let detail = |detail| chunk(json!({"reasoning_details": [detail]}));
    let with_id = |id| json!({"id": id, "choices": []});
    let cases: [(_, &dyn Fn(Value) -> Value, _); 4] = [
        (
            Anthropic,
            &start,
            json!({"type": "content_block_delta", "delta": {"type": "signature_delta", "signature": "a"}}),
        ),
        (
            OpenAiResponses,
            &added,
            json!({"type": "response.output_text.delta", "item_id": "a", "delta": "a"}),
        ),
        (OpenAiChat, &detail, detail(json!({"text": "a"}))),
        (
            OpenAiChat,
            &with_id,
            chunk(json!({"tool_calls": [{"function": {"name": "find", "arguments": "{}"}}]})),
        ),
    ];
    for (target, first, small) in cases {
        let seconds = |width: usize| {
            let wide = (0..width).map(|at| (format!("k{at}"), 0)).collect();
            let stream = lines(&[vec![first(wide)], vec![small.clone(); COUNT]].concat());
            let once = || {
                let start = std::time::Instant::now();
                read_stream(target, &stream).unwrap();
                start.elapsed()
            };
            once().min(once()).min(once())
        };
        assert!(seconds(COUNT) < seconds(1) * 8, "{small}");
    }
}

#[test]
fn a_call_with_no_name_never_runs() {
    let call = json!({"tool_calls": [{"id": "c", "function": {"arguments": "{}"}}]});
    let body = json!({"choices": [{"message": call}]}).to_string();
    let ticket = json!({"v": 1, "target": "openai-chat", "tools": [{}]});
    let ticket: Ticket = serde_json::from_value(ticket).unwrap();
    let reply = ticket.read_reply(body.as_bytes()).unwrap();
    assert_eq!((reply.calls.len(), reply.rejected.len()), (0, 1));
}
