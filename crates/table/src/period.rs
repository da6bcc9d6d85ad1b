//! The periods of pandas, which it saves as their numbers counted from 1970.

use crate::cell::SECONDS_PER_DAY;
use chrono::{Month, NaiveDate, Weekday};

/// Period n starts `n * length + shift` of its units after 1970-01-01.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Period {
    Months { length: f64, shift: f64 },
    Seconds { length: f64, shift: f64 },
}

impl Period {
    /// That of a frequency such as `D`, or `Q-MAR` for the quarters of a year that ends in March.
    pub(crate) fn of(frequency: &str) -> Option<Self> {
        let (unit, end) = frequency.split_once('-').unwrap_or((frequency, ""));
        let seconds = |length| Some(Self::Seconds { length, shift: 0.0 });
        let months = |length| {
            let last = if end.is_empty() { Month::December } else { end.parse().ok()? };
            Some(Self::Months { length, shift: f64::from(last.number_from_month()) - 12.0 })
        };
        // A multiple such as `2M` is counted in single months all the same.
        match unit.trim_start_matches(|c: char| c.is_ascii_digit()) {
            "Y" | "A" => months(12.0),
            "Q" => months(3.0),
            "M" => months(1.0),
            "W" => {
                // Week 1 of those that end on Sunday starts on 1969-12-29.
                let days = f64::from(end.parse::<Weekday>().ok()?.num_days_from_sunday()) - 10.0;
                Some(Self::Seconds { length: 7.0 * SECONDS_PER_DAY, shift: days * SECONDS_PER_DAY })
            }
            "D" => seconds(SECONDS_PER_DAY),
            "h" | "H" => seconds(3600.0),
            "min" | "T" => seconds(60.0),
            "s" | "S" => seconds(1.0),
            "ms" | "L" => seconds(1e-3),
            "us" | "U" => seconds(1e-6),
            "ns" | "N" => seconds(1e-9),
            _ => None,
        }
    }

    /// The start of a period in days since 1970, if it is within the calendar.
    pub(crate) fn start(self, number: f64) -> Option<f64> {
        match self {
            Self::Seconds { length, shift } => Some((number * length + shift) / SECONDS_PER_DAY),
            Self::Months { length, shift } => {
                let months = (number * length + shift) as i32;
                let (year, month) = (1970 + months.div_euclid(12), 1 + months.rem_euclid(12));
                Some(NaiveDate::from_ymd_opt(year, month as u32, 1)?.to_epoch_days().into())
            }
        }
    }
}
