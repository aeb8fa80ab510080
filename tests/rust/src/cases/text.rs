//! `String`, and formatting.

use alloc::collections::BTreeMap;
use alloc::ffi::CString;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::ffi::CStr;
use core::hint::black_box;

use super::Digest;

fn text(d: &mut Digest) -> String {
    String::from_iter(d.some(80, |d| ['a', 'b', 'B', ' ', 'ß', 'é', '€', '🦀'][d.below(8)]))
}

pub fn strings(d: &mut Digest) {
    let (one, other) = (text(d), text(d));
    d.note((one == other, one.cmp(&other), one == black_box(one.clone())));
    let words: Vec<&str> = one.split_whitespace().collect();
    d.note((words.join(", "), words.iter().max(), one.trim().replace("ab", "€€")));
    d.note((one.find("b a"), other.rfind('é'), one.starts_with(words.first().unwrap_or(&""))));
    d.note((one.to_uppercase(), other.chars().rev().collect::<String>()));
    d.note(String::from_utf8_lossy(&one.as_bytes()[one.len() / 2..]));
    let terminated = CString::new(other).unwrap();
    // SAFETY: it is a C string.
    d.note(unsafe { CStr::from_ptr(black_box(terminated.as_ptr())) }.to_bytes());
}

#[derive(Debug)]
#[allow(dead_code, reason = "only `Debug` reads it")]
struct Row {
    name: String,
    cells: BTreeMap<u8, Option<(i64, char)>>,
}

pub fn formatting(d: &mut Digest) {
    let (number, width) = (d.next() as i64 >> d.below(64), d.below(30));
    d.note(format!("{number:+} {number:#x} {:>width$} {:08b}", number as i16, number as u8));
    d.note(number.to_string().parse::<i64>() == Ok(number));
    let cell = |d: &mut Digest| (d.next() as u8, (d.below(3) > 0).then_some((number, '\n')));
    let rows = d.some(3, |d| Row { name: text(d), cells: d.some(4, cell).into_iter().collect() });
    d.note(format!("{rows:?} {rows:#?}"));
}

pub fn floats_as_text(d: &mut Digest) {
    let (any, plain) = (f64::from_bits(d.next()), d.next() as i32 as f32 / 1024.0);
    let text = format!("{any:e}");
    d.note(text.parse::<f64>().is_ok_and(|back| back == any));
    d.note((text, format!("{plain} {plain:.2} {plain:?} {:.30}", f64::from(plain) / 3.0)));
}
