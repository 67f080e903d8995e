//! A list of processors: editing it and running it.

mod context;
mod error;
mod metadata;
mod processor;
mod run;

use std::sync::Arc;
use std::time::{Duration, Instant};

pub use context::{Context, Layout, PlacedBlock, SummaryBasis};
pub use error::{BoxError, DetailedError, PipelineError, ProcessorError, UnknownProcessor};
pub use metadata::{Fact, Metadata};
pub use processor::{FnProcessor, Processor};
pub use run::{Run, Stats};

use crate::Message;

/// Processors that run one after another. A clone is an independent list, and threads can share
/// one pipeline.
pub struct Pipeline<C: ?Sized = ()> {
    processors: Vec<Arc<dyn Processor<C>>>,
}

/// What is wrong with a pipeline.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Validation {
    /// Whether there are no errors.
    pub valid: bool,
    /// Repeated names, then an empty list, then each empty name.
    pub errors: Vec<String>,
}

/// What is in a pipeline.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PipelineSummary {
    /// How many processors there are.
    pub processor_count: usize,
    /// Their names, in order.
    pub processor_names: Vec<&'static str>,
}

impl<C: ?Sized> Pipeline<C> {
    /// An empty pipeline, which returns its input.
    pub fn new() -> Self {
        Self { processors: Vec::new() }
    }

    /// Adds a processor at the end.
    pub fn push(&mut self, processor: impl Processor<C> + 'static) -> &mut Self {
        self.processors.push(Arc::new(processor));
        self
    }

    /// Adds a closure at the end.
    pub fn push_fn<F>(&mut self, name: &'static str, process: F) -> &mut Self
    where
        F: Fn(&mut Context<'_>, &C) -> Result<(), BoxError> + Send + Sync + 'static,
    {
        self.push(FnProcessor::new(name, process))
    }

    /// Inserts a processor before the first one called `name`.
    pub fn insert_before(
        &mut self,
        name: &str,
        processor: impl Processor<C> + 'static,
    ) -> Result<&mut Self, UnknownProcessor> {
        self.splice(name, 0..0, Arc::new(processor))
    }

    /// Inserts a processor after the first one called `name`.
    pub fn insert_after(
        &mut self,
        name: &str,
        processor: impl Processor<C> + 'static,
    ) -> Result<&mut Self, UnknownProcessor> {
        self.splice(name, 1..1, Arc::new(processor))
    }

    /// Puts a processor in the place of the first one called `name`.
    pub fn replace(
        &mut self,
        name: &str,
        processor: impl Processor<C> + 'static,
    ) -> Result<&mut Self, UnknownProcessor> {
        self.splice(name, 0..1, Arc::new(processor))
    }

    fn splice(
        &mut self,
        name: &str,
        offsets: std::ops::Range<usize>,
        processor: Arc<dyn Processor<C>>,
    ) -> Result<&mut Self, UnknownProcessor> {
        let at = self.names().position(|known| known == name);
        let at = at.ok_or_else(|| UnknownProcessor(name.to_owned()))?;
        self.processors.splice(at + offsets.start..at + offsets.end, [processor]);
        Ok(self)
    }

    /// Removes every processor called `name`, if there is any.
    pub fn remove(&mut self, name: &str) -> &mut Self {
        self.processors.retain(|processor| processor.name() != name);
        self
    }

    /// Removes every processor.
    pub fn clear(&mut self) -> &mut Self {
        self.processors.clear();
        self
    }

    /// The processors' names, in order.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.processors.iter().map(|processor| processor.name())
    }

    /// The number and names of the processors.
    pub fn summary(&self) -> PipelineSummary {
        PipelineSummary {
            processor_count: self.processors.len(),
            processor_names: self.names().collect(),
        }
    }

    /// Looks for mistakes in the list. Running does not.
    pub fn validate(&self) -> Validation {
        let names: Vec<_> = self.names().collect();
        let is_second =
            |at: usize| names[..at].iter().filter(|&&name| name == names[at]).count() == 1;
        let repeated: Vec<_> =
            (0..names.len()).filter(|&at| is_second(at)).map(|at| names[at]).collect();
        let mut errors = Vec::new();
        if !repeated.is_empty() {
            errors.push(format!("repeated processor names: {}", repeated.join(", ")));
        }
        if names.is_empty() {
            errors.push("the pipeline has no processors".to_owned());
        }
        let unnamed = names.iter().enumerate().filter(|(_, name)| name.is_empty());
        errors.extend(unnamed.map(|(at, _)| format!("processor {at} has no name")));
        Validation { valid: errors.is_empty(), errors }
    }

    /// Runs the processors on a copy of `messages`.
    pub fn run(&self, messages: &[Message], config: &C) -> Result<Run, PipelineError> {
        self.run_in(Context::new(messages), config)
    }

    /// Runs the processors on a context that the caller has prepared.
    pub fn run_in(&self, mut context: Context<'_>, config: &C) -> Result<Run, PipelineError> {
        let mut durations = Vec::with_capacity(self.processors.len());
        let start = Instant::now();
        let mut last = start;
        for processor in &self.processors {
            let name = processor.name();
            context.step = name;
            processor.process(&mut context, config).map_err(|cause| PipelineError {
                cause: ProcessorError { processor: name, cause },
            })?;
            let mut duration = Duration::ZERO;
            if !std::mem::take(&mut context.idle) {
                let now = Instant::now();
                duration = now - std::mem::replace(&mut last, now);
            }
            durations.push((name, duration));
            if context.abort_reason.is_some() {
                break;
            }
        }
        let Context { messages, tools, engine_tools, metadata, notes, abort_reason, .. } = context;
        Ok(Run {
            engine_tools,
            notes,
            messages,
            tools,
            metadata,
            abort_reason,
            stats: Stats { durations, total: last - start },
        })
    }
}

impl<C: ?Sized> Default for Pipeline<C> {
    fn default() -> Self {
        Self::new()
    }
}

impl<C: ?Sized> Clone for Pipeline<C> {
    fn clone(&self) -> Self {
        Self { processors: self.processors.clone() }
    }
}

impl<C: ?Sized> std::fmt::Debug for Pipeline<C> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_list().entries(self.names()).finish()
    }
}
