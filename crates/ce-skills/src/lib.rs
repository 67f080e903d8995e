//! Skills: instructions that a model sees in full only once they are activated.

mod skill;

pub use skill::Skill;
