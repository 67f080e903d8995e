//! The catalogue: all that depends on a model's name.
//!
//! [`Model::named`] gives a model's window, [`Prices`], media, tokenizer and the settings that it
//! refuses, as plain data. [`Model::with`] lays a caller's own entry over it.
//!
//! ```
//! use ce_models::{Effort, Family, Model, Sampling, Tokens};
//!
//! let model = Model::named("us.anthropic.claude-opus-4-7");
//! assert_eq!(model.family, Some(Family::Anthropic));
//! assert_eq!(model.sampling, Sampling::Never);
//! assert_eq!(model.nearest_effort(Effort::Minimal), Some(Effort::Low));
//!
//! let tokens = Tokens { input: 1_000_000, ..Tokens::default() };
//! assert_eq!(Model::named("openai/gpt-4o").prices.map(|prices| prices.cost(tokens)), Some(2.5));
//! ```
//!
//! Figures come from the table of [`litellm`](https://pypi.org/project/litellm/), © 2023 Berri AI,
//! under the MIT licence in `LICENSE-LITELLM`. The rules by family and version are our own.

mod catalogue;
mod counting;
mod effort;
mod family;
#[rustfmt::skip]
mod generated;
mod host;
mod media;
mod model;
mod name;
mod overrides;
mod patterns;
mod prices;
mod row;
mod rules;
mod settings;
mod stem;

pub use catalogue::ids;
pub use counting::Counting;
pub use effort::{Effort, Efforts};
pub use family::{Family, Tokenizer};
pub use host::Host;
pub use media::{ImageTokens, Limits, MediaTaken};
pub use model::Model;
pub use overrides::OverrideError;
pub use prices::{Prices, Tier, Tiers, Tokens};
pub use settings::{ChatTools, ForcedTool, ReasoningField, Sampling};
