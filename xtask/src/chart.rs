//! The chart of the heap's rates: a row for each workload, on a logarithmic axis.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

/// Each allocator's key in the results, its name and its colour.
const SERIES: [(&str, &str, &str); 4] = [
    ("cuda_malloc", "CUDA malloc", "#c2410c"),
    ("peer", "best peer", "#15803d"),
    ("memsys", "memsys, no settings", "#1d4ed8"),
    ("floor", "bump pointer that never frees", "#9ca3af"),
];

const ROW: usize = 22;
const TOP: usize = 70;

/// Where a rate, in millions a second, goes.
fn x(rate: f64) -> f64 {
    190.0 + (rate.max(0.01).log10() + 2.0) * 72.0
}

fn text(x: f64, y: usize, attributes: &str, words: &str) -> String {
    let words = words.replace('&', "&amp;").replace('<', "&lt;");
    format!("<text x='{x:.0}' y='{y}' {attributes}>{words}</text>\n")
}

/// The best peer's rate in the row `name`, from the third column of a table of the manual's `page`.
fn peer(page: &str, name: &str) -> Option<f64> {
    let cells = page.lines().find_map(|line| line.strip_prefix(&format!("| {name} |")))?;
    cells.split('|').nth(1)?.split_whitespace().next()?.replace(',', "").parse().ok()
}

/// Draws the rows that were measured beside CUDA's `malloc`, and that have a peer in `page`.
pub fn write(results: &Path, page: &str, chart: &Path) -> Result<()> {
    let json = fs::read_to_string(results).with_context(|| format!("cannot read {results:?}"))?;
    let results: Value = serde_json::from_str(&json).context("the results are not JSON")?;
    let rows = results["heap"].as_array().into_iter().flatten();
    let with_peer = |row: &Value| {
        let mut row = row.clone();
        row["peer"] = peer(page, row["name"].as_str()?)?.into();
        Some(row)
    };
    let rows =
        Vec::from_iter(rows.filter(|row| row["cuda_malloc"].is_number()).filter_map(with_peer));
    ensure!(!rows.is_empty(), "no row has CUDA's malloc: run `memsys bench --json --only heap`");

    let bottom = TOP + ROW * rows.len();
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 780 {0}' width='780' \
         font-family='sans-serif' font-size='12'>\n<rect width='780' height='{0}' fill='white'/>\n",
        bottom + 20
    );
    let device = results["device"].as_str().unwrap_or_default();
    let title = format!("Millions of operations a second, {device} (logarithmic)");
    svg += &text(12.0, 22, "font-size='15' font-weight='bold'", &title);
    for ((_, name, colour), left) in SERIES.into_iter().zip([190.0, 295.0, 380.0, 530.0]) {
        svg += &text(left, 46, &format!("fill='{colour}'"), &format!("● {name}"));
    }
    for rate in (-2..=5).map(|power| 10f64.powi(power)) {
        writeln!(svg, "<path d='M{:.0} {}V{}' stroke='#e5e7eb'/>", x(rate), TOP - 12, bottom - 8)?;
        svg += &text(x(rate), bottom + 8, "text-anchor='middle' fill='#6b7280'", &rate.to_string());
    }
    for (row, y) in rows.into_iter().zip((TOP..).step_by(ROW)) {
        svg += &text(175.0, y + 4, "text-anchor='end'", row["name"].as_str().unwrap_or_default());
        for (key, _, colour) in SERIES {
            if let Some(rate) = row[key].as_f64() {
                writeln!(svg, "<circle cx='{:.1}' cy='{y}' r='5' fill='{colour}'/>", x(rate))?;
            }
        }
        let ours = row["memsys"].as_f64().context("a row has no figure for memsys")?;
        svg += &text(770.0, y + 4, "text-anchor='end' fill='#1d4ed8'", &format!("{ours:.0}"));
    }
    Ok(fs::write(chart, svg + "</svg>\n")?)
}
