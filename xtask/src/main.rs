//! `cargo xtask`: regenerates the fixtures, and reproduces the measured figures with the scripts in
//! `xtask/scripts`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use anyhow::{Context, Result, ensure};
use clap::{Args, Parser};

/// Regenerates the fixtures and reproduces the measured figures.
///
/// Measuring needs Python 3.11 and GNU time, and the comparison with LobeHub needs Node 20.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Regenerate the snapshots of the golden conversations
    Fixtures {
        /// Fail if they are stale, and change nothing
        #[arg(long)]
        check: bool,
    },
    /// Regenerate the table of `ce-models` from the `litellm` package, which pip downloads
    Models {
        /// Fail if it is stale, and change nothing
        #[arg(long)]
        check: bool,
    },
    /// Price agent runs under a prefix cache, in both layouts and under a budget
    Cost(Binary),
    /// Measure time and memory, and compare with LobeHub's engine
    Speed {
        /// The workloads' seed
        #[arg(long, value_name = "N", default_value_t = 1)]
        seed: u64,
        #[command(flatten)]
        selection: Selection,
    },
    /// Time the Python and Node packages beside their peers, which pip and npm download
    Packages {
        /// The workloads' seed
        #[arg(long, value_name = "N", default_value_t = 1)]
        seed: u64,
    },
    /// Run awkward requests, imports and replies at two sizes, and fail on a crash or super-linear time
    Awkward(Selection),
    /// Turn a JSON list of texts on standard input into a list of their `o200k_base` counts
    #[command(hide = true)]
    Count,
}

#[derive(Args)]
struct Binary {
    /// Measure this binary in place of a fresh release build
    #[arg(long, value_name = "PATH")]
    ce: Option<PathBuf>,
}

#[derive(Args)]
struct Selection {
    #[command(flatten)]
    binary: Binary,
    /// Build for this model API
    #[arg(long, value_name = "TARGET")]
    to: Option<String>,
    /// Run only this table or input; an unknown name lists them all
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Fixtures { check } => fixtures(check),
        Task::Models { check } => run(python("models.py").args(check.then_some("--check"))),
        Task::Cost(binary) => run(binary.script("cost.py")?.arg(env::current_exe()?)),
        Task::Speed { seed, selection } => {
            run(selection.script("speed.py")?.arg(format!("--seed={seed}")))
        }
        Task::Packages { seed } => run(python("packages.py").arg(format!("--seed={seed}"))),
        Task::Awkward(selection) => run(&mut selection.script("awkward.py")?),
        Task::Count => count(),
    }
}

fn fixtures(check: bool) -> Result<()> {
    let (update, advice) = if check {
        ("no", "the fixtures' tests failed; if the snapshots are stale, run `cargo xtask fixtures`")
    } else {
        ("always", "the fixtures' tests failed")
    };
    // Naming one package would choose other features than a full test run, and recompile.
    let arguments = ["test", "--workspace", "--all-features", "--test", "it", "fixtures"];
    run(cargo().args(arguments).env("INSTA_UPDATE", update)).context(advice)
}

/// Python's tiktoken downloads its tables, so `cost.py` counts through this.
fn count() -> Result<()> {
    let texts: Vec<String> = serde_json::from_reader(io::stdin().lock())?;
    let (encoding, no_special_tokens) = (tiktoken_rs::o200k_base()?, HashSet::new());
    let counts = texts.iter().map(|text| encoding.count(text, &no_special_tokens));
    Ok(serde_json::to_writer(io::stdout().lock(), &counts.collect::<Result<Vec<_>, _>>()?)?)
}

impl Binary {
    fn script(self, name: &str) -> Result<Command> {
        let ce = match self.ce {
            Some(path) => path.canonicalize().with_context(|| path.display().to_string())?,
            None => build_release()?,
        };
        let mut command = python(name);
        command.arg(ce);
        Ok(command)
    }
}

impl Selection {
    fn script(self, name: &str) -> Result<Command> {
        let mut command = self.binary.script(name)?;
        command.args(self.to.map(|target| format!("--to={target}")));
        command.args(self.only.iter().map(|name| format!("--only={name}")));
        Ok(command)
    }
}

fn build_release() -> Result<PathBuf> {
    run(cargo().args(["build", "--release", "--package", "ce-cli"]))?;
    let xtask = env::current_exe()?;
    let target = xtask.ancestors().nth(2).context("xtask is not in a target directory")?;
    Ok(target.join("release/ce"))
}

fn python(script: &str) -> Command {
    let mut command = Command::new("python3");
    command.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts").join(script));
    command
}

fn cargo() -> Command {
    Command::new(env!("CARGO"))
}

fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("cannot start {program}"))?;
    ensure!(status.success(), "{program} ended with {status}");
    Ok(())
}
