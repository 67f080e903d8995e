//! The `ce` command: arguments, files and printing.

mod args;
mod build;
mod explain;
mod input;
mod lines;
mod output;
mod setup;
mod table;
mod tokens;

use std::process::ExitCode;

use anyhow::Result;
use ce_messages::Request;
use clap::Parser;

use args::{Cli, Command, ReplyArgs};
use setup::Setup;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Build(args) => build::run(&args),
        Command::Reply(args) => reply(&args).map(|()| ExitCode::SUCCESS),
        Command::Tokens(args) => tokens::run(&args).map(|()| ExitCode::SUCCESS),
        Command::Explain(args) => explain::run(&args).map(|()| ExitCode::SUCCESS),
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

fn reply(args: &ReplyArgs) -> Result<()> {
    if input::is_stdin(&args.request) && input::is_stdin(&args.file) {
        args::usage_error("the request and the reply cannot both come from standard input");
    }
    let setup = Setup::new(&args.request_args)?;
    let request = setup.read(&args.request)?;
    let body = input::read(&args.file)?;
    let reply =
        setup.engine.read_reply(&request, args.from, body.as_bytes()).map_err(setup::plain)?;
    output::print_json(&reply)
}
