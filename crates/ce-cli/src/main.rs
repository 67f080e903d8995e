//! The `ce` command: arguments, files and printing.

mod args;
mod build;
mod explain;
mod import;
mod input;
mod line_separators;
mod lines;
mod models;
mod output;
mod reply;
mod setup;
mod tokens;

use std::process::ExitCode;

use ce_messages::Request;
use clap::Parser;

use args::{Cli, Command};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Build(args) => build::run(&args),
        Command::Reply(args) => reply::run(&args),
        Command::Tokens(args) => tokens::run(&args).map(|()| ExitCode::SUCCESS),
        Command::Explain(args) => explain::run(&args).map(|()| ExitCode::SUCCESS),
        Command::Import(args) => import::run(&args).map(|()| ExitCode::SUCCESS),
        Command::Models { id } => models::run(id.as_deref()).map(|()| ExitCode::SUCCESS),
        Command::Schema => {
            output::print(format!("{:#}\n", Request::schema())).map(|()| ExitCode::SUCCESS)
        }
    };
    outcome.unwrap_or_else(|error| {
        if error.is::<output::Closed>() {
            return ExitCode::SUCCESS;
        }
        output::say(&format!("{error:#}"));
        ExitCode::FAILURE
    })
}
