//! Deciding which of a reply's calls may run.

use ce_core::{Message, Speaker, Text, ToolCall, ToolError};
use ce_tools::{
    Arguments, ArgumentsError, NameResolver, ResolvedName, generate_name, read_arguments,
};
use foldhash::{HashMap, HashSet};

use super::{Asked, Call, Rejected, Rejection};
use crate::names::{first_free, made_id};
use crate::schema::Renames;
use crate::tools::{Offered, Toolset};
use crate::{Target, arguments};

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
type Refusal = (Rejection, String);

/// `cut_off` says that the reply stopped for length.
pub(super) fn judge(
    mut written: Vec<ToolCall>,
    cut_off: bool,
    body: &[u8],
    tools: &Toolset<'_>,
    asked: &Asked<'_>,
) -> Judged {
    let mut judged = Judged::default();
    if written.is_empty() {
        return judged;
    }
    give_ids(&mut written, body, asked);
    let judge = Judge::new(tools, asked);
    let last = written.len() - 1;
    for (index, mut call) in written.into_iter().enumerate() {
        let name = judge.own_name(&call.api_name).clone();
        match judge.admit(&mut call, &name, cut_off && index == last) {
            Ok(Arguments { object: arguments, json: arguments_json, repaired }) => {
                let (identifier, api_name) = (call.identifier.clone(), call.api_name.clone());
                judged.calls.push(Call {
                    id: call.id.clone(),
                    identifier,
                    api_name,
                    arguments,
                    arguments_json,
                    repaired,
                });
            }
            Err((reason, why)) => {
                let message = Text::from(format!("Not run: {why}."));
                judged.errors.push(Message {
                    plugin: Some(Box::new(call.plugin())),
                    error: Some(ToolError { message: message.clone() }),
                    ..Message::tool(&call.id, message)
                });
                judged.rejected.push(Rejected { id: call.id.clone(), name, reason });
            }
        }
        judged.stored.push(call);
    }
    judged
}

/// Gives an id to each call that has none, or that repeats one of this reply.
fn give_ids(calls: &mut [ToolCall], body: &[u8], asked: &Asked<'_>) {
    let mut taken = HashSet::default();
    for call in &mut *calls {
        if call.id.is_blank() || !taken.insert(call.id.clone()) {
            call.id = Text::EMPTY;
        }
    }
    let mut latest = "";
    for turn in &asked.prompt.messages {
        if let Speaker::Tool(answer) = &turn.speaker {
            taken.insert(answer.call_id.clone());
            latest = &answer.call_id;
        }
    }
    // The latest id tells two equal replies apart, even after older ones have left the prompt.
    let reply = made_id(body, asked.prompt.messages.len());
    let reply = made_id([latest, &reply].concat().as_bytes(), 0);
    for (index, call) in calls.iter_mut().enumerate().filter(|(_, call)| call.id.is_empty()) {
        let make = |salt| made_id(format!("{reply}{index}").as_bytes(), salt);
        call.id = first_free(taken.len(), make, |made| taken.insert(made.clone()));
    }
}

struct Judge<'a> {
    tools: &'a Toolset<'a>,
    resolver: NameResolver,
    forbid_calls: bool,
    /// Each tool's own name, by the name that it was sent under.
    own_names: HashMap<&'a str, &'a Text>,
    /// For a tool whose arguments were renamed: the way back, and the tool under its own names.
    originals: HashMap<&'a str, (Renames, Offered<'a>)>,
}

impl<'a> Judge<'a> {
    fn new(tools: &'a Toolset<'a>, asked: &Asked<'_>) -> Self {
        let offered: Vec<Text> = tools.offered.iter().map(|sent| sent.tool.name.clone()).collect();
        let originals = tools.offered.iter().filter_map(|sent| {
            let back =
                sent.renames()?.iter().map(|(own, new)| (new.clone(), own.clone())).collect();
            Some((sent.tool.name.as_str(), (back, Offered::new(sent.tool, Target::OpenAiChat))))
        });
        Self {
            tools,
            resolver: NameResolver::new(asked.manifests, Some(&offered)),
            forbid_calls: asked.prompt.forbid_calls,
            own_names: tools
                .offered
                .iter()
                .map(|sent| (sent.name().as_str(), &sent.tool.name))
                .collect(),
            originals: originals.collect(),
        }
    }

    fn own_name<'n>(&'n self, written: &'n Text) -> &'n Text {
        self.own_names.get(written.as_str()).copied().unwrap_or(written)
    }

    /// Rewrites `call` to its stored form, and gives its arguments and whether they were mended.
    fn admit(&self, call: &mut ToolCall, name: &Text, cut_off: bool) -> Result<Arguments, Refusal> {
        call.api_name = name.clone();
        let tool = self.resolve(call, name);
        let original =
            tool.as_ref().ok().and_then(|tool| self.originals.get(tool.tool.name.as_str()));
        let stored = original.and_then(|(back, _)| arguments::renamed(&call.arguments, back));
        let written = std::mem::take(&mut call.arguments);
        call.arguments = stored.unwrap_or_else(|| arguments::as_text(&written).clone());
        if cut_off {
            return Err(refusal(ArgumentsError::Truncated));
        }
        let mut read = read_arguments(&written, tool?.schema());
        if let Some((back, own)) = original {
            // A model may also use the tool's own names, which it can see in descriptions.
            let mended = read.as_ref().ok().map(|read| (read.json.as_str(), read.repaired));
            let (text, repaired) = mended.unwrap_or((&call.arguments, false));
            let renamed = arguments::renamed(text, back);
            if let Ok(mut again) = read_arguments(renamed.as_deref().unwrap_or(text), own.schema())
            {
                again.repaired |= repaired;
                read = Ok(again);
            }
        }
        let read = read.map_err(refusal)?;
        if read.repaired || original.is_some() {
            call.arguments = read.json.compact().into();
        }
        Ok(read)
    }

    fn resolve(&self, call: &mut ToolCall, name: &str) -> Result<&'a Offered<'a>, Refusal> {
        let unknown = || (Rejection::UnknownTool, "there is no tool of this name".to_owned());
        let mut resolved = self.resolver.resolve(name).ok_or_else(unknown)?;
        if resolved.in_manifests && self.tools.get(name).is_none() {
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
        let tool = self.tools.get(name).or_else(|| self.tools.get(&full_name));
        tool.filter(|_| offered && !self.forbid_calls)
            .ok_or_else(|| (Rejection::NotOffered, "this tool is not available now".to_owned()))
    }
}

fn refusal(error: ArgumentsError) -> Refusal {
    match error {
        ArgumentsError::Truncated => (
            Rejection::Truncated,
            "the arguments were cut off; send them again, shorter".to_owned(),
        ),
        ArgumentsError::Invalid(why) => {
            (Rejection::InvalidArguments, format!("invalid arguments: {why}"))
        }
    }
}
