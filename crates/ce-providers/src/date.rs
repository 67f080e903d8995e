//! The current date.

use ce_core::{Context, RepairKind, Text};
use ce_slots::{Block, Slot, place};
use chrono::{DateTime, NaiveDate, Offset, TimeZone, Utc};
use chrono_tz::{TZ_VARIANTS, Tz};

const UTC: &str = "UTC";

/// Whether one of the enabled tools gives the date in its own instructions.
pub fn is_given_by(tool_identifiers: &[Text]) -> bool {
    tool_identifiers
        .iter()
        .any(|id| matches!(id.as_str(), "lobe-web-browsing" | "lobe-user-memory"))
}

/// Adds the date of `context.now` in an IANA `timezone` to the system message. An empty zone is
/// UTC. So is an unknown one, which is reported as the repair `unknown_timezone`.
pub fn inject(context: &mut Context<'_>, timezone: &str) {
    let now = context.now;
    let in_utc = (now.date_naive(), UTC);
    let (date, zone) = if timezone.is_empty() || timezone == UTC {
        in_utc
    } else if let Some(zone) = find_zone(timezone) {
        (local_date(now, zone), timezone)
    } else {
        let detail = format!("{timezone:?} is not a known time zone; UTC was used");
        context.repair(RepairKind::UnknownTimezone, &Text::EMPTY, detail);
        in_utc
    };
    let mut block = Block::new();
    block.markup("Current date: ").display(date).markup(" (").escaped(zone).markup(")");
    place(context, Slot::System, block);
}

/// Browsers accept a zone's name in any case.
fn find_zone(name: &str) -> Option<Tz> {
    let in_any_case = || TZ_VARIANTS.iter().find(|zone| zone.name().eq_ignore_ascii_case(name));
    name.parse().ok().or_else(|| in_any_case().copied())
}

/// `with_timezone(..).date_naive()` would panic at the ends of the calendar.
fn local_date(now: DateTime<Utc>, zone: Tz) -> NaiveDate {
    let utc = now.naive_utc();
    utc.checked_add_offset(zone.offset_from_utc_datetime(&utc).fix()).unwrap_or(utc).date()
}
