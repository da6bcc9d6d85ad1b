//! Dates as the clocks and calendars of a time zone show them.

use chrono::{DateTime, Datelike, FixedOffset, Timelike};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};

const MILLISECONDS_PER_DAY: f64 = 86_400_000.0;

/// A part of a date, as a whole number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DatePart {
    /// Such as 2024.
    Year,
    /// From 1 to 12.
    Month,
    /// From 1 for Monday to 7 for Sunday.
    Weekday,
    /// From 1 to 366.
    Yearday,
    /// From 0 to 23.
    Hour,
}

impl DatePart {
    /// That of some days since 1970 in a time zone; NaN for a missing date.
    pub(crate) fn of(self, days: f64, zone: &str) -> f64 {
        local_time(days, zone).map_or(f64::NAN, |time| match self {
            Self::Year => time.year().into(),
            Self::Month => time.month().into(),
            Self::Weekday => time.weekday().number_from_monday().into(),
            Self::Yearday => time.ordinal().into(),
            Self::Hour => time.hour().into(),
        })
    }
}

/// Some days since 1970 in a time zone, which is a name such as `Asia/Tokyo` or an offset.
#[doc(hidden)]
pub fn local_time(days: f64, zone: &str) -> Option<DateTime<FixedOffset>> {
    let milliseconds = (!days.is_nan()).then(|| (days * MILLISECONDS_PER_DAY).round() as i64)?;
    let moment = DateTime::from_timestamp_millis(milliseconds)?;
    Some(match zone.parse::<Tz>() {
        Ok(zone) => moment.with_timezone(&zone).fixed_offset(),
        Err(_) => moment.with_timezone(&zone.parse::<FixedOffset>().ok()?),
    })
}
