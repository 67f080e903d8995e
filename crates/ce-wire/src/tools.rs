//! The tools as a target is offered them.

use std::borrow::Cow;
use std::sync::LazyLock;

use ce_core::json::Writer;
use ce_core::{Json, Repair, RepairKind, Text, Tool};
use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use serde::Deserialize;

use crate::names::{first_free, is_tool_name, made_name};
use crate::object::{Object, json_of, name_of};
use crate::rules::Rules;
use crate::schema::{self, Demands, Renames, Rewritten};
use crate::{RenderError, Target};

/// Declared where past calls are refused without any tool. A call of it is rejected.
pub(crate) static STAND_IN: LazyLock<Tool> = LazyLock::new(|| Tool {
    name: "no_tool".into(),
    description: Some("No tool is available. Answer in text.".into()),
    parameters: Some(serde_json::json!({"type": "object", "properties": {}}).into()),
    ..Tool::default()
});

/// Something that a reply may call.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Callable {
    pub(crate) name: Text,
    /// The name that the model was given, if that is another.
    pub(crate) sent_as: Text,
    /// The tool's own schema, before any rewriting.
    pub(crate) schema: Option<Json>,
    /// Whether the declaration went as it was given, so that nothing in it was renamed.
    pub(crate) as_given: bool,
    /// Whether `name` is that of a set of a provider's tools, whose members it does not list.
    pub(crate) is_set: bool,
    /// Whether the engine answers it.
    pub(crate) is_engines: bool,
}

impl Callable {
    /// The name of a set whose members are called as if they were plain functions.
    pub(crate) const ANY: &str = "*";

    /// A tool that was declared in the API's own form, with its schema under one of `keys`.
    pub(crate) fn declared(tool: &Object, keys: &[&str]) -> Self {
        let schema = keys.iter().find_map(|key| tool.get(key)).cloned();
        Self { schema, ..Self::named(tool.text("name")) }
    }

    pub(crate) fn named(name: Text) -> Self {
        Self { name, as_given: true, ..Self::default() }
    }
}

/// A function as it is sent.
pub(crate) struct Offered<'a> {
    pub(crate) tool: Cow<'a, Tool>,
    made_name: Option<Text>,
    rewritten: Option<Box<Rewritten>>,
    pub(crate) is_strict: bool,
    /// The declaration's other members that the target takes.
    others: Option<Json>,
}

impl<'a> Offered<'a> {
    /// The function as it is sent by itself.
    pub(crate) fn new(tool: &'a Tool, rules: &Rules) -> Self {
        Self::of(Cow::Borrowed(tool), rules, true, true, &mut |_, _| {})
    }

    fn of(
        tool: Cow<'a, Tool>,
        rules: &Rules,
        may_be_strict: bool,
        is_at_home: bool,
        report: &mut impl Report,
    ) -> Self {
        let mut leave_out = |key: &str, why: &str| {
            let detail = format!("`{key}` of the tool `{}` is not sent: {why}", tool.name);
            report(RepairKind::SettingDropped, detail);
        };
        let mut is_strict = tool.get("strict").is_some_and(|strict| strict.as_str() == "true");
        if is_strict && !(rules.model.strict_tools && may_be_strict) {
            let more = if rules.model.strict_tools { "more " } else { "" };
            leave_out("strict", &format!("the model takes no {more}strict tools"));
            is_strict = false;
        }
        let rewrite = |is_strict| {
            schema::rewrite(tool.parameters.as_ref(), Demands::of_tool(rules, is_strict))
        };
        let mut rewritten = rewrite(is_strict);
        if rewritten.as_ref().is_some_and(|it| !it.can_be_strict) {
            leave_out("strict", schema::NOT_STRICT);
            (rewritten, is_strict) = (rewrite(false), false);
        }
        let mut others = Object::default();
        for (key, value) in &tool.rest {
            let takes = |target: &Target| target.api().tool_keys.contains(&key.as_str());
            if is_at_home && takes(&rules.target) {
                others.0.push((key.clone(), value.clone()));
            } else if value.as_str() != "false" && Target::ALL.iter().any(takes) {
                leave_out(key, "it is another API's");
            }
        }
        let made_name = (!is_tool_name(&tool.name)).then(|| made_name(&tool.name, 0));
        let rewritten = rewritten.filter(|it| it.is_changed).map(Box::new);
        Self { tool, made_name, rewritten, is_strict, others: others.non_empty_json() }
    }

