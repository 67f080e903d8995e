//! The pipeline, JSON reading and the stored form of messages.
#![cfg(test)]

mod messages;
mod pipeline;
mod reading;
mod writing;
