//! The engine and the requests, as the options describe them.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;
use std::{fmt, panic, process};

use anyhow::{Context, Result, anyhow};
use ce_messages::base::{Repair, RepairKind};
use ce_messages::skills::{Skill, load_dir};
use ce_messages::sources::Sources;
use ce_messages::tokens::{Counter, Encoding, Estimator, HuggingFace};
use ce_messages::{Engine, Error, Request, Shape, Text};
use tokio::runtime::{Builder, Runtime};

use crate::args::RequestArgs;
use crate::{input, output};

pub(crate) struct Setup<'a> {
    pub(crate) engine: Engine,
    /// The counter that `--tokenizer` names.
    pub(crate) counter: Option<Arc<dyn Counter>>,
    args: &'a RequestArgs,
    skills: Vec<Skill>,
    broken_skills: Vec<Repair>,
    images: Option<(Runtime, Sources)>,
}

impl<'a> Setup<'a> {
    pub(crate) fn new(args: &'a RequestArgs) -> Result<Self> {
        let counter = args.tokenizer.as_deref().map(counter).transpose()?;
        let engine = match counter.clone() {
            Some(counter) => Engine::new().with_counter(counter),
            None => Engine::new(),
        };
        let mut setup = Self {
            engine,
            counter,
            args,
            skills: Vec::new(),
            broken_skills: Vec::new(),
            images: None,
        };
        if let Some(folder) = &args.skills {
            let loaded = load_dir(folder).with_context(|| folder.display().to_string())?;
            setup.skills = loaded.skills;
            for error in loaded.errors {
                let detail = format!("skipped the skill {}: {}", error.path.display(), error.cause);
                output::say(&detail);
                setup.broken_skills.push(Repair::new(
                    RepairKind::SkillSkipped,
                    &Text::EMPTY,
                    detail,
                ));
            }
        }
        if args.inline_local_images {
            let runtime = Builder::new_current_thread().enable_time().build()?;
            setup.images = Some((runtime, Sources::new().local_images()));
        }
        Ok(setup)
    }

    /// The request in a file, with the options applied.
    pub(crate) fn read(&self, path: &Path, shape: Option<Shape>) -> Result<Request> {
        let mut request = input::request(path, shape)?;
        self.apply(&mut request);
        Ok(request)
    }

    pub(crate) fn apply(&self, request: &mut Request) {
        if let Some(model) = &self.args.model {
            request.model = model.into();
        }
        request.layout = self.args.layout.or(request.layout);
        if let Some(window) = self.args.context_window {
            request.budget.get_or_insert_default().context_window = window;
        }
        if self.args.skills.is_some() {
            let skills = &mut request.skills_config.enabled_skills;
            let own: HashSet<Text> = skills.iter().map(|skill| skill.identifier.clone()).collect();
            skills.extend(
                self.skills.iter().filter(|skill| !own.contains(&skill.identifier)).cloned(),
            );
            request.skills_config.offer_tool.get_or_insert(true);
            request.repairs.extend_from_slice(&self.broken_skills);
        }
        if let Some((runtime, sources)) = &self.images {
            runtime.block_on(sources.gather(request));
        }
    }
}

fn counter(name: &Path) -> Result<Arc<dyn Counter>> {
    Ok(match name.to_str().map(|name| (name, name.parse::<Encoding>())) {
        Some(("estimate", _)) => Arc::new(Estimator),
        Some((_, Ok(encoding))) => Arc::new(encoding),
        _ => Arc::new(tokenizer_file(name)?),
    })
}

fn tokenizer_file(path: &Path) -> Result<HuggingFace> {
    let unusable = format!(
        "--tokenizer {} is not estimate, {} or a tokenizer.json",
        path.display(),
        Encoding::ALL.iter().map(|it| it.as_str()).collect::<Vec<_>>().join(", "),
    );
    // The tokenizers crate panics on some damage, which a release build cannot catch.
    let damaged = format!("{unusable}: its merges or its normalizer are damaged");
    panic::set_hook(Box::new(move |_| {
        output::say(&damaged);
        process::exit(1);
    }));
    let loaded = HuggingFace::from_file(path);
    drop(panic::take_hook());
    loaded.map_err(|error| anyhow!("{unusable}: {error}"))
}

/// An engine's error as one sentence, without the layers that name a built-in step.
#[derive(Debug)]
pub(crate) struct Plain(pub(crate) Error);

impl fmt::Display for Plain {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Error::Pipeline(error) => error.cause.cause.fmt(formatter),
            other => other.fmt(formatter),
        }
    }
}

impl std::error::Error for Plain {}

pub(crate) fn plain(error: impl Into<Error>) -> anyhow::Error {
    Plain(error.into()).into()
}
