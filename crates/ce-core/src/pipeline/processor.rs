//! The contract of a step.

use super::{BoxError, Context};

/// One step of a pipeline whose runs are configured by a `C`.
pub trait Processor<C: ?Sized = ()>: Send + Sync {
    /// The name that edits, timings, errors and origins go by.
    fn name(&self) -> &'static str;

    /// Changes the context. It must read no clock, file or network.
    fn process(&self, context: &mut Context<'_>, config: &C) -> Result<(), BoxError>;
}

/// A closure as a processor.
pub struct FnProcessor<F> {
    name: &'static str,
    process: F,
}

impl<F> FnProcessor<F> {
    /// Gives `process` a name.
    pub fn new<C: ?Sized>(name: &'static str, process: F) -> Self
    where
        F: Fn(&mut Context<'_>, &C) -> Result<(), BoxError> + Send + Sync,
    {
        Self { name, process }
    }
}

impl<C: ?Sized, F> Processor<C> for FnProcessor<F>
where
    F: Fn(&mut Context<'_>, &C) -> Result<(), BoxError> + Send + Sync,
{
    fn name(&self) -> &'static str {
        self.name
    }

    fn process(&self, context: &mut Context<'_>, config: &C) -> Result<(), BoxError> {
        (self.process)(context, config)
    }
}
