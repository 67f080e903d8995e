//! The command line's grammar and help.

use std::path::PathBuf;

use ce_messages::{Layout, Shape, Target};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{ArgGroup, Args, CommandFactory, Parser, Subcommand};

const EXAMPLES: &str = r#"Examples:
  echo '[{"role":"user","content":"Hi"}]' | ce build
  ce build chat.json --to anthropic --model claude-sonnet-5-5
  ce build chat.json --layout cache --context-window 32000
  ce build chat.json --to anthropic --report > report.json
  ce reply --ticket report.json --events stream.sse
  ce import gemini-body.json
  ce models gpt-5.5
  ce explain chat.json --diff previous.json
  ce tokens chat.json --tokenizer o200k_base

Exit status: 0 done, 1 the input cannot be used, 2 wrong usage."#;

/// Turns a stored conversation into the messages and tools that a model API takes
#[derive(Parser)]
#[command(name = "ce", version, after_help = EXAMPLES)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Build a prompt, or a model API's request body
    Build(BuildArgs),
    /// Read a model API's reply into messages to store and calls to run
    Reply(ReplyArgs),
    /// Count a request's tokens by source
    Tokens(TokensArgs),
    /// Show what is in a prompt, who put it there, and why the cache missed
    Explain(ExplainArgs),
    /// Print a request or a history of any shape in our form
    Import(InputArgs),
    /// List the catalogue, or print what is known of one model
    Models {
        /// The model's id, with any gateway's prefix or date
        id: Option<String>,
    },
    /// Print the request's JSON Schema
    Schema,
}

/// Changes to the request, so that trying something needs no edit.
#[derive(Args)]
#[command(next_help_heading = "Request options")]
pub(crate) struct RequestArgs {
    /// Use this model
    #[arg(long)]
    pub(crate) model: Option<String>,
    /// Use this layout; cache keeps the prompt's prefix stable
    #[arg(long, value_parser = layout())]
    pub(crate) layout: Option<Layout>,
    /// Fit the prompt to a window of this many tokens
    #[arg(long, value_name = "TOKENS")]
    pub(crate) context_window: Option<usize>,
    #[arg(long, value_name = "NAME|FILE")]
    #[arg(
        help = "Count with estimate, an encoding such as o200k_base, or a Hugging Face tokenizer.json"
    )]
    pub(crate) tokenizer: Option<PathBuf>,
    /// Offer the skills in DIR/NAME/SKILL.md
    #[arg(long, value_name = "DIR")]
    pub(crate) skills: Option<PathBuf>,
    /// Fetch images on 127.0.0.1 and send them inline; only for conversations that you trust
    #[arg(long)]
    pub(crate) inline_local_images: bool,
}

#[derive(Args)]
pub(crate) struct BuildArgs {
    #[command(flatten)]
    pub(crate) input: InputArgs,
    /// Print this API's request body
    #[arg(long, value_name = "TARGET", value_parser = target())]
    pub(crate) to: Option<Target>,
    /// Print {body, ticket, metadata, stats} in place of the body alone
    #[arg(long, requires = "to")]
    pub(crate) report: bool,
    /// Read one request a line, and answer each before waiting for the next
    #[arg(long)]
    pub(crate) jsonl: bool,
    #[command(flatten)]
    pub(crate) request_args: RequestArgs,
}

#[derive(Args)]
#[command(group(ArgGroup::new("asked").required(true).args(["ticket", "request", "jsonl"])))]
pub(crate) struct ReplyArgs {
    /// The API's reply or stream, or - for standard input
    #[arg(default_value = "-")]
    pub(crate) file: PathBuf,
    /// The API that replied; a ticket knows it already
    #[arg(long, value_name = "TARGET", value_parser = target())]
    pub(crate) from: Option<Target>,
    /// The ticket that ce build --report printed, or that whole report
    #[arg(long, value_name = "FILE", conflicts_with = "RequestArgs")]
    pub(crate) ticket: Option<PathBuf>,
    /// In place of a ticket, the request that ce build was given; repeat its request options too
    #[arg(long, value_name = "FILE", requires = "from")]
    pub(crate) request: Option<PathBuf>,
    /// Print a line for each piece of text, reasoning and calls as it arrives, and last the reply
    #[arg(long, conflicts_with = "jsonl")]
    pub(crate) events: bool,
    /// Read one {ticket, reply} a line, and answer each before waiting for the next
    #[arg(long, conflicts_with = "RequestArgs")]
    pub(crate) jsonl: bool,
    #[command(flatten)]
    pub(crate) request_args: RequestArgs,
}

#[derive(Args)]
pub(crate) struct TokensArgs {
    #[command(flatten)]
    pub(crate) input: InputArgs,
    /// Print JSON in place of the table
    #[arg(long)]
    pub(crate) json: bool,
    #[command(flatten)]
    pub(crate) request_args: RequestArgs,
}

#[derive(Args)]
pub(crate) struct ExplainArgs {
    #[command(flatten)]
    pub(crate) input: InputArgs,
    /// Show where the prefix shared with this earlier request ends
    #[arg(long, value_name = "PREVIOUS")]
    pub(crate) diff: Option<PathBuf>,
    /// Replay the conversation call by call, with each call's size, cached share and cost
    #[arg(long, conflicts_with = "diff")]
    pub(crate) run: bool,
    /// Go by this API's costs and repairs
    #[arg(long, value_name = "TARGET", value_parser = target())]
    pub(crate) to: Option<Target>,
    /// Print one self-contained web page
    #[arg(long, conflicts_with = "json")]
    pub(crate) html: bool,
    /// Print JSON
    #[arg(long)]
    pub(crate) json: bool,
    #[command(flatten)]
    pub(crate) request_args: RequestArgs,
}

#[derive(Args)]
pub(crate) struct InputArgs {
    /// The request or history, or - for standard input
    #[arg(default_value = "-")]
    pub(crate) file: PathBuf,
    /// The request's shape, where it should not be detected
    #[arg(long, value_name = "SHAPE", value_parser = shape())]
    pub(crate) from: Option<Shape>,
}

fn shape() -> impl TypedValueParser<Value = Shape> {
    PossibleValuesParser::new(Shape::all().map(Shape::name)).try_map(|name| name.parse::<Shape>())
}

fn target() -> impl TypedValueParser<Value = Target> {
    PossibleValuesParser::new(Target::ALL.map(Target::name)).try_map(|name| name.parse::<Target>())
}

fn layout() -> impl TypedValueParser<Value = Layout> {
    PossibleValuesParser::new(["classic", "cache"])
        .map(|name| if name == "cache" { Layout::Cache } else { Layout::Classic })
}

/// Ends the program as clap does for a mistake that it cannot see.
pub(crate) fn usage_error(message: &str) -> ! {
    Cli::command().error(ErrorKind::ArgumentConflict, message).exit()
}
