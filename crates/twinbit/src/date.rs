//! Calendar days, and the one on which a photo was taken.

use std::fmt;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::str::FromStr;

use exif::{In, Tag, Value};

use crate::Error;

/// A day, as the camera's clock had it. There are no time zones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Date(
    /// The digits YYYYMMDD.
    pub(crate) u32,
);

/// A year, a month or a day, parsed from `2019`, `2019-07` or `2019-07-14`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    /// Its first day.
    pub first: Date,
    /// Its last day.
    pub last: Date,
}

fn days_in(year: u32, month: u32) -> u32 {
    let is_leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    match month {
        2 => 28 + u32::from(is_leap),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

impl Date {
    /// That day, if the calendar has it.
    pub fn new(year: u32, month: u32, day: u32) -> Option<Self> {
        let exists = (1..=9999).contains(&year)
            && (1..=12).contains(&month)
            && (1..=days_in(year, month)).contains(&day);
        exists.then(|| Self(year * 10_000 + month * 100 + day))
    }

    /// The day that an image file's EXIF data gives. File times are not used, as copying changes them.
    pub(crate) fn taken(path: &Path) -> Option<Self> {
        let mut file = BufReader::new(File::open(path).ok()?);
        let read = exif::Reader::new().continue_on_error(true).read_from_container(&mut file);
        let exif = read.or_else(|error| error.distill_partial_result(drop)).ok()?;
        [Tag::DateTimeOriginal, Tag::DateTimeDigitized].into_iter().find_map(|tag| {
            let Value::Ascii(lines) = &exif.get_field(tag, In::PRIMARY)?.value else { return None };
            let time = exif::DateTime::from_ascii(lines.first()?).ok()?;
            Self::new(time.year.into(), time.month.into(), time.day.into())
        })
    }
}

impl fmt::Display for Date {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:04}-{:02}-{:02}", self.0 / 10_000, self.0 / 100 % 100, self.0 % 100)
    }
}

impl FromStr for Period {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let numbers: Result<Vec<u32>, _> = text.trim().split('-').map(str::parse).collect();
        let (first, last) = match numbers.unwrap_or_default()[..] {
            // A year of two digits is a slip, and would match nothing in silence.
            [..1000, ..] => (None, None),
            [year] => (Date::new(year, 1, 1), Date::new(year, 12, 31)),
            [year, month] => {
                (Date::new(year, month, 1), Date::new(year, month, days_in(year, month)))
            }
            [year, month, day] => (Date::new(year, month, day), Date::new(year, month, day)),
            _ => (None, None),
        };
        let (first, last) = first.zip(last).ok_or_else(|| Error::BadDate(text.into()))?;
        Ok(Self { first, last })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_period_spans_its_days() {
        let span = |text: &str| text.parse().map(|p: Period| format!("{} {}", p.first, p.last));
        assert_eq!(span("2019").unwrap(), "2019-01-01 2019-12-31");
        assert_eq!(span("2020-02").unwrap(), "2020-02-01 2020-02-29");
        assert_eq!(span("2019-7-4").unwrap(), "2019-07-04 2019-07-04");
        for bad in ["", "19", "2019-13", "2019-02-29", "2019-01-01-01", "July", "4294967295"] {
            assert!(matches!(span(bad), Err(Error::BadDate(_))), "{bad}");
        }
    }
}
