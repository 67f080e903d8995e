//! Variables that tell the time. One in the persona would change the start of every prompt.

use ce_core::{Clock, Context, Layout, Message, Role, Text};
use ce_slots::{Block, Slot, place};
use foldhash::HashMap;
use twox_hash::XxHash3_128;

const MOST_BYTES: usize = 80;
const MONTHS_AND_DAYS: &str = "january february march april may june july august september october \
    november december monday tuesday wednesday thursday friday saturday sunday";
const SMALL_WORDS: &str = "am pm a p m t z at of st nd rd th";
const CJK_UNITS: &str = "年月日号时時分秒点點星期周曜一二三四五六天上下午火水木金土년월일시분초";

/// The clocks that the last call noted, and those that this one has met.
pub(super) struct Clocks {
    earlier: HashMap<Text, Text>,
    noted: Vec<Clock>,
    /// Those that stay placeholders, with their values.
    moving: Vec<(Text, Text)>,
}

impl Clocks {
    /// Only the cache layout has them.
    pub(super) fn of(context: &Context<'_>) -> Option<Self> {
        (context.layout == Layout::Cache).then(|| {
            let replies = context.messages.iter().rev().filter(|it| it.role == Role::Assistant);
            let last = replies.filter_map(Message::notes).find(|notes| notes.blocks.is_some());
            let earlier =
                last.into_iter().flat_map(|it| it.clocks.clone()).map(|it| (it.name, it.digest));
            Self { earlier: earlier.collect(), noted: Vec::new(), moving: Vec::new() }
        })
    }

    /// Notes a variable's value, and says whether its placeholder must stay.
    pub(super) fn holds_back(&mut self, name: &str, value: &Text) -> bool {
        if !is_time(value) {
            return false;
        }
        let name = Text::new(name);
        let digest = Text::from(format!("{:08x}", XxHash3_128::oneshot(value.as_bytes()) >> 96));
        let is_moving = self.earlier.get(&name).is_some_and(|earlier| *earlier != digest);
        if is_moving {
            self.moving.push((name.clone(), value.clone()));
        }
        self.noted.push(Clock { name, digest: if is_moving { Text::EMPTY } else { digest } });
        is_moving
    }

    /// Sends the values that were held back, as state.
    pub(super) fn send(self, context: &mut Context<'_>) {
        context.notes.clocks = self.noted;
        if !self.moving.is_empty() {
            let block = Block::tagged("variables", |block| {
                for (name, value) in &self.moving {
                    block.line("{{").escaped(name).markup("}} is now ").escaped(value);
                }
            });
            place(context, Slot::Tail, block.state());
        }
    }
}

/// Whether a value is a date or a time and nothing else, since it will be stored.
fn is_time(value: &str) -> bool {
    // JavaScript ends a date with the name of its zone.
    let value =
        value.strip_suffix(" Time)").and_then(|it| it.rsplit_once('(')).map_or(value, |it| it.0);
    if value.len() > MOST_BYTES {
        return false;
    }
    let words = || value.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    let is_name = |word: &str| {
        let word = word.to_lowercase();
        word.len() >= 3 && MONTHS_AND_DAYS.split(' ').any(|name| name.starts_with(&word))
            || word.chars().all(|c| CJK_UNITS.contains(c))
    };
    let is_zone =
        |word: &str| (3..=4).contains(&word.len()) && word.bytes().all(|b| b.is_ascii_uppercase());
    let is_small =
        |word: &str| SMALL_WORDS.split(' ').any(|small| small.eq_ignore_ascii_case(word));
    let numbers = || value.split(|c: char| !c.is_ascii_digit()).filter(|number| !number.is_empty());
    // A month alone may be someone's name, and a year, a fraction and a zone are the only long
    // numbers.
    let has_name = words().any(is_name)
        && (numbers().count() > 0 || value.ends_with("day") || !value.is_ascii());
    let mut figures = value.split(|c: char| !(c.is_ascii_digit() || ":/.-".contains(c)));
    let most_long = if value.contains(':') { 3 } else { 1 };
    words().all(|word| is_name(word) || is_zone(word) || is_small(word))
        && numbers().filter(|number| number.len() > 2).count() <= most_long
        && (has_name || figures.any(is_figure))
}

/// Such as `9:05`, `2027-01-02` or `2/1/27`.
fn is_figure(figure: &str) -> bool {
    let widths = |between: &[char]| figure.split(between).map(str::len).collect::<Vec<_>>();
    matches!(widths(&['/', '.', '-'])[..], [4, 1 | 2, 1 | 2] | [1 | 2, 1 | 2, 4])
        || matches!(widths(&['/'])[..], [1 | 2, 1 | 2, 2])
        || figure.contains(':') && matches!(widths(&[':', '.', '-'])[..], [1 | 2, 2, ..])
}

#[cfg(test)]
mod tests {
    use super::is_time;

    #[test]
    fn only_a_date_or_a_time_is_one() {
        let times = "09:05|9:05 PM|2027-01-02T10:00:00.123+01:00|2.1.2027|Saturday|2nd of Jan 2027|\
            2027年1月2日 星期六|Sat Jan 02 2027 10:00:00 GMT+0100 (Central European Standard Time)";
        let others = "|Oslo|1799000000|555-12-3456|10.0.0.1|key 12:30|sk-2027-01-02|localhost:80|ABC|1.5|1.2.33|May|SUN 4111 1111";
        assert_eq!(times.split('|').find(|it| !is_time(it)), None);
        assert_eq!(others.split('|').find(|it| is_time(it)), None);
    }
}
