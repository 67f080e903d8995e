//! Processors made of a slot and a function.

use ce_core::{BoxError, Context, Message, Processor};

use crate::{Block, Slot, place, place_on_each};

/// A processor that puts the block that its function returns in a slot.
pub struct Injector<F> {
    name: &'static str,
    slot: Slot,
    block: F,
}

impl<F> Injector<F> {
    /// An injector. With nothing to say, `block` returns `None`.
    pub fn new<C: ?Sized>(name: &'static str, slot: Slot, block: F) -> Self
    where
        F: Fn(&Context<'_>, &C) -> Option<Block> + Send + Sync,
    {
        Self { name, slot, block }
    }
}

impl<C: ?Sized, F> Processor<C> for Injector<F>
where
    F: Fn(&Context<'_>, &C) -> Option<Block> + Send + Sync,
{
    fn name(&self) -> &'static str {
        self.name
    }

    fn process(&self, context: &mut Context<'_>, config: &C) -> Result<(), BoxError> {
        match (self.block)(context, config) {
            Some(block) => place(context, self.slot, block),
            None => context.idle(),
        }
        Ok(())
    }
}

/// A processor that puts a block in the wrapper of each user message.
pub struct EveryUser<F> {
    name: &'static str,
    block: F,
}

impl<F> EveryUser<F> {
    /// An injector. For a message that needs no block, `block` returns `None`.
    pub fn new<C: ?Sized>(name: &'static str, block: F) -> Self
    where
        F: Fn(&Message, &C) -> Option<Block> + Send + Sync,
    {
        Self { name, block }
    }
}

impl<C: ?Sized, F> Processor<C> for EveryUser<F>
where
    F: Fn(&Message, &C) -> Option<Block> + Send + Sync,
{
    fn name(&self) -> &'static str {
        self.name
    }

    fn process(&self, context: &mut Context<'_>, config: &C) -> Result<(), BoxError> {
        place_on_each(context, |message| {
            message.is_from_user().then(|| (self.block)(message, config))?
        });
        Ok(())
    }
}
