//! `ce explain`.

use anyhow::Result;
use ce_report::Shows;

use crate::args::{self, ExplainArgs};
use crate::setup::{Setup, plain};
use crate::{input, output};

pub(crate) fn run(args: &ExplainArgs) -> Result<()> {
    if input::is_stdin(&args.input.file) && args.diff.as_deref().is_some_and(input::is_stdin) {
        args::usage_error("the two requests cannot both come from standard input");
    }
    let setup = Setup::new(&args.request_args)?;
    let request = setup.read(&args.input.file, args.input.from)?;
    let target = args.to.or(request.to);
    if args.run {
        let report = setup.engine.explain_run(&request, target).map_err(plain)?;
        return print(&report, args);
    }
    let explanation = match &args.diff {
        Some(previous) => {
            setup.engine.explain_change(&setup.read(previous, args.input.from)?, &request, target)
        }
        None => setup.engine.explain(&request, target),
    }
    .map_err(plain)?;
    print(&explanation, args)
}

fn print(report: &(impl Shows + serde::Serialize), args: &ExplainArgs) -> Result<()> {
    if args.json {
        output::print_json(report)
    } else if args.html {
        output::print(report.page())
    } else {
        output::print_styled(report.tables().styled())
    }
}
