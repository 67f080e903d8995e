//! Finds a name's entry: its family's rules, amended by its row.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::iter;

use crate::generated::{ALIASES, FINE_TUNED, MODELS};
use crate::name::{Name, shortened};
use crate::patterns::fold;
use crate::row::Row;
use crate::{ChatTools, Family, Model, Prices, Tiers, rules};

thread_local! {
    /// One build asks for its model a dozen times, and a look-up costs as much as a short message.
    static LAST: RefCell<Option<(String, Model)>> = const { RefCell::new(None) };
}

/// The ids that have figures of their own, in order. Many more names lead to them.
pub fn ids() -> impl ExactSizeIterator<Item = &'static str> {
    MODELS.iter().map(|row| row.0)
}

impl Model {
    /// Looks up a name, in any case, and with any gateway's prefix, suffix or date. One that is
    /// not listed gets the rules of its family and version, and no prices.
    pub fn named(name: &str) -> Self {
        LAST.with_borrow_mut(|last| match last {
            Some((known, model)) if known == name => *model,
            _ => last.insert((name.to_owned(), Self::look_up(name))).1,
        })
    }

    fn look_up(name: &str) -> Self {
        let mut name = Name::parse(name);
        let mut model = Self::default();
        let Some(family) = name.family else { return model };
        (model.family, model.served_by_openai) = (Some(family), name.served_by_openai);
        if name.has("latest")
            && let Ok(at) = ALIASES.binary_search_by(|(alias, _)| compare(alias, name.bare))
        {
            name = name.standing_for(ALIASES[at].1);
        }
        rules::apply(&name, family, &mut model);
        if let Some(row) = row(&name) {
            row.amend(&mut model);
        }
        if name.fine_tuned {
            model.prices = nearest(FINE_TUNED, name.bare).and_then(Row::prices);
        }
        if name.free {
            let (cache_read, cache_write, cache_write_1h) = (None, None, None);
            let (input, output, tiers) = (0.0, 0.0, Tiers::default());
            model.prices =
                Some(Prices { input, output, cache_read, cache_write, cache_write_1h, tiers });
        }
        model.structured_output_with_tools &= model.structured_output;
        if model.responses_only {
            model.chat_tools = ChatTools::Never;
        }
        model
    }
}

/// A host's own row comes before the maker's.
fn row(name: &Name) -> Option<&'static Row> {
    let spelt = |id: &str| exact(MODELS, id);
    let hosted = match name.on_bedrock {
        Some(id) if id.len() < name.id.len() => spelt(name.id).or_else(|| spelt(id)),
        Some(id) => spelt(id),
        None if name.path.len() > name.id.len() => spelt(name.path),
        None => None,
    };
    hosted.or_else(|| match name.family {
        _ if name.weights => None,
        // Their endings name other models (`deepseek-chat-v3`), and Bedrock's `deepseek.v3.2` is
        // not everyone's `deepseek-v3.2`.
        Some(Family::DeepSeek | Family::Mistral) => {
            spelt(name.id).filter(|row| !row.0.starts_with("deepseek."))
        }
        _ => nearest(MODELS, name.bare),
    })
}

fn nearest(rows: &'static [Row], id: &str) -> Option<&'static Row> {
    iter::successors(Some(id), |id| shortened(id)).find_map(|id| exact(rows, id))
}

fn exact(rows: &'static [Row], id: &str) -> Option<&'static Row> {
    rows.get(rows.binary_search_by(|row| compare(row.0, id)).ok()?)
}

/// Bedrock's `:0` is no part of the order.
fn compare(listed: &str, wanted: &str) -> Ordering {
    let listed = match listed.as_bytes() {
        [id @ .., b':', _] | id => id,
    };
    let pairs = listed.iter().zip(wanted.as_bytes()).filter(|(a, b)| a != b);
    let order = pairs.map(|(&a, &b)| fold(a).cmp(&fold(b))).find(|order| order.is_ne());
    order.unwrap_or(listed.len().cmp(&wanted.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_found_by_its_id_and_keeps_its_tiers() {
        for listed in MODELS {
            assert_eq!(row(&Name::parse(listed.0)).map(|row| row.0), Some(listed.0));
            assert!(Model::named(listed.0).family.is_some(), "{}", listed.0);
            assert!(listed.4.len() <= 1 + Tiers::MOST, "{}", listed.0);
        }
        for listed in FINE_TUNED {
            assert_eq!(Model::named(&format!("ft:{}:a::b", listed.0)).prices, listed.prices());
        }
        for (alias, target) in ALIASES {
            assert_eq!(Model::named(alias), Model::named(target), "{alias}");
        }
    }
}
