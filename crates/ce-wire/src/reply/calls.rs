//! Deciding which of a reply's calls may run.

use ce_core::{EngineTools, Json, Message, Text, ToolCall, ToolError};
use ce_tools::{
    Arguments, ArgumentsError, NameResolver, ResolvedName, generate_name, has_omission,
    read_arguments,
};
use foldhash::{HashMap, HashSet};

use super::piece::Written;
use super::{Call, Event, Rejected, Rejection};
use crate::names::{first_free, made_id};
use crate::object::{Object, text_of};
use crate::schema::{self, Demands, Renames};
use crate::tools::Callable;
use crate::{Ticket, arguments};

/// How much of a text goes into a made id. Every call reads it again.
const SEED_BYTES: usize = 512;

#[derive(Default)]
pub(super) struct Judged {
    /// Every call, as the assistant's message stores it.
    pub(super) stored: Vec<ToolCall>,
    pub(super) calls: Vec<Call>,
    pub(super) rejected: Vec<Rejected>,
    /// A result for each rejected call.
    pub(super) errors: Vec<Message>,
}

/// The reason, and what the model is told.
pub(super) type Refusal = (Rejection, String);

pub(super) struct Judge {
    ticket: Ticket,
    /// Made at the first call, which most replies lack.
    names: Option<Names>,
    schemas: HashMap<usize, Schemas>,
    ids: HashSet<Text>,
    chosen: HashSet<Text>,
}

struct Names {
    resolver: NameResolver,
    /// Each tool's place in the ticket, by its own name and by the one that it was sent under.
    places: HashMap<Text, usize>,
    /// The same for the sets of a provider's tools.
    sets: HashMap<Text, usize>,
}

/// What a tool's arguments are checked against.
struct Schemas {
    sent: Option<Json>,
    /// If arguments were renamed: the way back, and the schema under their own names.
    original: Option<(Renames, Option<Json>)>,
}

impl Judge {
    pub(super) fn new(ticket: Ticket) -> Self {
        let chosen = ticket.0.chosen.iter().cloned().collect();
        Self { ticket, names: None, schemas: HashMap::default(), ids: HashSet::default(), chosen }
    }

    pub(super) fn ticket(&self) -> &Ticket {
        &self.ticket
    }

    /// Settles a call's id, and gives the event that tells of it.
    pub(super) fn announce(&mut self, written: &mut Written, reply_id: &str) -> Event {
        self.give_id(written, reply_id);
        let (ToolCall { id, identifier, api_name, .. }, ..) = self.resolve(written);
        Event::Call { id, identifier, api_name }
    }

    /// Replaces an id that is missing or repeated, the same way on every reading.
    pub(super) fn give_id(&mut self, written: &mut Written, reply_id: &str) {
        let id = &mut written.called.id;
        if id.is_blank() || !self.ids.insert(id.clone()) {
            let count = self.ids.len();
            let [prompt, reply] = [self.ticket.0.seed.as_str(), reply_id]
                .map(|text| &text[..text.floor_char_boundary(SEED_BYTES)]);
            let seed = format!("{prompt} {reply} {count} {}", written.name);
            let make = |salt| made_id(seed.as_bytes(), salt);
            *id = first_free(count, make, |made| self.ids.insert(made.clone()));
        }
    }

