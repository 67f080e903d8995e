//! From the name that a model wrote back to the API that it meant.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use ce_core::{Text, ToolCall};

use crate::Manifest;
use crate::name::{SEPARATOR, hash};

const BUILTIN: Text = Text::from_static("builtin");

/// What a tool name stands for.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ResolvedName {
    /// The manifest's identifier. Empty for an offered tool that belongs to no manifest.
    pub identifier: Text,
    /// The API's own name.
    pub api_name: Text,
    /// The manifest's type. Empty for an offered tool that belongs to no manifest.
    pub kind: Text,
    /// Whether one of the manifests has this API.
    pub in_manifests: bool,
    /// Whether this tool was offered. With no list of offered names, every API of the manifests is.
    pub offered: bool,
}

/// Resolves tool names, each in a time that does not depend on the number of tools.
///
/// Resolving is not authorising: check [`ResolvedName::offered`] before running a call.
#[derive(Debug, Clone, Default)]
pub struct NameResolver {
    plugins: HashMap<Text, Plugin>,
    identifiers_by_hash: HashMap<Text, Text>,
    by_full_name: HashMap<Text, Matches<ResolvedName>>,
    /// Has every API's name, but only offered APIs count as matches.
    by_api_name: HashMap<Text, Matches<ResolvedName>>,
    offered: Option<HashSet<Text>>,
    offered_by_reduction: HashMap<String, Matches<Text>>,
}

#[derive(Debug, Clone)]
struct Plugin {
    kind: Text,
    apis: HashMap<Text, ResolvedName>,
    api_names_by_hash: HashMap<Text, Text>,
}

#[derive(Debug, Clone)]
enum Matches<T> {
    None,
    One(T),
    Several,
}

impl<T> Matches<T> {
    fn add<K: Eq + Hash>(index: &mut HashMap<K, Self>, key: K, value: Option<T>) {
        let matches = index.entry(key).or_insert(Self::None);
        if let Some(value) = value {
            *matches = if matches!(matches, Self::None) { Self::One(value) } else { Self::Several };
        }
    }

    fn only(&self) -> Option<&T> {
        if let Self::One(value) = self { Some(value) } else { None }
    }
}

impl NameResolver {
    /// Indexes the APIs of `manifests`. `offered` is the names that the model was given.
    pub fn new<'a>(
        manifests: impl IntoIterator<Item = &'a Manifest>,
        offered: Option<&[Text]>,
    ) -> Self {
        let offered: Option<HashSet<Text>> = offered.map(|names| names.iter().cloned().collect());
        let mut offered_by_reduction = HashMap::new();
        for name in offered.iter().flatten() {
            Matches::add(&mut offered_by_reduction, reduce(name), Some(name.clone()));
        }
        let mut resolver = Self { offered, offered_by_reduction, ..Self::default() };
        for manifest in manifests {
            resolver.index(manifest);
        }
        resolver
    }

    fn index(&mut self, manifest: &Manifest) {
        let (identifier, kind) = (&manifest.identifier, manifest.kind.or(&BUILTIN).clone());
        self.identifiers_by_hash.insert(hash(identifier), identifier.clone());
        let plugin = self.plugins.entry(identifier.clone()).or_insert_with(|| Plugin {
            kind: kind.clone(),
            apis: HashMap::new(),
            api_names_by_hash: HashMap::new(),
        });
        for api in &manifest.api {
            let name = manifest.tool_name(api);
            // An API that is listed twice is still one API.
            if plugin.apis.contains_key(&api.name) && self.by_full_name.contains_key(&name) {
                continue;
            }
            let resolved = ResolvedName {
                identifier: identifier.clone(),
                api_name: api.name.clone(),
                kind: kind.clone(),
                in_manifests: true,
                offered: self.offered.as_ref().is_none_or(|offered| offered.contains(&name)),
            };
            let candidate = resolved.offered.then(|| resolved.clone());
            Matches::add(&mut self.by_api_name, api.name.clone(), candidate);
            Matches::add(&mut self.by_full_name, name, Some(resolved.clone()));
            plugin.api_names_by_hash.insert(hash(&api.name), api.name.clone());
            plugin.apis.entry(api.name.clone()).or_insert(resolved);
        }
    }

    /// The API that `name` stands for, or `None` if the call should be dropped.
    ///
    /// Besides a generated name, it reads one without its type, a bare API name that only one
    /// offered API has, and an offered name with the wrong case or punctuation.
    pub fn resolve(&self, name: &str) -> Option<ResolvedName> {
        let was_offered = self.offered.as_ref().is_some_and(|offered| offered.contains(name));
        match self.by_full_name.get(name) {
            Some(Matches::One(api)) => return Some(api.clone()),
            None if was_offered => {
                let api_name = Text::new(name);
                return Some(ResolvedName { api_name, offered: true, ..ResolvedName::default() });
            }
            _ => {}
        }
        let mut segments = name.split(SEPARATOR);
        let mut segment = || segments.next().unwrap_or_default();
        let (first, api_name, kind) = (segment(), segment(), segment());
        if api_name.is_empty() {
            if let Some(candidates) = self.by_api_name.get(first) {
                return candidates.only().cloned();
            }
        } else {
            let resolved = self.read_segments(first, api_name, kind);
            if resolved.in_manifests || was_offered || self.offered.is_none() {
                return Some(ResolvedName { offered: resolved.offered || was_offered, ..resolved });
            }
        }
        let reduced = Some(reduce(name)).filter(|reduced| !reduced.is_empty() && !was_offered)?;
        self.resolve(self.offered_by_reduction.get(&reduced)?.only()?)
    }

    /// Calls as a model made them, each with its name replaced by what that stands for. Those that
    /// do not resolve are dropped, and all else is kept as it is.
    pub fn resolve_calls(&self, calls: impl IntoIterator<Item = ToolCall>) -> Vec<ToolCall> {
        let resolve = |call: ToolCall| {
            let ResolvedName { identifier, api_name, kind, .. } =
                self.resolve(call.function_name())?;
            Some(ToolCall { identifier, api_name, kind, ..call })
        };
        calls.into_iter().filter_map(resolve).collect()
    }

    fn read_segments(&self, identifier: &str, api_name: &str, kind: &str) -> ResolvedName {
        let unhash = |by_hash: Option<&HashMap<Text, Text>>, segment: &str| {
            let original = by_hash.and_then(|by_hash| by_hash.get(segment));
            original.cloned().unwrap_or_else(|| Text::new(segment))
        };
        let identifier = unhash(Some(&self.identifiers_by_hash), identifier);
        let plugin = self.plugins.get(&identifier);
        let api_name = unhash(plugin.map(|plugin| &plugin.api_names_by_hash), api_name);
        let api = plugin.and_then(|plugin| plugin.apis.get(&api_name));
        let kind = match kind {
            "" => plugin.map_or(BUILTIN, |plugin| plugin.kind.clone()),
            written => Text::new(written),
        };
        let (in_manifests, offered) = (api.is_some(), api.is_some_and(|api| api.offered));
        ResolvedName { identifier, api_name, kind, in_manifests, offered }
    }
}

/// What is left of a name when case and punctuation are ignored.
fn reduce(name: &str) -> String {
    name.chars().flat_map(char::to_lowercase).filter(|c| c.is_alphanumeric()).collect()
}
