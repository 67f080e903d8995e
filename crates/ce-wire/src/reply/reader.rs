//! The one reader of whole and streamed replies.

use std::fmt;

use ce_core::json::{self, MAX_BYTES, ReadError};

use super::framing::{Frame, Framing};
use super::screen::Screen;
use super::{Draft, Event, Fold, Reply, failure};
use crate::object::Object;
use crate::{Asked, ReplyError, Target, Ticket};

/// How much of a body that is no reply an error quotes.
const QUOTED_BYTES: usize = 200;

/// Reads one reply as it arrives. It does no I/O: give it bytes or events, then finish it.
///
/// ```
/// use ce_core::{Message, Prompt};
/// use ce_wire::{Asked, Event, Settings, Target};
///
/// let prompt = Prompt::new(vec![Message::user("Capital of Norway?")], Vec::new());
/// let asked = Asked { prompt: &prompt, settings: &Settings::for_model("gpt-5.5"), manifests: &[] };
/// let mut reader = Target::OpenAiChat.ticket(&asked)?.reader();
///
/// let stream = r#"data: {"choices":[{"delta":{"content":"Oslo."},"finish_reason":"stop"}]}"#;
/// let mut shown = String::new();
/// let mut show = |event| {
///     if let Event::Text { text } = event {
///         shown.push_str(&text);
///     }
/// };
/// for piece in stream.as_bytes().chunks(7) {
///     reader.push(piece, &mut show)?;
/// }
/// let reply = reader.finish(&mut show)?;
/// assert!(reply.done && reply.text == "Oslo." && shown == "Oslo.");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Reader {
    framing: Framing,
    folding: Folding,
    /// The first bytes, for an error to quote.
    start: Vec<u8>,
    length: usize,
    /// The first error, which every later call gives too.
    failure: Option<ReplyError>,
}

struct Folding {
    fold: Box<dyn Fold>,
    draft: Draft,
    screen: Screen,
    /// Whether some event was the API's.
    has_begun: bool,
    saw_done: bool,
    /// The error that an unknown event stands for if no other is known.
    vague_failure: Option<ReplyError>,
}

impl Ticket {
    /// A reader for the reply to this ticket's body.
    pub fn reader(&self) -> Reader {
        let (fold, draft) = ((self.target().api().reader)(), Draft::for_ticket(self));
        let folding = Folding {
            fold,
            draft,
            screen: Screen::new(self),
            has_begun: false,
            saw_done: false,
            vague_failure: None,
        };
        Reader { framing: Framing::default(), folding, start: Vec::new(), length: 0, failure: None }
    }

    /// Reads a reply, or a stream, that has all arrived.
    pub fn read_reply(&self, body: &[u8]) -> Result<Reply, ReplyError> {
        let mut reader = self.reader();
        // A file may be UTF-16. Anything else that is not text may be binary frames, or cut short.
        let text = json::decode(body);
        reader.push(text.as_ref().map_or(body, |text| text.as_bytes()), drop)?;
        reader.finish(drop)
    }
}

impl Target {
    /// Reads a reply, or a stream, that has all arrived, undoing what [`render`](Self::render)
    /// rewrote. A provider's error body gives an error that quotes it.
    pub fn read_reply(self, body: &[u8], asked: &Asked<'_>) -> Result<Reply, ReplyError> {
        self.ticket(asked)?.read_reply(body)
    }
}

impl Reader {
    /// Takes the next bytes, cut anywhere, and calls `on_event` for all that they complete.
    ///
    /// They may be a whole reply, server-sent events, one JSON event a line, an array of events, or
    /// with the `bedrock-frames` feature Bedrock's binary frames.
    pub fn push(
        &mut self,
        bytes: &[u8],
        mut on_event: impl FnMut(Event),
    ) -> Result<(), ReplyError> {
        self.attempt(bytes, |framing, folding| {
            framing.push(bytes, &mut |frame| folding.take(frame, &mut on_event))
        })
    }

    /// Takes the JSON of one event that an SDK has decoded.
    pub fn push_event(
        &mut self,
        json: &str,
        mut on_event: impl FnMut(Event),
    ) -> Result<(), ReplyError> {
        self.attempt(json.as_bytes(), |_, folding| folding.take(Frame::of(json), &mut on_event))
    }

    fn attempt(
        &mut self,
        bytes: &[u8],
        read: impl FnOnce(&mut Framing, &mut Folding) -> Result<(), ReplyError>,
    ) -> Result<(), ReplyError> {
        self.start.extend(bytes.iter().take(QUOTED_BYTES - self.start.len()));
        self.length = self.length.saturating_add(bytes.len());
        if self.length > MAX_BYTES {
            self.failure.get_or_insert(self.folding.draft.unreadable(ReadError::too_large().cause));
        }
        if self.failure.is_none() {
            self.failure = read(&mut self.framing, &mut self.folding).err();
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// Ends the input, and gives the last events and the reply. If the provider had not finished,
    /// the reply is [`Interrupted`](super::FinishReason::Interrupted) and offers no call.
    pub fn finish(mut self, mut on_event: impl FnMut(Event)) -> Result<Reply, ReplyError> {
        self.attempt(&[], |framing, folding| {
            framing.end(&mut |frame| folding.take(frame, &mut on_event))
        })?;
        let Folding { mut fold, mut draft, mut screen, has_begun, saw_done, vague_failure } =
            self.folding;
        if !has_begun {
            let cause = self.framing.why_nothing_came();
            let start = String::from_utf8_lossy(&self.start);
            let quoted = || draft.unreadable(format!("{cause}; it starts {:?}", start.trim()));
            return Err(vague_failure.unwrap_or_else(quoted));
        }
        fold.end(&mut draft, saw_done);
        draft.events.drain(..).filter(|event| screen.passes(event)).for_each(&mut on_event);
        let reply = draft.into_reply()?;
        screen.held_back(&reply).for_each(on_event);
        Ok(reply)
    }
}

impl Folding {
    fn take(&mut self, frame: Frame, on_event: &mut dyn FnMut(Event)) -> Result<(), ReplyError> {
        let taken = match frame {
            Frame::Event(event) => self.take_event(&event),
            Frame::Done => {
                self.saw_done = true;
                Ok(())
            }
            Frame::Failure(said) => Err(failure::of(&said)),
            Frame::Damaged(cause) => Err(self.draft.unreadable(cause)),
        };
        self.draft.events.drain(..).filter(|event| self.screen.passes(event)).for_each(on_event);
        taken
    }

    fn take_event(&mut self, event: &Object) -> Result<(), ReplyError> {
        failure::check(event)?;
        if self.fold.take(event, &mut self.draft)? {
            self.has_begun = true;
        } else if let Some(vague) = failure::vague(event) {
            if self.has_begun && !event.has("type") {
                return Err(vague);
            }
            self.vague_failure.get_or_insert(vague);
        }
        Ok(())
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Reader");
        fields.field("target", &self.folding.draft.target).field("length", &self.length);
        fields.finish_non_exhaustive()
    }
}