    /// Adds a call to `judged`. `barred` is why the reply itself rules it out.
    pub(super) fn judge(
        &mut self,
        (written, arguments): &(Written, Text),
        barred: Option<Refusal>,
        renames_arguments: bool,
        judged: &mut Judged,
    ) {
        let (mut call, name, tool) = self.resolve(written);
        let tools = &self.ticket.0.tools;
        let is_engines = tool.as_ref().is_ok_and(|&at| tools[at].is_engines);
        if let Some((used, barred)) =
            is_engines.then(|| self.used(written, arguments, barred.clone())).flatten()
        {
            return self.judge(&used, barred, renames_arguments, judged);
        }
        let schemas = tool.map(|at| {
            &*self.schemas.entry(at).or_insert_with(|| Schemas::new(&tools[at], renames_arguments))
        });
        let original = schemas.as_ref().ok().and_then(|schemas| schemas.original.as_ref());
        let stored = original.and_then(|(back, _)| arguments::renamed(arguments, back));
        call.arguments = stored.unwrap_or_else(|| arguments::as_text(arguments).clone());
        let barred = barred.or_else(|| {
            let why = "the arguments hold a note that stands for omitted text; write that text out";
            (self.ticket.0.clipped && has_omission(arguments))
                .then(|| (Rejection::InvalidArguments, why.to_owned()))
        });
        match barred.map_or(schemas, Err).and_then(|it| it.read(arguments, &call.arguments)) {
            Ok(_) if is_engines && name == EngineTools::USE_TOOL => {
                judged.refuse(
                    &call,
                    name,
                    (Rejection::UnknownTool, "name a tool that the search gave".to_owned()),
                );
            }
            Ok(read) if is_engines => {
                (call.kind, call.arguments) =
                    (EngineTools::KIND.into(), read.json.compact().into());
            }
            Ok(read) => {
                if read.repaired || original.is_some() {
                    call.arguments = read.json.compact().into();
                }
                judged.calls.push(Call {
                    id: call.id.clone(),
                    identifier: call.identifier.clone(),
                    api_name: call.api_name.clone(),
                    arguments: read.object,
                    arguments_json: read.json,
                    repaired: read.repaired,
                });
            }
            Err(refusal) => judged.refuse(&call, name, refusal),
        }
        judged.stored.push(call);
    }

    /// The call that one of `useTool` stands for, and why that may not run.
    fn used(
        &self,
        written: &Written,
        arguments: &str,
        barred: Option<Refusal>,
    ) -> Option<((Written, Text), Option<Refusal>)> {
        let read = (written.name == EngineTools::USE_TOOL)
            .then(|| read_arguments(arguments, None).ok())??;
        let mut members = Object::of(&read.json);
        let name = members.take("name")?.as_text().filter(|name| name != EngineTools::USE_TOOL)?;
        let inner = members.take("arguments");
        // Keys beside `arguments` could be meant for the tool. With no `arguments`, they are.
        let why =
            || (Rejection::InvalidArguments, "all the arguments go inside `arguments`".to_owned());
        let barred = barred.or_else(|| (inner.is_some() && !members.is_empty()).then(why));
        let is_ruled_out = !(self.chosen.is_empty() || self.chosen.contains(&name));
        let arguments = text_of(&inner.unwrap_or_else(|| members.to_json()));
        let mut used = Written::new(written.called.id.clone(), name);
        used.signature = written.signature.clone();
        Some(((used, arguments), barred.or_else(|| is_ruled_out.then(not_offered))))
    }

    /// The call in its stored form, its name with our rewriting undone, and its tool's place.
    fn resolve(&mut self, written: &Written) -> (ToolCall, Text, Result<usize, Refusal>) {
        let names = self.names.get_or_insert_with(|| Names::new(&self.ticket));
        let tools = &self.ticket.0.tools;
        let own = names.places.get(&written.name).map_or(&written.name, |&at| &tools[at].name);
        let mut call = ToolCall::new(&written.called.id, own, Text::EMPTY);
        call.thought_signature = written.signature.clone();
        let tool = match written.set.non_empty() {
            // No event has told of it, and no caller could run it, whatever the ticket lists.
            _ if written.name.is_empty() => Err(unknown()),
            Some(set) => names.sets.get(set).copied().ok_or_else(not_offered),
            None => names.resolve(&mut call, own),
        };
        let tool =
            tool.and_then(|at| (!self.ticket.0.forbid_calls).then_some(at).ok_or_else(not_offered));
        (call, own.clone(), tool)
    }
}

impl Judged {
    fn refuse(&mut self, call: &ToolCall, name: Text, (reason, why): Refusal) {
        let message = Text::from(format!("Not run: {why}."));
        self.errors.push(Message {
            plugin: Some(Box::new(call.plugin())),
            error: Some(ToolError { message: message.clone() }),
            ..Message::tool(&call.id, message)
        });
        self.rejected.push(Rejected { id: call.id.clone(), name, reason });
    }
}

