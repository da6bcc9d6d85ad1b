//! Round positions on an axis, and their labels.

use arboleda_table::utc_offset;
use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime};

use super::{Kind, Span};

const DAY: f64 = 86_400.0;

/// A position and its label.
pub type Tick = (f64, String);

/// At most `most` ticks, which is 1 or more, inside `span`.
pub fn ticks(kind: &Kind, span: Span, most: usize) -> Vec<Tick> {
    let mut ticks = match kind {
        Kind::Numbers => numbers(span, most, 0.0),
        Kind::Whole => numbers(span, most, 1.0),
        Kind::Dates(zone) => dates_in(zone, span, most).unwrap_or_else(|| numbers(span, most, 0.0)),
        Kind::Log => powers(span, most),
        Kind::LogCount => {
            let powers = powers(Span { low: 0.0, high: span.high.max(2.0) }, usize::MAX);
            let counts = powers.into_iter().filter(|(at, _)| at.fract() == 0.0);
            let counts = counts.map(|(at, label)| ((1.0 + 10f64.powf(at)).log10(), label));
            every([(0.0, "0".into())].into_iter().chain(counts).collect(), most)
        }
        Kind::RootCount => (multiples(span, round_step(span, most).max(1.0)))
            .map(|root| (root, format!("{:.0}", root * root)))
            .collect(),
        Kind::Levels(labels) => {
            every((0..).map(f64::from).zip(labels.iter().cloned()).collect(), most)
        }
        Kind::Hidden => Vec::new(),
    };
    ticks.retain(|&(at, _)| (-1e-9..=1.0 + 1e-9).contains(&span.share(at)));
    ticks
}

/// The label of one value that stands as a level.
pub fn value_label(kind: &Kind, value: f64) -> String {
    let zone = if let Kind::Dates(zone) = kind { Some(zone) } else { None };
    match zone.and_then(|zone| moment(value + utc_offset(value, zone))) {
        _ if value.is_nan() => "missing".into(),
        Some(day) if day.time() == NaiveTime::MIN => day.format("%Y-%m-%d").to_string(),
        Some(time) => time.format("%Y-%m-%d %H:%M:%S").to_string(),
        None if value.fract() == 0.0 && value.abs() < 1e15 => format!("{value}").replace('-', "−"),
        None => {
            let rounded = format!("{value:.6e}").parse().unwrap_or(value);
            format!("{rounded:?}").replace('-', "−")
        }
    }
}

fn every(ticks: Vec<Tick>, most: usize) -> Vec<Tick> {
    let stride = ticks.len().div_ceil(most).max(1);
    ticks.into_iter().step_by(stride).collect()
}

fn multiples(span: Span, step: f64) -> impl Iterator<Item = f64> {
    let (first, last) = ((span.low / step - 1e-9).ceil(), (span.high / step + 1e-9).floor());
    (first as i64..=last as i64).map(move |multiple| multiple as f64 * step)
}

/// The smallest of 1, 2 or 5 times a power of ten that has at most `most` multiples in `span`.
fn round_step(span: Span, most: usize) -> f64 {
    let power = 10f64.powf((span.length() / most as f64).log10().floor());
    let mut steps = [1.0, 2.0, 5.0, 10.0].into_iter().map(|digit| digit * power);
    steps.find(|&step| multiples(span, step).count() <= most).unwrap_or(20.0 * power)
}

fn numbers(span: Span, most: usize, least_step: f64) -> Vec<Tick> {
    let step = round_step(span, most).max(least_step);
    let exponent = |value: f64| (value.log10() + 1e-9).floor() as i32;
    let (finest, largest) = (exponent(step), exponent(span.low.abs().max(span.high.abs())));
    let is_plain = (-4..7).contains(&largest) || (largest > 0 && finest < 4);
    let label = |value: f64| match value {
        _ if is_plain => format!("{value:.*}", (-finest).max(0) as usize),
        0.0 => "0".into(),
        _ => format!("{value:.*e}", (exponent(value.abs()) - finest).max(0) as usize),
    };
    multiples(span, step).map(|at| (at, label(at).replace('-', "−"))).collect()
}

/// Ticks for a span of logarithms: powers of ten, with more between them where they are few.
fn powers(span: Span, most: usize) -> Vec<Tick> {
    if span.length() < 1.0 {
        let values = Span { low: 10f64.powf(span.low), high: 10f64.powf(span.high) };
        let ticks = numbers(values.widened(), most, 0.0).into_iter();
        return ticks.map(|(value, label)| (value.log10(), label)).collect();
    }
    let digits: &[i32] = if 3.0 * span.length() < most as f64 { &[1, 2, 5] } else { &[1] };
    let is_plain = span.low > -4.0 && span.high < 6.0;
    let tick = |digit: i32, power: i32| {
        let at = f64::from(power) + f64::from(digit).log10();
        let plain = format!("{:.*}", (-power).max(0) as usize, 10f64.powf(at));
        (at, if is_plain { plain } else { format!("{digit}e{power}").replace('-', "−") })
    };
    let all = (span.low.floor() as i32..=span.high as i32)
        .flat_map(|power| digits.iter().map(move |&digit| tick(digit, power)));
    every(all.filter(|&(at, _)| (span.low..=span.high).contains(&at)).collect(), most)
}

