//! `ce reply`.

use std::io::{ErrorKind, Read};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail};
use ce_messages::json::{self, Writer};
use ce_messages::{Event, Json, Reply, Ticket};
use serde::{Deserialize, Serialize};

use crate::args::{self, ReplyArgs};
use crate::output::JsonLines;
use crate::setup::{Setup, plain};
use crate::{input, lines};

const READ_BYTES: usize = 64 << 10;

#[derive(Deserialize)]
#[serde(expecting = "an object with a `ticket` and a `reply`")]
struct Line {
    ticket: Ticket,
    /// A whole reply, a list of events, or a stream's text.
    reply: Json,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "reply")]
struct LastEvent<'a> {
    #[serde(flatten)]
    reply: &'a Reply,
}

pub(crate) fn run(args: &ReplyArgs) -> Result<ExitCode> {
    if args.jsonl {
        return lines::answer_each(&args.file, |line, writer| read_line(args, line, writer));
    }
    let mut reader = ticket(args)?.reader();
    let mut source = input::decoded(&args.file)?;
    let (mut out, mut buffer, mut events) = (JsonLines::new()?, vec![0; READ_BYTES], Vec::new());
    loop {
        let length = match source.read(&mut buffer) {
            Ok(0) => break,
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            read => read.with_context(|| input::name(&args.file))?,
        };
        let pushed = reader.push(&buffer[..length], |it| events.extend(args.events.then_some(it)));
        print_events(&mut events, &mut out)?;
        pushed?;
    }
    let reply = reader.finish(|event| events.extend(args.events.then_some(event)));
    print_events(&mut events, &mut out)?;
    let reply = &reply?;
    out.print(|writer| {
        if args.events {
            writer.serialized(&LastEvent { reply })
        } else {
            writer.serialized(reply)
        };
    })?;
    out.flush().map(|()| ExitCode::SUCCESS)
}

/// The next read may wait, so nothing is held back.
fn print_events(events: &mut Vec<Event>, out: &mut JsonLines) -> Result<()> {
    events.drain(..).try_for_each(|event| out.print(|writer| _ = writer.value(&event)))?;
    out.flush()
}

fn read_line(args: &ReplyArgs, line: String, writer: &mut Writer<'_>) -> Result<()> {
    let Line { ticket, reply } = json::from_str(line)?;
    let stream = reply.as_text();
    let body = stream.as_deref().unwrap_or(reply.as_str());
    writer.serialized(&checked(ticket, args)?.read_reply(body.as_bytes())?);
    Ok(())
}

fn ticket(args: &ReplyArgs) -> Result<Ticket> {
    let file = args.ticket.as_deref().or(args.request.as_deref());
    if file.is_some_and(input::is_stdin) && input::is_stdin(&args.file) {
        args::usage_error("the reply and what it answers cannot both come from standard input");
    }
    match (&args.ticket, &args.request, args.from) {
        (Some(path), ..) => checked(read_ticket(path)?, args),
        (None, Some(path), Some(target)) => {
            let setup = Setup::new(&args.request_args)?;
            setup.engine.ticket(&setup.read(path, None)?, target).map_err(plain)
        }
        _ => args::usage_error("give --ticket, or --from and --request"),
    }
}

/// Reads a ticket, or the report that holds one.
fn read_ticket(path: &Path) -> Result<Ticket> {
    #[derive(Deserialize)]
    struct Report {
        ticket: Option<Json>,
    }

    let read = |text| {
        let file: Json = json::from_str(text)?;
        file.parse::<Report>().ok().and_then(|report| report.ticket).unwrap_or(file).parse()
    };
    let hint = "ce build --to TARGET --report prints one";
    read(input::read(path)?)
        .map_err(|why| anyhow!("{}: not a ticket ({why}); {hint}", input::name(path)))
}

fn checked(ticket: Ticket, args: &ReplyArgs) -> Result<Ticket> {
    match args.from {
        Some(from) if from != ticket.target() => {
            bail!("the ticket is for {}, and not for {from}", ticket.target())
        }
        _ => Ok(ticket),
    }
}
