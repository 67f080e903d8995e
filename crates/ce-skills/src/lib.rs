//! Skills: instructions that a model sees in full only once they are activated.
//!
//! - [`load_dir`] reads a folder of `NAME/SKILL.md` files into [`Skill`]s, and [`parse`] reads one.
//! - A [`SkillEngine`] gives the [`OperationSkillSet`] of a run.
//! - At each step, a [`StepSkillDelta`] says which skills were mentioned or asked for, and
//!   [`OperationSkillSet::resolve`] gives the skills for that step's prompt.
//!
//! ```
//! use ce_skills::{SkillEngine, SkillSignals, StepSkillDelta};
//!
//! let file = "---\nname: pdf\ndescription: Use when: a PDF is attached\n---\nRun pdftotext.\n";
//! let operation = SkillEngine::new([ce_skills::parse(file.as_bytes())?]).generate(&[]);
//!
//! // At first the skill is only listed.
//! let listed = operation.resolve(&StepSkillDelta::default(), &[]);
//! assert_eq!(listed[0].description, "Use when: a PDF is attached");
//! assert!(!listed[0].activated);
//!
//! // Once the user mentions it, its instructions go into the prompt.
//! let signals = SkillSignals { mentioned_skill_ids: &["pdf".into()], messages: &[] };
//! let skills = operation.resolve(&StepSkillDelta::new(&operation, &[], signals), &[]);
//! assert!(skills[0].activated);
//! assert_eq!(skills[0].content, "Run pdftotext.");
//! # Ok::<(), ce_skills::ParseError>(())
//! ```

mod delta;
mod engine;
mod file;
mod folder;
mod front_matter;
mod parse_error;
mod skill;

pub use delta::{SkillActivation, SkillSignals, StepSkillDelta};
pub use engine::{OperationSkillSet, SkillEngine};
pub use file::parse;
pub use folder::{LoadError, LoadFailure, Loaded, load_dir};
pub use parse_error::ParseError;
pub use skill::Skill;
