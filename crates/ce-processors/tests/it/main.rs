//! Each step alone: stored messages in, an outline and the recorded counts out.
#![cfg(test)]

mod budget;
mod calls;
mod cards;
mod content;
mod history;
mod roles;
mod support;
mod variables;