    pub(crate) fn name(&self) -> &Text {
        self.made_name.as_ref().unwrap_or(&self.tool.name)
    }

    pub(crate) fn description(&self) -> Option<&Text> {
        self.tool.description.as_ref().filter(|text| !text.is_blank())
    }

    pub(crate) fn schema(&self) -> Option<&Json> {
        self.rewritten.as_ref().map(|rewritten| &rewritten.schema).or(self.tool.parameters.as_ref())
    }

    /// The names that arguments are sent under, if any had to change.
    pub(crate) fn renames(&self) -> Option<&Renames> {
        self.rewritten.as_ref().map(|rewritten| &rewritten.renames).filter(|map| !map.is_empty())
    }

    /// Writes the fields that most targets' declarations have.
    pub(crate) fn write_fields(&self, schema_key: &'static str, writer: &mut Writer<'_>) {
        writer.field("name", self.name()).optional("description", self.description());
        writer.optional(schema_key, self.schema()).members(self.others.as_ref());
    }

    pub(crate) fn write_strict(&self, writer: &mut Writer<'_>) {
        writer.optional("strict", self.is_strict.then_some(&true));
    }
}

/// All the tools of a request.
#[derive(Default)]
pub(crate) struct Toolset<'a> {
    pub(crate) offered: Vec<Offered<'a>>,
    /// Declarations in the API's own form, which follow the functions as they are.
    pub(crate) as_given: Vec<Json>,
    /// What those let the model call.
    given_callables: Vec<Callable>,
    by_name: HashMap<Text, usize>,
    has_stand_in: bool,
    strict: usize,
    /// Whether the declarations were not written for another API.
    is_at_home: bool,
}

impl<'a> Toolset<'a> {
    pub(crate) fn new(
        tools: &'a [Tool],
        given: &[Json],
        imported_from: Option<Target>,
        rules: &Rules,
        repairs: &mut Vec<Repair>,
    ) -> Result<Self, RenderError> {
        let (offered, by_name) =
            (Vec::with_capacity(tools.len()), HashMap::with_capacity(tools.len()));
        let is_at_home = imported_from.is_none_or(|from| from == rules.target);
        let mut set = Self { offered, by_name, is_at_home, ..Self::default() };
        let mut report = |kind, detail| repairs.push(Repair::new(kind, &Text::EMPTY, detail));
        for tool in tools.iter().filter(|tool| !tool.is_provided()) {
            set.offer(Cow::Borrowed(tool), rules, &mut report);
        }
        for tool in tools.iter().filter(|tool| tool.is_provided()) {
            let declaration = json_of(tool);
            if tool.name.is_empty() || is_known(&Object::of(&declaration)) {
                set.declare(declaration, rules, &mut report);
            } else {
                set.offer(Cow::Borrowed(tool), rules, &mut report);
            }
        }
        for declaration in given {
            set.declare(declaration.clone(), rules, &mut report);
        }
        let count = set.offered.len() + set.given_callables.len();
        let (target, limit) = (rules.target, rules.profile.calls.max_tools);
        if count > limit {
            return Err(RenderError::TooManyTools { target, count, limit });
        }
        set.settle_names(target, &mut report);
        Ok(set)
    }

    fn offer(&mut self, tool: Cow<'a, Tool>, rules: &Rules, report: &mut impl Report) {
        let next = self.offered.len();
        if *self.by_name.entry(tool.name.clone()).or_insert(next) == next {
            let may_be_strict = self.strict < rules.profile.calls.max_strict;
            let offered = Offered::of(tool, rules, may_be_strict, self.is_at_home, report);
            self.strict += usize::from(offered.is_strict);
            self.offered.push(offered);
        } else {
            report(RepairKind::RepeatedTool, format!("a second tool `{}` is not sent", tool.name));
        }
    }