fn moment(days: f64) -> Option<NaiveDateTime> {
    Some(DateTime::from_timestamp((days * DAY).round() as i64, 0)?.naive_utc())
}

/// Ticks at the times that are round on the clocks of a zone. One that they skip has none.
fn dates_in(zone: &str, span: Span, most: usize) -> Option<Vec<Tick>> {
    let local = |at: f64| at + utc_offset(at, zone);
    // Clocks that are set back may show the end of a short span as before its start.
    let ticks = dates(Span::of(span.ends().map(local)).widened(), most)?;
    let in_utc = |(shown, label): Tick| {
        let at = shown - utc_offset(shown - utc_offset(shown, zone), zone);
        (moment(local(at)) == moment(shown)).then_some((at, label))
    };
    Some(ticks.into_iter().filter_map(in_utc).collect())
}

/// Ticks at round times, days, months or years; `None` beyond the calendar.
fn dates(span: Span, most: usize) -> Option<Vec<Tick>> {
    let (first, last) = (moment(span.low)?, moment(span.high)?);
    let by_clock = [
        (&[1, 5, 15, 30][..], 1.0 / DAY, "%H:%M:%S"),
        (&[1, 5, 15, 30, 60, 180, 360, 720], 60.0 / DAY, "%b %-d %H:%M"),
        (&[1, 2, 4, 7, 14], 1.0, "%Y-%m-%d"),
    ];
    for (counts, unit, format) in by_clock {
        let mut steps = counts.iter().map(|&count| f64::from(count) * unit);
        if let Some(step) = steps.find(|&step| multiples(span, step).nth(most).is_none()) {
            let tick = |at| Some((at, moment(at)?.format(format).to_string()));
            return multiples(span, step).map(tick).collect();
        }
    }
    let month = |time: NaiveDateTime| f64::from(time.year() * 12 + time.month0() as i32);
    let months = Span { low: month(first) + 0.5, high: month(last) + 0.5 };
    let years = Span { low: months.low / 12.0, high: months.high / 12.0 }.widened();
    let mut steps = [1.0, 2.0, 3.0, 6.0].into_iter();
    let step = (steps.find(|&step| multiples(months, step).nth(most).is_none()))
        .unwrap_or_else(|| 12.0 * round_step(years, most).max(1.0));
    let tick = |month: f64| {
        let (year, month) = (month.div_euclid(12.0) as i32, month.rem_euclid(12.0) as u32);
        let day = NaiveDate::from_ymd_opt(year, month + 1, 1)?;
        let label = day.format(if step < 12.0 { "%b %Y" } else { "%Y" });
        Some((f64::from(day.to_epoch_days()), label.to_string()))
    };
    multiples(months, step).map(tick).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_are_round_and_say_where_they_stand() {
        let dates = |zone: &str| Kind::Dates(zone.into());
        for (kind, low, high, expected, second) in [
            (Kind::Numbers, -0.25, 0.45, "−0.2|0.0|0.2|0.4", 0.0),
            (Kind::Numbers, 0.0, 2e-9, "0|5e−10|1.0e−9|1.5e−9|2.0e−9", 5e-10),
            (Kind::Whole, 0.9, 3.1, "1|2|3", 2.0),
            (Kind::Log, -1.2, 2.5, "0.1|1|10|100", 0.0),
            (Kind::LogCount, 0.0, 2.5, "0|1|10|100", 2f64.log10()),
            (Kind::RootCount, 0.0, 16.0, "0|25|100|225", 5.0),
            (dates("UTC"), 10.0, 100.0, "Feb 1970|Mar 1970|Apr 1970", 59.0),
            (dates("UTC"), -800.0, 400.0, "1968|1969|1970|1971", -365.0),
            (
                dates("UTC"),
                0.0,
                0.5,
                "Jan 1 00:00|Jan 1 03:00|Jan 1 06:00|Jan 1 09:00|Jan 1 12:00",
                0.125,
            ),
            (
                dates("+09:00"),
                0.0,
                2.5,
                "Jan 1 12:00|Jan 2 00:00|Jan 2 12:00|Jan 3 00:00|Jan 3 12:00",
                0.625,
            ),
            // On 2024-03-31, which is day 19,813, clocks went from 02:00 to 03:00.
            (
                dates("Europe/Paris"),
                19_812.99,
                19_813.1,
                "Mar 31 01:00|Mar 31 03:00|Mar 31 04:00",
                19_813.0 + 1.0 / 24.0,
            ),
        ] {
            let (at, labels): (Vec<_>, Vec<_>) =
                ticks(&kind, Span { low, high }, 5).into_iter().unzip();
            assert_eq!(labels.join("|"), expected);
            assert!((at[1] - second).abs() <= 1e-12 * second.abs(), "{expected}");
        }
    }
}
