//! The engine as an application sees it.
#![cfg(test)]

mod damage;
mod edges;
mod engine;
mod examples;
mod explain;
#[cfg(feature = "tiktoken")]
mod fixtures;
mod loopback;
mod properties;
mod reading;
mod replies;
mod rules;
#[cfg(feature = "sources")]
mod sources;
mod stored;
mod support;
