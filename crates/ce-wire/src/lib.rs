//! Request bodies and replies of model APIs.
#![allow(unused, missing_docs)]
mod error;
mod settings;
mod target;
#[path = "reply/types.rs"]
mod types;
pub use error::*;
pub use settings::*;
pub use target::*;
pub use types::*;
use ce_core::*;
mod params { pub(crate) struct Params; impl Params { pub(crate) fn read(_: &crate::Settings) -> Result<Self, ()> { Err(()) } pub(crate) fn output_limit(&self) -> Option<usize> { None } } }
pub use types::Usage;
struct Costs;
impl TargetCosts for Costs {
    fn request(&self, _: &dyn CountTokens) -> usize { 3 }
    fn tool(&self, _: &Tool, _: &dyn CountTokens) -> usize { 0 }
    fn message(&self, _: &Message, _: &dyn CountTokens) -> usize { 4 }
}
impl Target {
    pub fn render(self, prompt: &Prompt, settings: &Settings, out: &mut Vec<u8>) -> Result<Vec<Repair>, RenderError> { Err(RenderError::NoModel(self)) }
    pub fn costs(self, settings: &Settings) -> impl TargetCosts + use<> { Costs }
    pub fn read_reply(self, body: &[u8], asked: &Asked<'_>) -> Result<Reply, ReplyError> { Err(RenderError::NoModel(self).into()) }
}
