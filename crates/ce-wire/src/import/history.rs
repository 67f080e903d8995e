//! The messages that an importer has made so far.

use std::collections::VecDeque;
use std::ops::Deref;

use ce_core::json::ReadError;
use ce_core::{Content, Json, Message, Part, Repair, RepairKind, Role, Text, ToolError};
use foldhash::{HashMap, HashSet};

use super::results::Outcome;
use super::{Shape, parts};
use crate::Target;
use crate::object::{Object, json_of};
use crate::reply::{Body, Draft};

/// Fields of a row that no other shape has.
const OWN_KEYS: [&str; 16] = [
    "tools",
    "tool_calls",
    "tool_call_id",
    "function_call",
    "plugin",
    "reasoning",
    "reasoning_content",
    "reasoning_details",
    "agentId",
    "parentId",
    "imageList",
    "fileList",
    "videoList",
    "audioList",
    "editorData",
    "children",
];

/// One message or item as it was given.
pub(crate) struct Row {
    pub(crate) json: Json,
    members: Object,
}

impl Row {
    pub(super) fn new(json: Json) -> Self {
        Self { members: Object::of(&json), json }
    }

    pub(crate) fn role(&self) -> Role {
        Role::from_name(&self.text("role"))
    }

    /// Whether it can only be in our own form. Version 4 of the AI SDK has `reasoning` too.
    pub(super) fn is_ours(&self) -> bool {
        let is_card =
            || !(self.role().is_flat() || matches!(self.role(), Role::Absent | Role::Unknown));
        let has_own_key =
            || OWN_KEYS.iter().any(|key| self.has(key)) || self.object("metadata").has("replay");
        let is_foreign = ["type", "parts", "toolInvocations"].iter().any(|key| self.has(key));
        self.has("role") && !is_foreign && (is_card() || has_own_key())
    }

    /// Whether it is only someone's words, which our own reader keeps with all the row's fields.
    fn is_plain(&self, among: Shape) -> bool {
        let has_any = |keys: &[&str]| keys.iter().any(|key| self.has(key));
        let is_text = || self.get("content").is_some_and(|content| content.as_text().is_some());
        // An API whose conversation is of items gives them ids itself.
        let has_our_id = || self.has("id") && among.importer().conversation == "messages";
        !has_any(&["type", "parts", "experimental_attachments"])
            && match self.role() {
                Role::User | Role::System => is_text(),
                // Without a field that only we keep, it joins its neighbours as the API has it.
                Role::Assistant => {
                    (has_any(&["name", "error"]) || has_our_id() && is_text())
                        && Shape::of_row(self).is_none()
                }
                _ => false,
            }
    }
}

impl Deref for Row {
    type Target = Object;

    fn deref(&self) -> &Object {
        &self.members
    }
}

/// The assistant's turn that blocks are being added to.
struct Open {
    draft: Draft,
    has_issuer: bool,
    pinned: bool,
    id: Text,
    model: Text,
}

pub(crate) struct History {
    /// The shape of the row being read.
    shape: Shape,
    /// Whether the caller named it.
    pub(crate) is_named: bool,
    /// Whether earlier turns are on a provider's server.
    pub(crate) is_partial: bool,
    /// The model that the body asks, which is taken to have written its turns.
    pub(crate) model: Text,
    /// The id of the row being read, for the first message that it makes.
    pub(crate) id: Text,
    /// Whether that row is pinned.
    pinned: bool,
    messages: Vec<Message>,
    repairs: Vec<Repair>,
    open: Option<Open>,
    /// The provider's own calls that a later turn may answer.
    asked: HashSet<Text>,
    /// The newest turn's calls by name, for results that give no id.
    waiting: HashMap<Text, VecDeque<Text>>,
    /// The calls so far, and whether each has its result.
    calls: HashMap<Text, bool>,
    /// The ids of the calls that are not the client's, which an importer keeps as it needs.
    pub(crate) provider_calls: HashSet<Text>,
}