impl Names {
    fn new(ticket: &Ticket) -> Self {
        let tools = ticket.0.tools.iter().enumerate().filter(|(_, tool)| !tool.is_set);
        let offered: Vec<Text> = tools.clone().map(|(_, tool)| tool.name.clone()).collect();
        let names = |(at, tool): (usize, &Callable)| {
            [(tool.name.clone(), at), (tool.sent_as.or(&tool.name).clone(), at)]
        };
        let resolver = NameResolver::new(&ticket.manifests(), Some(&offered));
        let sets = ticket.0.tools.iter().enumerate().filter(|(_, tool)| tool.is_set);
        let sets = sets.flat_map(names).collect();
        Self { resolver, places: tools.flat_map(names).collect(), sets }
    }

    /// Gives `call` the names that it is stored under.
    fn resolve(&self, call: &mut ToolCall, name: &str) -> Result<usize, Refusal> {
        let Some(mut resolved) = self.resolver.resolve(name) else {
            return self.sets.get(Callable::ANY).copied().ok_or_else(unknown);
        };
        if resolved.in_manifests && !self.places.contains_key(name) {
            // The model may have written the wrong type. Without one, the manifest's own applies.
            let untyped = generate_name(&resolved.identifier, &resolved.api_name, "");
            let is_same = |other: &ResolvedName| {
                other.identifier == resolved.identifier && other.api_name == resolved.api_name
            };
            resolved = self.resolver.resolve(&untyped).filter(is_same).unwrap_or(resolved);
        }
        let ResolvedName { identifier, api_name, kind, offered, .. } = resolved;
        let full_name = if identifier.is_empty() {
            api_name.clone()
        } else {
            generate_name(&identifier, &api_name, &kind)
        };
        (call.identifier, call.api_name, call.kind) = (identifier, api_name, kind);
        let tool = self.places.get(name).or_else(|| self.places.get(&full_name));
        tool.copied().filter(|_| offered).ok_or_else(not_offered)
    }
}

impl Schemas {
    fn new(tool: &Callable, renames_arguments: bool) -> Self {
        let own = tool.schema.as_ref();
        let rewritten = |renames| schema::rewrite(own, Demands::of_names(renames));
        let Some(sent) = rewritten(renames_arguments && !tool.as_given) else {
            return Self { sent: own.cloned(), original: None };
        };
        let original = (!sent.renames.is_empty()).then(|| {
            let back = sent.renames.into_iter().map(|(own, new)| (new, own)).collect();
            (back, rewritten(false).map(|it| it.schema).or(own.cloned()))
        });
        Self { sent: Some(sent.schema), original }
    }

    /// Reads the arguments as they were `written`. `stored` is the same under the tool's own names.
    fn read(&self, written: &str, stored: &str) -> Result<Arguments, Refusal> {
        let mut read = read_arguments(written, self.sent.as_ref());
        if let Some((back, own)) = &self.original {
            // A model may also use the tool's own names, which it can see in descriptions.
            let mended = read.as_ref().ok().map(|read| (read.json.as_str(), read.repaired));
            let (text, repaired) = mended.unwrap_or((stored, false));
            let renamed = arguments::renamed(text, back);
            if let Ok(mut again) = read_arguments(renamed.as_deref().unwrap_or(text), own.as_ref())
            {
                again.repaired |= repaired;
                read = Ok(again);
            }
        }
        read.map_err(|error| match error {
            ArgumentsError::Truncated => too_long(),
            other => (Rejection::InvalidArguments, format!("invalid arguments: {other}")),
        })
    }
}

fn unknown() -> Refusal {
    (Rejection::UnknownTool, "there is no tool of this name".to_owned())
}

fn not_offered() -> Refusal {
    (Rejection::NotOffered, "this tool is not available now".to_owned())
}

pub(super) fn too_long() -> Refusal {
    (Rejection::Truncated, "the arguments were cut off; send them again, shorter".to_owned())
}
