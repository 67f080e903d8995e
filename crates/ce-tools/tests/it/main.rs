//! Tests of the public API.
#![cfg(test)]

mod arguments;
mod engine;
mod manifests;
mod names;
mod properties;
mod steps;

use ce_core::{Json, Text, Tool, json};
use ce_tools::{Api, Manifest};

fn manifest(identifier: &str, apis: &[&str], kind: &str) -> Manifest {
    Manifest {
        identifier: Text::new(identifier),
        api: texts(apis).into_iter().map(|name| Api { name, ..Api::default() }).collect(),
        system_role: format!("Use {identifier}.").into(),
        kind: Text::new(kind),
        ..Manifest::default()
    }
}

fn texts(items: &[&str]) -> Vec<Text> {
    items.iter().copied().map(Text::new).collect()
}

fn names(tools: &[Tool]) -> Vec<&str> {
    tools.iter().map(|tool| tool.name.as_str()).collect()
}

fn raw(spelling: &str) -> Json {
    json::from_str(spelling).unwrap()
}
