//! Dates and times, to and from days since 1970-01-01.

use super::Readings;
use crate::Notation;
use arboleda_model::local_time;
use chrono::{DateTime, FixedOffset, NaiveDate, NaiveTime, Offset, TimeZone, Timelike, Utc};
use chrono_tz::Tz;

/// The position in [`Readings`] of the value when the day comes first.
pub(crate) const DAY_FIRST: usize = 0;
/// The position in [`Readings`] of the value when the month comes first.
pub(crate) const MONTH_FIRST: usize = 1;

pub(crate) const SECONDS_PER_DAY: f64 = 86_400.0;

/// Writes days since 1970-01-01 as an ISO 8601 date, with the time unless it is midnight.
///
/// A missing value is empty, and a value beyond the calendar stays a number.
///
/// ```
/// use arboleda_table::format_date;
///
/// assert_eq!(format_date(19_753.0), "2024-01-31");
/// assert_eq!(format_date(19_753.75), "2024-01-31T18:00:00");
/// ```
pub fn format_date(days: f64) -> String {
    if days.is_nan() {
        return String::new();
    }
    let milliseconds = (days * SECONDS_PER_DAY * 1e3).round() as i64;
    match DateTime::from_timestamp_millis(milliseconds) {
        Some(moment) if moment.time() == NaiveTime::MIN => moment.date_naive().to_string(),
        Some(moment) => moment.format("%Y-%m-%dT%H:%M:%S%.f").to_string(),
        None => days.to_string(),
    }
}

/// Like [`format_date`], but as the clocks of a time zone show it, with their offset from UTC if any.
///
/// ```
/// use arboleda_table::format_date_in;
///
/// assert_eq!(format_date_in(19_753.75, "Asia/Tokyo"), "2024-02-01T03:00:00+09:00");
/// ```
pub fn format_date_in(days: f64, zone: &str) -> String {
    match local_time(days, zone).filter(|local| *local.offset() != Utc.fix()) {
        Some(local) => local.format("%Y-%m-%dT%H:%M:%S%.f%:z").to_string(),
        None => format_date(days),
    }
}

/// How far the clocks of a time zone are ahead of UTC at a time, in days; 0 if that is unknown.
pub fn utc_offset(days: f64, zone: &str) -> f64 {
    let seconds = local_time(days, zone).map_or(0, |local| local.offset().local_minus_utc());
    f64::from(seconds) / SECONDS_PER_DAY
}

/// Reads one date, with an optional time, as days since 1970-01-01, as it would be read in a
/// column with this `notation`. `None` if it is no date, or could be either of two.
///
/// ```
/// use arboleda_table::parse_date;
///
/// assert_eq!(parse_date("2024-01-31 18:00", Default::default()), Some(19_753.75));
/// assert_eq!(parse_date("01/02/2024", Default::default()), None);
/// ```
pub fn parse_date(text: &str, notation: Notation) -> Option<f64> {
    let (readings, offset) = parse(text)?;
    let days = match (readings[DAY_FIRST], readings[MONTH_FIRST]) {
        (Some(a), Some(b)) if a != b => {
            if notation.month_first? {
                b
            } else {
                a
            }
        }
        (a, b) => a.or(b)?,
    };
    match (offset, notation.zone) {
        (None, Some(zone)) => from_local(days, &zone),
        _ => Some(days),
    }
}

/// Every format converts here, so that one moment is one number whatever file it came from.
pub(crate) fn days_since_epoch(seconds: i64, nanoseconds: u32) -> f64 {
    (seconds as f64 + f64::from(nanoseconds) / 1e9) / SECONDS_PER_DAY
}

/// The moment at which the clocks of `zone` show these days, unless they never do, or do twice.
pub(crate) fn from_local(days: f64, zone: &str) -> Option<f64> {
    let local = DateTime::from_timestamp_micros((days * SECONDS_PER_DAY * 1e6).round() as i64)?;
    let offset = match zone.parse::<Tz>() {
        Ok(zone) => zone.offset_from_local_datetime(&local.naive_utc()).single()?.fix(),
        Err(_) => zone.parse().ok()?,
    };
    let seconds = local.timestamp() - i64::from(offset.local_minus_utc());
    Some(days_since_epoch(seconds, local.nanosecond()))
}

