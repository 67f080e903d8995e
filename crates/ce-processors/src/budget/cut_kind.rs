//! The kinds of cut.

use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cut {
    LongResults,
    Thrift,
    LongMessages,
    OldForms,
    OldArguments,
    AllArguments,
    Steps,
    Turns,
    KeptSteps,
    NewestStep,
    InjectedData,
    LastResort,
}

impl Cut {
    const COUNT: usize = Self::LastResort as usize + 1;

    /// What its savings are reported under.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::LongResults => "long results",
            Self::Thrift => "thrift",
            Self::LongMessages => "long messages",
            Self::OldForms => "old forms",
            Self::OldArguments | Self::AllArguments => "old arguments and uploads",
            Self::Steps | Self::KeptSteps => "dropped steps",
            Self::Turns => "dropped turns",
            Self::NewestStep => "the newest step",
            Self::InjectedData => "injected data",
            Self::LastResort => "the last resort",
        }
    }
}

/// How many groups of the past each cut has been through.
#[derive(Default)]
pub(super) struct Progress([usize; Cut::COUNT]);

impl Index<Cut> for Progress {
    type Output = usize;

    fn index(&self, cut: Cut) -> &usize {
        &self.0[cut as usize]
    }
}

impl IndexMut<Cut> for Progress {
    fn index_mut(&mut self, cut: Cut) -> &mut usize {
        &mut self.0[cut as usize]
    }
}
