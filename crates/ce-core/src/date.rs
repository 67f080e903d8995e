//! Dates as they are stored.

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, Utc};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::json::capture;

/// Epoch milliseconds or an ISO 8601 string. One that cannot be read still loads, with no instant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Date(Option<DateTime<Utc>>);

impl Date {
    /// Reads an ISO 8601 date. One with no offset is in UTC, and one with no time is at midnight.
    pub fn parse(text: &str) -> Self {
        let text = text.trim();
        let local = || {
            ["%FT%T%.f", "%F %T%.f", "%FT%R", "%FT%RZ", "%F %R"]
                .iter()
                .find_map(|format| NaiveDateTime::parse_from_str(text, format).ok())
                .or_else(|| Some(text.parse::<NaiveDate>().ok()?.and_time(NaiveTime::MIN)))
        };
        let zoned = DateTime::parse_from_rfc3339(text)
            .or_else(|_| DateTime::parse_from_str(text, "%FT%T%.f%#z"))
            .or_else(|_| DateTime::parse_from_str(text, "%F %T%.f%#z"))
            .or_else(|_| DateTime::parse_from_str(text, "%FT%R%#z"));
        Self(zoned.ok().map(|date| date.to_utc()).or_else(|| Some(local()?.and_utc())))
    }

    /// The date at so many milliseconds after the epoch.
    pub fn from_millis(millis: i64) -> Self {
        Self(DateTime::from_timestamp_millis(millis))
    }

    /// The instant, if the date could be read.
    pub fn instant(self) -> Option<DateTime<Utc>> {
        self.0
    }
}

impl From<DateTime<Utc>> for Date {
    fn from(instant: DateTime<Utc>) -> Self {
        Self(Some(instant))
    }
}

impl<'de> Deserialize<'de> for Date {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        capture(deserializer, |value| {
            if value.first_byte() == b'"' {
                return Ok(Self::parse(&value.into_text()));
            }
            #[expect(clippy::cast_possible_truncation, reason = "a fraction of a millisecond")]
            let millis = value.spelling().parse::<f64>().map(|millis| millis as i64);
            Ok(millis.map_or(Self(None), Self::from_millis))
        })
    }
}

impl Serialize for Date {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Some(instant) => serializer.serialize_i64(instant.timestamp_millis()),
            // `null` would load as no date at all.
            None => serializer.serialize_str("invalid"),
        }
    }
}

/// Epoch milliseconds or an ISO 8601 string.
#[cfg(feature = "schema")]
#[derive(schemars::JsonSchema)]
#[schemars(untagged, rename = "Date")]
#[expect(dead_code, reason = "only describes the JSON")]
enum Spelling {
    Millis(f64),
    Iso(String),
}

crate::schema_like!(Date, Spelling);
