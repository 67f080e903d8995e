//! What holds for one request: its target, its model, and the target's profile for that model.

use std::sync::OnceLock;

use ce_core::Text;
use ce_models::{Family, Model};

use crate::params::Params;
use crate::profile::Profile;
use crate::settings::overridden;
use crate::{RenderError, Target};

/// A target, and the model that a request goes to.
pub(crate) struct Rules {
    pub(crate) target: Target,
    pub(crate) model_name: Text,
    pub(crate) model: Model,
    pub(crate) profile: Profile,
    /// The first other model that was looked up. Most of a history is by one.
    other: OnceLock<(Text, Author)>,
}

/// What matters of the model that wrote a message.
#[derive(Clone, Copy)]
pub(crate) struct Author {
    pub(crate) family: Option<Family>,
    pub(crate) binds_thinking: bool,
}

impl Rules {
    pub(crate) fn new(target: Target, params: &Params) -> Result<Self, RenderError> {
        let mut rules = Self::by_name(target, params);
        if params.model_info.is_some() {
            rules.model = overridden(&rules.model, params.model_info.as_ref())?;
            rules.profile = (target.api().profile)(&rules.model, params);
        }
        Ok(rules)
    }

    /// The same for what cannot fail. An override that is wrong has failed the body already.
    pub(crate) fn at_best(target: Target, params: &Params) -> Self {
        Self::new(target, params).unwrap_or_else(|_| Self::by_name(target, params))
    }

    fn by_name(target: Target, params: &Params) -> Self {
        let mut model = Model::named(&params.model);
        (target.api().fit)(&mut model);
        let profile = (target.api().profile)(&model, params);
        Self { target, model_name: params.model.clone(), model, profile, other: OnceLock::new() }
    }

    /// Whether Claude's limits on settings hold: it is Claude, or any model behind Claude's API.
    pub(crate) fn follows_claude(&self) -> bool {
        self.model.family == Some(Family::Anthropic) || self.profile.reasoning.opens_turn
    }

    pub(crate) fn author(&self, name: &Text) -> Author {
        let of =
            |model: &Model| Author { family: model.family, binds_thinking: model.bound_thinking };
        if *name == self.model_name {
            return of(&self.model);
        }
        let look_up = || of(&Model::named(name));
        match self.other.get_or_init(|| (name.clone(), look_up())) {
            (known, author) if known == name => *author,
            _ => look_up(),
        }
    }

    /// Whether the model reads what `author` issued through this API. An import may name none.
    pub(crate) fn reads_replies_of(&self, author: &Text) -> bool {
        *author == self.model_name
            || author.is_empty()
            || self.profile.reasoning.issuer.is_some_and(|usual| {
                self.author(author).family.unwrap_or(usual) == self.model.family.unwrap_or(usual)
            })
    }

    /// The same for a message that does not say which API it came from. `author` may be empty.
    pub(crate) fn may_have_issued(&self, author: &Text) -> bool {
        let issuer = self.profile.reasoning.issuer;
        let Some(issuer) = issuer else { return *author == self.model_name && !author.is_empty() };
        if author.is_empty() || *author == self.model_name {
            // A name that says nothing is at least the one that this target is being asked for.
            self.model.family.is_none_or(|family| family == issuer)
        } else {
            self.author(author).family == Some(issuer)
        }
    }
}
