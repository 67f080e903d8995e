//! A reply's `metadata.replay`, parsed at most once however many builds read it.

use std::any::Any;
use std::fmt;
use std::sync::{Arc, OnceLock};

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Json, Notes};

/// What a reply had that a message has no other place for. Callers store it untouched, and what is
/// damaged in it reads as absent. Cheap to clone.
#[derive(Clone)]
pub struct StoredReplay(Arc<Shared>);

struct Shared {
    json: Json,
    notes: OnceLock<Option<Notes>>,
    is_paused: OnceLock<bool>,
    whole: OnceLock<Box<dyn Any + Send + Sync>>,
}

impl StoredReplay {
    /// As it is stored.
    pub fn json(&self) -> &Json {
        &self.0.json
    }

    /// What the build that it answered left for later ones.
    pub fn notes(&self) -> Option<&Notes> {
        #[derive(Deserialize)]
        struct Member {
            notes: Notes,
        }

        self.0.notes.get_or_init(|| self.read("notes").map(|Member { notes }| notes)).as_ref()
    }

    /// Whether the provider stopped in the middle of this turn.
    pub fn is_paused(&self) -> bool {
        #[derive(Deserialize)]
        struct Member {
            paused: bool,
        }

        *self
            .0
            .is_paused
            .get_or_init(|| self.read("paused").is_some_and(|Member { paused }| paused))
    }

    /// Whether it has settings for going on with the turn.
    pub fn can_resume(&self) -> bool {
        #[derive(Deserialize)]
        struct Member {
            resume: Option<IgnoredAny>,
        }

        self.read("resume").is_some_and(|Member { resume }| resume.is_some())
    }

    /// Whether it has a block that only its issuer can read, such as a search that it ran.
    pub fn has_opaque_block(&self) -> bool {
        #[derive(Deserialize)]
        struct Member {
            items: Vec<Json>,
        }
        #[derive(Deserialize)]
        struct Item {
            opaque: Option<IgnoredAny>,
        }

        let is_opaque = |item: &Json| item.parse().is_ok_and(|Item { opaque }| opaque.is_some());
        self.read("opaque").is_some_and(|Member { items }| items.iter().any(is_opaque))
    }

    /// What `parse` makes of it, for the crate that owns the format. The first result is kept, so
    /// this is `None` for any other `T`.
    pub fn parsed<T: Any + Send + Sync>(&self, parse: impl FnOnce(&Json) -> T) -> Option<&T> {
        self.0.whole.get_or_init(|| Box::new(parse(self.json()))).downcast_ref()
    }

    fn read<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        self.json().may_contain(key).then(|| self.json().parse().ok())?
    }
}

impl From<Json> for StoredReplay {
    fn from(json: Json) -> Self {
        let (notes, is_paused, whole) = Default::default();
        Self(Arc::new(Shared { json, notes, is_paused, whole }))
    }
}

impl PartialEq for StoredReplay {
    fn eq(&self, other: &Self) -> bool {
        self.json() == other.json()
    }
}

impl fmt::Debug for StoredReplay {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.json().fmt(formatter)
    }
}

impl Serialize for StoredReplay {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.json().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for StoredReplay {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Json::deserialize(deserializer).map(Self::from)
    }
}

crate::schema_like!(StoredReplay, Json);

#[test]
fn a_word_in_a_thought_is_no_member() {
    let read = |json: &str| crate::json::from_str::<StoredReplay>(json).unwrap();
    let words = read(r#"{"items": ["call", {"thought": {"text": "opaque resume paused notes"}}]}"#);
    assert!(!(words.has_opaque_block() || words.can_resume() || words.is_paused()));
    assert_eq!(words.notes(), None);
    let real =
        read(r#"{"items": ["call", {"opaque": {"block": {}}}], "resume": {}, "paused": true}"#);
    assert!(real.has_opaque_block() && real.can_resume() && real.is_paused());
}
