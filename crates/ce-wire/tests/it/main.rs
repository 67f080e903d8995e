//! The crate as its users see it.

mod binding;
mod bodies;
mod costs;
mod marks;
mod media;
mod odd_prompts;
mod replies;
mod round_trip;
mod schemas;
mod settings;
mod support;
