//! Each test gives a request as JSON to a pipeline of all the injectors.

mod blocks;
mod documents;
mod messages;
mod patterns;
mod pipeline;
mod properties;
mod topics;
