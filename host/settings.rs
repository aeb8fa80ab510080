//! Sizes, delays and switches as people type them, and sizes as people read them.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

/// A setting whose text cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{name} is {text:?}, which is not {expected}")]
pub struct BadSetting {
    name: String,
    text: String,
    expected: &'static str,
}

const A_SIZE: &str = "a size; write it like 512M, 2GiB, 1.5 gb or 25%";
const A_SHARE: &str = "a share above 0% and at most 100%";
const A_DELAY: &str = "a delay; write it like 2, 1.5 s, 500ms, 10 min or never";
const A_SWITCH: &str = "a switch; write 1, true, yes or on, or 0, false, no or off";

/// An amount of memory: a number of bytes, or a share of a device's memory.
///
/// Units are binary and ignore case, as they do for memory everywhere: `2G`, `2 gb` and `2GiB`
/// are the same size.
///
/// ```
/// use memsys::Size;
///
/// assert_eq!("1.5 gb".parse(), Ok(Size::bytes(3 << 29)));
/// assert_eq!("25%".parse::<Size>()?.of(8 << 30), 2 << 30);
/// assert!("lots".parse::<Size>().is_err());
/// # Ok::<(), memsys::BadSetting>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size(Amount);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Amount {
    Bytes(u64),
    Percent(f64),
}

impl Size {
    /// Exactly `bytes`.
    pub const fn bytes(bytes: u64) -> Self {
        Self(Amount::Bytes(bytes))
    }

    /// Reads `text`. An error calls the setting `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self, BadSetting> {
        let bad = |expected| BadSetting { name: name.into(), text: text.into(), expected };
        let amount = match text.trim().strip_suffix('%') {
            Some(number) => match number.trim().parse() {
                Ok(percent) if percent > 0.0 && percent <= 100.0 => Amount::Percent(percent),
                _ => return Err(bad(A_SHARE)),
            },
            None => {
                let bytes = parse_size::Config::new().with_binary().parse_size(text.trim());
                Amount::Bytes(bytes.map_err(|_| bad(A_SIZE))?)
            }
        };
        Ok(Self(amount))
    }

    /// The bytes that it stands for on a device that has `total`.
    pub fn of(self, total: u64) -> u64 {
        match self.0 {
            Amount::Bytes(bytes) => bytes,
            Amount::Percent(percent) => (total as f64 * percent / 100.0) as u64,
        }
    }
}

impl From<u64> for Size {
    fn from(bytes: u64) -> Self {
        Self::bytes(bytes)
    }
}

impl FromStr for Size {
    type Err = BadSetting;

    fn from_str(text: &str) -> Result<Self, BadSetting> {
        Self::parse("the value", text)
    }
}

/// A length of time, or never.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Delay(pub Option<Duration>);

impl Delay {
    /// Reads `text`, in which a bare number is seconds. An error calls the setting `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self, BadSetting> {
        let clean = text.trim().to_ascii_lowercase();
        if matches!(&*clean, "never" | "off" | "no" | "none" | "false" | "inf") {
            return Ok(Self(None));
        }
        let number = clean.trim_end_matches(char::is_alphabetic);
        let unit = match &clean[number.len()..] {
            "ms" | "msec" | "millisecond" | "milliseconds" => 1e-3,
            "" | "s" | "sec" | "secs" | "second" | "seconds" => 1.0,
            "m" | "min" | "mins" | "minute" | "minutes" => 60.0,
            "h" | "hr" | "hour" | "hours" => 3600.0,
            _ => f64::NAN,
        };
        match Duration::try_from_secs_f64(number.trim().parse().unwrap_or(f64::NAN) * unit) {
            Ok(delay) => Ok(Self(Some(delay))),
            Err(_) => Err(BadSetting { name: name.into(), text: text.into(), expected: A_DELAY }),
        }
    }
}

/// The size that a program `chose`, or else the one in the environment variable `name`, unless that
/// is unset or blank. A variable that is overridden is not read.
pub(crate) fn size(chose: Option<Size>, name: &str) -> Result<Option<Size>, BadSetting> {
    chose.map(Ok).or_else(|| variable(name).map(|text| Size::parse(name, &text))).transpose()
}

/// Like `size`, for a delay.
pub(crate) fn delay(chose: Option<Delay>, name: &str) -> Result<Option<Delay>, BadSetting> {
    chose.map(Ok).or_else(|| variable(name).map(|text| Delay::parse(name, &text))).transpose()
}

/// Like `size`, for a switch, which is off unless something turns it on.
pub(crate) fn flag(chose: Option<bool>, name: &str) -> Result<bool, BadSetting> {
    chose.map_or_else(|| switch(name).map(Option::unwrap_or_default), Ok)
}

/// The switch in the environment variable `name`, unless that is unset or blank.
pub fn switch(name: &str) -> Result<Option<bool>, BadSetting> {
    variable(name).map(|text| parse_flag(name, text)).transpose()
}

fn parse_flag(name: &str, text: String) -> Result<bool, BadSetting> {
    match text.trim().to_ascii_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Ok(true),
        "0" | "false" | "no" | "off" => Ok(false),
        _ => Err(BadSetting { name: name.into(), text, expected: A_SWITCH }),
    }
}

fn variable(name: &str) -> Option<String> {
    let text = std::env::var_os(name)?.to_string_lossy().into_owned();
    (!text.trim().is_empty()).then_some(text)
}

/// Shows a number of bytes in binary units: `1.5 MiB`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bytes(pub u64);

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&bytesize::ByteSize(self.0).display().iec().to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_read_as_people_type_them() {
        for (text, bytes) in [
            ("512M", 512 << 20),
            ("2GiB", 2 << 30),
            ("1.5 gb", 3 << 29),
            (" 64 kB\r\n", 64 << 10),
            ("1_048_576", 1 << 20),
            ("25%", 250),
            ("12.5 %", 125),
        ] {
            assert_eq!(text.parse::<Size>().unwrap().of(1000), bytes, "{text:?}");
        }
    }

    #[test]
    fn a_bad_size_names_its_setting() {
        for text in ["lots", "-1G", "1,5G", "0%", "101%", "nan%", "99999999999T", ""] {
            let message = Size::parse("HEAP", text).unwrap_err().to_string();
            assert!(message.starts_with(&format!("HEAP is {text:?}, which is not")), "{message}");
        }
    }

    #[test]
    fn delays_read_as_people_type_them() {
        let read = |text| Delay::parse("X", text).map(|it| it.0.map(|it| it.as_millis()));
        for (text, millis) in
            [("2", 2000), ("0", 0), ("1.5 S", 1500), (" 500ms\r\n", 500), ("10 Min", 600_000)]
        {
            assert_eq!(read(text), Ok(Some(millis)), "{text:?}");
        }
        assert_eq!(read("Never"), Ok(None));
        for text in ["soon", "-1", "2 days", "1,5", "nan", "1e99", "s", "2é", ""] {
            assert!(read(text).unwrap_err().to_string().contains("not a delay"), "{text:?}");
        }
    }

    #[test]
    fn switches_ignore_case_and_space() {
        assert_eq!(parse_flag("X", " True\r\n".into()), Ok(true));
        assert_eq!(parse_flag("X", "OFF".into()), Ok(false));
        assert!(parse_flag("X", "2".into()).unwrap_err().to_string().starts_with("X is \"2\""));
    }

    #[test]
    fn bytes_show_in_binary_units() {
        assert_eq!(format!("{:>8}", Bytes(3 << 19)), " 1.5 MiB");
    }
}