/// The values that `text` can have as a date with an optional time, and any offset from UTC.
pub(super) fn parse(text: &str) -> Option<(Readings, Option<FixedOffset>)> {
    let (date, (seconds, nanoseconds, offset)) = match text.find(':') {
        None => (text, (0, 0, None)),
        Some(colon) => {
            let split = text[..colon].rfind([' ', 'T'])?;
            (text[..split].trim_end_matches([' ', ',']), clock(&text[split + 1..])?)
        }
    };
    let readings = calendar(date)?.map(|date| {
        let midnight = date?.and_time(NaiveTime::MIN).and_utc().timestamp();
        Some(days_since_epoch(midnight + seconds, nanoseconds))
    });
    (readings != [None; 2]).then_some((readings, offset))
}

/// Whether `text` is a month's name and a day or a short year, as spreadsheets show dates.
pub(super) fn is_partial(text: &str) -> bool {
    let is_pair = |month, number: &str| {
        number.len() <= 2 && digits(number).is_some() && month_name(month).is_some()
    };
    text.split_once(['-', '/', ' ']).is_some_and(|(a, b)| is_pair(a, b) || is_pair(b, a))
}

/// The seconds since midnight of a time without a date.
pub(super) fn time_of_day(text: &str) -> Option<f64> {
    let (seconds, nanoseconds, _) = clock(text)?;
    Some(seconds as f64 + f64::from(nanoseconds) / 1e9)
}

/// Seconds and nanoseconds since midnight in UTC, and the offset. A time without one is taken as it
/// stands.
fn clock(text: &str) -> Option<(i64, u32, Option<FixedOffset>)> {
    // Minutes have two digits; 1:2 is a ratio.
    if !text.split_once(':')?.1.as_bytes().get(1)?.is_ascii_digit() {
        return None;
    }
    let (time, zone) = ["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"]
        .into_iter()
        .find_map(|format| NaiveTime::parse_and_remainder(text, format).ok())?;
    let offset = match zone.trim_start() {
        "" => None,
        "Z" | "UTC" | "GMT" => Some(Utc.fix()),
        zone => {
            let padding = if zone.len() == "+01".len() { "00" } else { "" };
            Some(format!("{zone}{padding}").parse().ok()?)
        }
    };
    let seconds = i64::from(time.num_seconds_from_midnight());
    let ahead = offset.map_or(0, |offset| offset.local_minus_utc());
    Some((seconds - i64::from(ahead), time.nanosecond(), offset))
}

fn calendar(text: &str) -> Option<[Option<NaiveDate>; 2]> {
    let mut parts = text.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty());
    let (a, b, c) = (parts.next()?, parts.next()?, parts.next());
    if parts.next().is_some() || !text.starts_with(a) {
        return None;
    }
    let is_year = |part: &str| part.len() == 4 && digits(part).is_some();
    let date = match c {
        None if is_year(a) && b.len() >= 2 && text.contains(['-', '/']) => ymd(a, b, "1"),
        None if is_year(b) && (month_name(a).is_some() || a.len() == 2 && text.contains('/')) => {
            ymd(b, a, "1")
        }
        None => None,
        Some(c) if is_year(a) => ymd(a, b, c),
        Some(c) if month_name(a).is_some() => ymd(c, a, b),
        Some(c) if month_name(b).is_some() => ymd(c, b, a),
        Some(c) if text.contains(['/', '-']) => return Some([ymd(c, b, a), ymd(c, a, b)]),
        // With dots the day always comes first, and 1.2.10 is a version.
        Some(c) if text.contains('.') && (is_year(c) || text.len() == "31.01.24".len()) => {
            ymd(c, b, a)
        }
        Some(_) => None,
    };
    Some([date; 2])
}

fn ymd(year: &str, month: &str, day: &str) -> Option<NaiveDate> {
    // Two-digit years follow POSIX.
    let year = match (year.len(), digits(year)?) {
        (2, year @ ..69) => 2000 + year,
        (2, year) => 1900 + year,
        (4, year) => year,
        _ => return None,
    };
    let short = |part: &str| digits(part).filter(|_| part.len() <= 2);
    let month = short(month).or_else(|| month_name(month))?;
    NaiveDate::from_ymd_opt(year as i32, month, short(day)?)
}

fn digits(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

fn month_name(text: &str) -> Option<u32> {
    if text.eq_ignore_ascii_case("sept") {
        return Some(9);
    }
    let month: chrono::Month = text.parse().ok()?;
    Some(month.number_from_month())
}
