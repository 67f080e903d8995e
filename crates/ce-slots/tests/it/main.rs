//! Where blocks land, and that no input gets out of one.
#![cfg(test)]

mod escaping;
mod slots;
