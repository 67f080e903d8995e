//! Structured output.

use ce_core::{Repair, RepairKind, Text};
use ce_models::Family;
use serde_json::{Map, Value};

use super::{Given, Params, Setting, changed, dropped};
use crate::Target;
use crate::rules::Rules;
use crate::schema::{self, Demands};

const ONLY_JSON: &str = "Answer with only JSON";

#[derive(Clone, PartialEq)]
pub(crate) enum Format {
    Text,
    Json,
    Schema(Box<AnswerSchema>),
}

/// What an answer must fit.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct AnswerSchema {
    pub(crate) schema: Value,
    /// Its `name` and `description`, as given.
    pub(crate) labels: Map<String, Value>,
    pub(crate) strict: Option<bool>,
}

impl Format {
    /// From an object with a `schema`, and perhaps `name`, `description` and `strict`.
    pub(crate) fn described(by: &Value, schema: Value) -> Option<Self> {
        let label =
            |key: &str| Some((key.to_owned(), by.get(key).filter(|it| it.is_string())?.clone()));
        let labels = ["name", "description"].into_iter().filter_map(label).collect();
        let strict = by["strict"].as_bool();
        schema.is_object().then(|| Self::Schema(Box::new(AnswerSchema { schema, labels, strict })))
    }

    fn of(given: &Given) -> Option<Self> {
        let apis = Target::ALL.iter().map(|target| target.api());
        let mut owners = apis.filter(|api| api.paths.contains(&(Setting::Format, given.path)));
        owners.find_map(|api| (api.read_format)(&given.value))
    }

    fn detail(&self) -> u8 {
        match self {
            Self::Text => 0,
            Self::Json => 1,
            Self::Schema(_) => 2,
        }
    }
}

impl AnswerSchema {
    /// The labels, with the name that most APIs demand, then `schema` and any `strict`.
    pub(crate) fn members(&self) -> Map<String, Value> {
        let mut members = Map::from_iter([("name".to_owned(), "answer".into())]);
        members.extend(self.labels.clone());
        members.insert("schema".to_owned(), self.schema.clone());
        members.extend(self.strict.map(|strict| ("strict".to_owned(), strict.into())));
        members
    }

    /// Holds the schema to what the model takes, and says whether that could be done.
    fn fit(&mut self, name: &str, rules: &Rules, repairs: &mut Vec<Repair>) -> bool {
        let is_always_strict = rules.model.family == Some(Family::Anthropic);
        let demands = Demands::of_output(rules, is_always_strict || self.strict == Some(true));
        let Some((schema, is_strict)) = schema::for_output(&self.schema, demands) else {
            return false;
        };
        if !is_strict && is_always_strict {
            return false;
        }
        if !is_strict && self.strict.take_if(|strict| *strict).is_some() {
            repairs.push(dropped(&format!("{name}.strict"), schema::NOT_STRICT));
        }
        if schema != self.schema {
            let detail = format!("the schema of `{name}` is rewritten for {}", rules.target);
            repairs.push(Repair::new(RepairKind::SchemaRewritten, &Text::EMPTY, detail));
        }
        self.schema = schema;
        true
    }
}

impl Params {
    /// The format's JSON text, which is billed like the prompt.
    pub(crate) fn format_text(&self) -> Option<Text> {
        self.given(Setting::Format)?;
        Some(asking_for(&self.spelt(Setting::Format)).into())
    }

    /// Whether the answer must be anything but plain text.
    pub(crate) fn asks_for_format(&self) -> bool {
        self.spellings(Setting::Format).any(|given| Format::of(given) != Some(Format::Text))
    }

    /// Sends the format, and gives the instruction that must stand in for it or go with it.
    pub(crate) fn adapt_format(
        &mut self,
        rules: &Rules,
        has_tools: bool,
        mentions_json: impl FnOnce() -> bool,
        repairs: &mut Vec<Repair>,
    ) -> Option<Text> {
        let first = self.given(Setting::Format)?.clone();
        let spellings: Vec<_> = self.spellings(Setting::Format).cloned().collect();
        let Some(asked) = spellings.iter().filter_map(Format::of).max_by_key(Format::detail) else {
            self.send_unread(first, repairs);
            return None;
        };
        let (model, settings) = (&rules.model, &rules.profile.settings);
        let clashes = has_tools && model.schema_excludes_tools();
        let is_spelt = |format: &Format| !clashes && !(settings.spell_format)(format).is_empty();
        let takes_schema = model.structured_output && is_spelt(&asked);
        let is_unchecked = first.is_own && !Demands::of_output(rules, true).has_subset();

        let (mut format, mut instruction) = (asked.clone(), None);
        if let Format::Schema(shape) = &mut format
            && !(takes_schema && (is_unchecked || shape.fit(first.path, rules, repairs)))
        {
            instruction = Some(asking_for(&shape.schema));
            format = if shape.schema["type"] == "object" { Format::Json } else { Format::Text };
        }
        let lacks_word = || settings.json_needs_the_word && !mentions_json();
        if format == Format::Json && !is_spelt(&format) {
            format = Format::Text;
        }
        if format.detail() < asked.detail() {
            let why = "the model does not take it here";
            repairs.push(changed(format!("`{}` is sent as an instruction: {why}", first.path)));
            instruction.get_or_insert_with(|| format!("{ONLY_JSON}."));
        } else if format == Format::Json && lacks_word() {
            repairs.push(super::added(format!("`{}` needs a prompt that says JSON", first.path)));
            instruction = Some(format!("{ONLY_JSON}."));
        }
        let sent = if first.is_own && format == asked {
            spellings.into_iter().filter(|it| it.is_own).map(|it| (it.path, it.value)).collect()
        } else {
            (settings.spell_format)(&format)
        };
        for (path, value) in sent {
            self.fields.set_default(path, value);
        }
        instruction.map(Text::from)
    }
}

/// What stands for a schema that cannot be enforced.
fn asking_for(schema: &dyn std::fmt::Display) -> String {
    format!("{ONLY_JSON} that fits this schema: {schema}")
}
