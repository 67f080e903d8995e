//! How hard a model thinks.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A reasoning effort, least first. Each is the APIs' word of the same name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Effort {
    None,
    Minimal,
    Low,
    Medium,
    High,
    XHigh,
    Max,
}

impl Effort {
    /// Every effort, least first.
    pub const ALL: [Self; 7] =
        [Self::None, Self::Minimal, Self::Low, Self::Medium, Self::High, Self::XHigh, Self::Max];

    /// The effort of that name, in any case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|effort| effort.as_str().eq_ignore_ascii_case(name))
    }

    /// Its name in a request.
    pub const fn as_str(self) -> &'static str {
        ["none", "minimal", "low", "medium", "high", "xhigh", "max"][self as usize]
    }

    fn distance(self, other: Self) -> u8 {
        (self as u8).abs_diff(other as u8)
    }
}

impl fmt::Display for Effort {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

/// A set of efforts. In JSON, a list of their names.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "Vec<Effort>", into = "Vec<Effort>")]
pub struct Efforts(pub(crate) u8);

impl Efforts {
    /// No effort at all.
    pub const EMPTY: Self = Self(0);
    /// Every effort.
    pub const ALL: Self = Self(0x7f);

    /// The set of these efforts.
    pub fn of(efforts: &[Effort]) -> Self {
        Self(efforts.iter().fold(0, |bits, &effort| bits | 1 << effort as u8))
    }

    /// Whether it has that effort.
    pub const fn contains(self, effort: Effort) -> bool {
        self.0 & 1 << effort as u8 != 0
    }

    /// Whether it has no effort at all.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Those that `other` lacks.
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Its efforts, least first.
    pub fn iter(self) -> impl Iterator<Item = Effort> {
        Effort::ALL.into_iter().filter(move |&effort| self.contains(effort))
    }

    /// The member closest to `wanted`, and of two the one closer to `high`. Whoever asks for some
    /// thinking gets `none` only if there is nothing else.
    pub fn nearest(self, wanted: Effort) -> Option<Effort> {
        self.iter().min_by_key(|&effort| {
            let stops = effort == Effort::None && wanted != Effort::None;
            (stops, effort.distance(wanted), effort.distance(Effort::High))
        })
    }
}

impl fmt::Debug for Efforts {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.iter()).finish()
    }
}

impl From<Vec<Effort>> for Efforts {
    fn from(efforts: Vec<Effort>) -> Self {
        Self::of(&efforts)
    }
}

impl From<Efforts> for Vec<Effort> {
    fn from(efforts: Efforts) -> Self {
        efforts.iter().collect()
    }
}
