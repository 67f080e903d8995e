//! Links `ce` at a fixed address on Linux.
//!
//! The time zone tables hold tens of thousands of pointers. In a position-independent program the
//! loader rewrites them all at every start, which takes longer than all the rest of a small build.
//! The stack, the heap and the libraries still get random addresses.

use std::env::var;

fn main() {
    let is_linux = var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu"));
    let is_static = var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|list| list.contains("crt-static"));
    if is_linux && !is_static {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