impl History {
    pub(super) fn new(shape: Shape, is_named: bool) -> Self {
        Self {
            shape,
            is_named,
            is_partial: false,
            model: Text::EMPTY,
            id: Text::EMPTY,
            pinned: false,
            messages: Vec::new(),
            repairs: Vec::new(),
            open: None,
            asked: HashSet::default(),
            waiting: HashMap::default(),
            calls: HashMap::default(),
            provider_calls: HashSet::default(),
        }
    }

    pub(super) fn add(&mut self, row: &Row, shape: Shape) -> Result<(), ReadError> {
        let is_ours = !shape.importer().reads_our_rows && (row.is_ours() || row.is_plain(shape));
        self.shape = if is_ours { Shape::OURS } else { shape };
        (self.id, self.pinned) = (Text::EMPTY, row.is_true("pinned"));
        (self.shape.importer().row)(row, self)
    }

    pub(super) fn finish(mut self) -> (Vec<Message>, Vec<Repair>) {
        self.close_turn(true);
        (self.messages, self.repairs)
    }

    /// The API of the row being read, or else the one whose form is ours.
    pub(crate) fn target(&self) -> Target {
        self.shape.api().unwrap_or(Target::PLAIN)
    }

    /// A string or a list of blocks, as parts.
    pub(crate) fn parts(&self, content: Option<&Json>) -> Vec<Part> {
        let is_home = self.is_named || self.shape != Shape::OURS;
        content.map(|content| parts::read(content, self.shape, is_home)).unwrap_or_default()
    }

    /// Adds a message of the system's or the user's, unless it has nothing.
    pub(crate) fn say(&mut self, role: Role, parts: Vec<Part>) {
        // Any role but the system is taken for the user.
        let role = if role == Role::System { role } else { Role::User };
        if !parts.is_empty() {
            self.push(Message::new(role, content_of(parts)));
        }
    }

    /// The same for blocks among which are results. `read` adds a result, or gives a block's parts.
    pub(crate) fn add_user_blocks(
        &mut self,
        role: Role,
        blocks: &[Json],
        read: fn(&Json, &mut Self) -> Vec<Part>,
    ) {
        let parts = blocks.iter().flat_map(|block| read(block, self)).collect();
        self.say(role, parts);
    }

    /// The same for a body's system text.
    pub(crate) fn take_system(&mut self, body: &mut Object, key: &str) {
        self.say(Role::System, self.parts(body.take(key).as_ref()));
    }

    /// Adds a result. Without a known id, it answers the first open call of its name.
    pub(crate) fn answer(&mut self, id: &Text, name: &Text, parts: Vec<Part>, is_error: bool) {
        self.end_turn();
        let mut id = id.clone();
        if !self.calls.contains_key(&id)
            && let Some(waiting) = self.waiting.get_mut(name)
        {
            let is_open = |id: &Text| self.calls.get(id) == Some(&false);
            id = std::iter::from_fn(|| waiting.pop_front()).find(is_open).unwrap_or(id);
        }
        self.calls.entry(id.clone()).and_modify(|is_answered| *is_answered = true);
        let content = content_of(parts);
        let error = is_error.then(|| ToolError { message: content.to_text() });
        self.push(Message { error, name: name.clone(), ..Message::tool(id, content) });
    }

    /// The same for what a tool gave, unless it still waits for input.
    pub(super) fn add_outcome(&mut self, id: &Text, name: &Text, outcome: Outcome) {
        if outcome.withheld > 0 {
            self.skip("content");
        }
        if let Some(parts) = outcome.parts {
            self.answer(id, name, parts, outcome.is_error);
        }
    }

    /// Whether a call that the client runs has this id.
    pub(crate) fn has_call(&self, id: &Text) -> bool {
        self.calls.contains_key(id)
    }

    /// Notes such a call before its turn ends.
    pub(crate) fn expect(&mut self, id: Text) {
        self.calls.insert(id, false);
    }

    /// The assistant's turn, which goes on until another message is added.
    pub(crate) fn turn(&mut self, issuer: Option<Target>) -> &mut Draft {
        let target = issuer.unwrap_or(Target::PLAIN);
        if self.open.as_ref().is_some_and(|open| open.draft.target != target) {
            self.end_turn();
        }
        let open = self.open.get_or_insert_with(|| Open {
            draft: Draft::new(target),
            has_issuer: issuer.is_some(),
            pinned: false,
            id: std::mem::take(&mut self.id),
            model: self.model.clone(),
        });
        open.pinned |= self.pinned;
        &mut open.draft
    }

