//! The engine as an application sees it.
#![cfg(test)]

mod budget;
mod budget_properties;
mod cache;
mod conversation;
mod damage;
mod edges;
mod engine;
mod examples;
mod explain;
#[cfg(feature = "tiktoken")]
mod fixtures;
mod imports;
mod injectors;
mod kept;
mod long_runs;
mod loopback;
mod planted;
mod posing;
mod properties;
mod reading;
mod repairs;
mod replies;
mod rules;
mod script;
mod settings;
#[cfg(feature = "sources")]
mod sources;
mod stored;
mod support;