    /// A declaration goes as it is to its own API, and so does one that no API is known to own.
    fn declare(&mut self, declaration: Json, rules: &Rules, report: &mut impl Report) {
        let members = Object::of(&declaration);
        let own = (rules.target.api().own_tool)(&members)
            .filter(|_| self.is_at_home || !is_built_in(&members));
        let is_new = || self.is_at_home && !is_known(&members);
        let Some(callables) = own.or_else(|| is_new().then(Vec::new)) else {
            let function = declaration.parse::<Tool>().ok().filter(|tool| !tool.is_provided());
            if let Some(function) = function {
                return self.offer(Cow::Owned(function), rules, report);
            }
            let detail = format!("the tool `{}` is another API's", name_of(&declaration));
            return report(RepairKind::ToolDropped, detail);
        };
        if let Some(twin) = callables.iter().find(|it| self.by_name.contains_key(&it.name)) {
            let detail = format!("a second tool `{}` is not sent", twin.name);
            return report(RepairKind::RepeatedTool, detail);
        }
        let named = callables.into_iter().filter(|callable| !callable.name.is_empty());
        for callable in named {
            self.by_name.insert(callable.name.clone(), usize::MAX);
            self.given_callables.push(callable);
        }
        self.as_given.push(declaration);
    }

    fn settle_names(&mut self, target: Target, report: &mut impl Report) {
        let mut made = HashSet::new();
        for Offered { tool, made_name: new_name, rewritten, .. } in &mut self.offered {
            let name = &tool.name;
            if let Some(new_name) = new_name {
                let taken = made.len();
                let claim =
                    |new: &Text| !self.by_name.contains_key(new) && made.insert(new.clone());
                *new_name = first_free(taken, |salt| made_name(name, salt), claim);
                report(
                    RepairKind::ToolRenamed,
                    format!("the tool `{name}` is sent as `{new_name}`"),
                );
            }
            if rewritten.is_some() {
                let detail = format!("the schema of `{name}` is rewritten for {target}");
                report(RepairKind::SchemaRewritten, detail);
            }
        }
    }

    pub(crate) fn declare_stand_in(&mut self, rules: &Rules) {
        self.offered.push(Offered::new(&STAND_IN, rules));
        self.has_stand_in = true;
    }

    /// Whether there is nothing for the model to call.
    pub(crate) fn is_empty(&self) -> bool {
        self.has_stand_in || self.offered.is_empty() && self.as_given.is_empty()
    }

    /// The function whose own name this is.
    pub(crate) fn get(&self, name: &str) -> Option<&Offered<'a>> {
        self.offered.get(*self.by_name.get(name)?)
    }

    /// The name to send in place of `name`, whether or not its tool is still offered.
    pub(crate) fn replacement(&self, name: &str) -> Option<Text> {
        if is_tool_name(name) {
            return None;
        }
        match self.get(name) {
            Some(tool) => Some(tool.name().clone()),
            None => (!self.by_name.contains_key(name)).then(|| made_name(name, 0)),
        }
    }

    /// All that a reply may call.
    pub(crate) fn callables(&self) -> Vec<Callable> {
        let functions = self.offered.iter().filter(|_| !self.has_stand_in).map(|sent| Callable {
            name: sent.tool.name.clone(),
            sent_as: sent.made_name.clone().unwrap_or_default(),
            schema: sent.tool.parameters.clone(),
            ..Callable::default()
        });
        let mut all = Vec::with_capacity(self.by_name.len());
        all.extend(functions.chain(self.given_callables.iter().cloned()));
        all
    }
}

trait Report: FnMut(RepairKind, String) {}

impl<F: FnMut(RepairKind, String)> Report for F {}

/// Whether it declares a function, in any API's form.
pub(crate) fn has_function(declaration: &Json) -> bool {
    let members = Object::of(declaration);
    let own = Target::ALL.iter().find_map(|target| (target.api().own_tool)(&members));
    own.map_or_else(
        || declaration.parse::<Tool>().is_ok_and(|tool| !tool.is_provided()),
        |callables| callables.iter().any(|callable| !callable.is_set),
    )
}

fn is_known(declaration: &Object) -> bool {
    Target::ALL.into_iter().any(|target| (target.api().own_tool)(declaration).is_some())
}

/// Two APIs may use one type's name for tools with different options.
fn is_built_in(declaration: &Object) -> bool {
    !matches!(declaration.kind().as_str(), "" | "function")
}