    /// Adds blocks of the row's API to the turn, as a paragraph of their own. A string is text.
    pub(crate) fn add_blocks(&mut self, blocks: &[Json]) {
        let target = self.target();
        let draft = self.turn(Some(target));
        draft.open(Body::Nothing);
        for block in blocks {
            match block.as_text() {
                Some(text) => draft.continue_text(&text, Text::EMPTY),
                None => (target.importer().block)(&Object::of(block), draft),
            }
        }
    }

    /// Says which model wrote the turn.
    pub(crate) fn set_author(&mut self, model: &Text) {
        if let Some(open) = self.open.as_mut().filter(|_| !model.is_empty()) {
            open.model = model.clone();
        }
    }

    /// Ends the turn, and gives its message if there was one.
    pub(crate) fn end_turn(&mut self) -> Option<&mut Message> {
        self.close_turn(false)
    }

    fn close_turn(&mut self, is_last: bool) -> Option<&mut Message> {
        let Open { draft, has_issuer, pinned, id, model } = self.open.take()?;
        let mut message = draft.into_imported(&mut self.asked, is_last);
        message.metadata.take_if(|_| !has_issuer);
        // Only what goes back to its issuer needs an author.
        message.model = if message.metadata.is_some() { model } else { Text::EMPTY };
        (message.id, message.pinned) = (id, pinned);
        let position = self.messages.len();
        for (index, call) in message.calls.iter_mut().enumerate().filter(|(_, it)| it.id.is_empty())
        {
            call.id = format!("call_{position}_{index}").into();
        }
        Some(self.store(message))
    }

    pub(crate) fn push(&mut self, mut message: Message) {
        self.end_turn();
        message.id = message.id.or(&std::mem::take(&mut self.id)).clone();
        message.pinned |= self.pinned;
        if let Content::Parts(parts) = &mut message.content
            && self.shape != Shape::OURS
            && message.role != Role::Tool
        {
            parts.iter_mut().for_each(hide_sign);
        }
        self.store(message);
    }

    fn store(&mut self, message: Message) -> &mut Message {
        if message.role == Role::Assistant {
            self.waiting = HashMap::default();
        }
        for call in &message.calls {
            self.calls.insert(call.id.clone(), false);
            self.waiting.entry(call.api_name.clone()).or_default().push_back(call.id.clone());
        }
        self.messages.push_mut(message)
    }

    /// Reports a block that no API can be sent.
    pub(crate) fn leave_out(&mut self, kind: &str, why: &str) -> &mut Repair {
        let detail =
            format!("a `{}` part is left out: {why}", &kind[..kind.floor_char_boundary(64)]);
        let id = self.open.as_ref().map_or(&self.id, |open| open.id.or(&self.id));
        self.repairs.push_mut(Repair::new(RepairKind::BlockDropped, id, detail))
    }

    /// The same for one that was never meant for the model.
    pub(crate) fn skip(&mut self, kind: &str) {
        let repair = self.leave_out(kind, "it is not for the model");
        *repair = repair.clone().asked_for();
    }
}

/// Wraps a block that was not read, if it would make the stored history look like another shape's.
fn hide_sign(part: &mut Part) {
    let Part::Other(json) = part else { return };
    let content = json_of(std::slice::from_ref(json));
    let row = Object(vec![("role".into(), json_of("user")), ("content".into(), content)]);
    if Shape::of_row(&Row::new(row.to_json())).is_some_and(|shape| shape != Shape::OURS) {
        let members = vec![("type".into(), json_of("unknown")), ("block".into(), json.clone())];
        *json = Object(members).to_json();
    }
}

/// One text is a string.
pub(super) fn content_of(mut parts: Vec<Part>) -> Content {
    match parts.as_mut_slice() {
        [] => Text::EMPTY.into(),
        [Part::Text { text, signature }] if signature.is_empty() => std::mem::take(text).into(),
        _ => parts.into(),
    }
}
