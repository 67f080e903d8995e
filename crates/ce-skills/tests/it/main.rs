//! Tests of the public API.
#![cfg(test)]

mod files;
mod steps;
