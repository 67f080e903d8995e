//! Reading a reply, and what must hold of any that is read.

use std::collections::HashSet;
use std::sync::LazyLock;

use ce_messages::wire::{FinishReason, ReplyError};
use ce_messages::{Event, Message, Reply, Request, Role, Target, Text, Ticket};

use crate::{ENGINE, assert_json};

/// The request that the replies answer.
pub static ASKED: LazyLock<Request> =
    LazyLock::new(|| Request::from_json(include_str!("../samples/asked.json")).unwrap());

static TICKETS: LazyLock<[Ticket; Target::ALL.len()]> =
    LazyLock::new(|| Target::ALL.map(|target| ENGINE.ticket(&ASKED, target).unwrap()));

/// The events that were told, and how it ended.
pub type Reading = (Vec<Event>, Result<Reply, ReplyError>);

/// The ticket of [`ASKED`].
pub fn ticket(target: Target) -> &'static Ticket {
    TICKETS.iter().find(|ticket| ticket.target() == target).unwrap()
}

/// Reads the pieces in turn.
pub fn read<'a>(ticket: &Ticket, pieces: impl IntoIterator<Item = &'a [u8]>) -> Reading {
    let (mut reader, mut events) = (ticket.reader(), Vec::new());
    for piece in pieces {
        // An error stays, so `finish` gives it too.
        let _ = reader.push(piece, |event| events.push(event));
    }
    let reply = reader.finish(|event| events.push(event));
    (events, reply)
}

/// Reads `bytes` whole, and panics if they read otherwise in pieces.
pub fn read_however_split(ticket: &Ticket, bytes: &[u8]) -> Reading {
    let whole = read(ticket, [bytes]);
    let mut rng = fastrand::Rng::with_seed(crc32fast::hash(bytes).into());
    let (mut rest, longest) = (bytes, 1 << rng.u8(..9));
    let pieces = std::iter::from_fn(|| {
        let length = rng.usize(..=longest).min(rest.len());
        (!rest.is_empty()).then(|| rest.split_off(..length))?
    });
    assert_eq!(read(ticket, pieces), whole);
    whole
}

/// Checks a reply against itself and its events, and gives its messages as a database would.
pub fn check_reply(reply: &Reply, events: &[Event]) -> Vec<Message> {
    assert_json(&serde_json::to_vec(reply).unwrap());
    assert_json(&serde_json::to_vec(events).unwrap());
    let stored = serde_json::to_vec(&reply.messages).unwrap();
    let stored = Request::from_slice(&stored).expect("stored messages load").messages;
    let (first, errors) = stored.split_first().unwrap();
    assert!(stored.iter().all(|message| !message.holds_a_pin()));

    let ids: HashSet<&Text> = first.calls.iter().map(|call| &call.id).collect();
    assert!(ids.len() == first.calls.len() && ids.iter().all(|id| !id.is_blank()));
    let for_the_caller = first.calls.iter().filter(|call| call.kind != "engine").count();
    assert!(for_the_caller <= reply.calls.len() + reply.rejected.len());
    let refused = reply.rejected.iter().map(|call| (Role::Tool, &call.id));
    assert!(errors.iter().map(|error| (error.role, &error.tool_call_id)).eq(refused));
    for call in &reply.calls {
        assert!(ids.contains(&call.id) && reply.rejected.iter().all(|it| it.id != call.id));
        let tells = |event: &&Event| matches!(event, Event::Call { id, .. } if *id == call.id);
        assert_eq!(events.iter().filter(tells).count(), 1, "{events:?}");
    }
    assert!(!reply.done || ids.is_empty());
    if matches!(reply.finish_reason, FinishReason::Interrupted | FinishReason::Refusal) {
        assert!(reply.calls.is_empty());
    }
    stored
}

/// The same for a reply to [`ASKED`], which must then go back to its own API and to one other.
pub fn check_answer(target: Target, (events, reply): &Reading) {
    let Ok(reply) = reply else { return };
    let stored = check_reply(reply, events);
    assert_eq!(stored[0].role, Role::Assistant);
    let mut next = ASKED.clone();
    next.messages.extend(stored);
    for call in &reply.calls {
        match call.api_name.as_str() {
            "write" => {
                assert!(["path", "text"].iter().all(|key| call.arguments.contains_key(*key)))
            }
            name => assert!(["1.odd name", "read"].contains(&name), "{name} was not offered"),
        }
        next.messages.push(Message::tool(&call.id, "Done."));
    }
    for target in [target, Target::ALL[events.len() % Target::ALL.len()]] {
        assert_json(&ENGINE.render(&next, target).expect("a reply can be sent back").body);
    }
}
