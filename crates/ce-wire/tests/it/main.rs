//! The crate as its users see it.

mod binding;
mod blocks;
mod bodies;
mod costs;
mod gaps;
mod marks;
mod media;
mod odd_prompts;
mod replies;
mod round_trip;
mod samples;
mod schemas;
mod settings;
mod streams;
mod support;
