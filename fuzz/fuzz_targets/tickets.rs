//! A ticket on a line, then the reply that it reads.
#![no_main]

use ce_fuzz::reading::{ASKED, check_reply, read};
use ce_fuzz::{assert_json, check_outputs, first_line, mutate};
use ce_messages::{Budget, Layout, Role, Ticket, json};
use serde_json::Value;

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    // The reply has a target of its own, so three changes in four are to the ticket.
    let end = first_line(&data[..size])
        .filter(|_| !seed.is_multiple_of(4))
        .map_or(size, |(it, _)| it.len());
    let reply = data[end..size].to_vec();
    let Some(room) = max_size.checked_sub(reply.len()).filter(|&it| it > 0) else { return size };
    let end = mutate(data, end, room, seed, "");
    data[end..end + reply.len()].copy_from_slice(&reply);
    end + reply.len()
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((ticket, body)) = first_line(input) else { return };
    let Ok(ticket) = json::from_str::<Ticket>(ticket) else { return };
    let written = json::to_string(&ticket);
    assert_json(written.as_bytes());
    let again: Ticket = json::from_str(&*written).expect("a written ticket loads");
    assert_eq!(json::to_string(&again), written);

    let (events, Ok(reply)) = read(&ticket, [body]) else { return };
    let said = |reply| serde_json::to_value(reply).ok();
    assert_eq!(said(read(&again, [body]).1.unwrap()), said(reply.clone()));
    let stored = check_reply(&reply, &events);
    if let Ok(fields) = serde_json::from_str::<Value>(&written) {
        let is_summary = fields["notes"]["summary"].is_object();
        assert_eq!(stored[0].role == Role::CompressedGroup, is_summary);
        assert!(!is_summary || events.is_empty() && !reply.done);
        let allows_calls = fields["forbidCalls"] != true && fields["tools"].is_array();
        assert!(allows_calls && !is_summary || reply.calls.is_empty());
    }

    // The ticket's notes are now in the history.
    let mut next = ASKED.clone();
    next.messages.extend(stored);
    next.model = reply.messages[0].model.clone();
    next.layout = Some(Layout::Cache);
    next.budget = Some(Budget { context_window: 2000, ..Budget::default() });
    check_outputs(&next, &[ticket.target()]);
});
