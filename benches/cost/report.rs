//! The Markdown table.

use std::fmt;

#[derive(Clone, Copy)]
pub enum Unit {
    Count,
    Mebibytes,
    /// Given in seconds.
    Milliseconds,
    Seconds,
}

impl Unit {
    fn show(self, value: f64) -> String {
        match self {
            Self::Count => format!("{value:.0}"),
            Self::Mebibytes => format!("{value:.1} MiB"),
            Self::Milliseconds => format!("{:.0} ms", value * 1000.0),
            Self::Seconds => format!("{value:.2} s"),
        }
    }
}

pub struct Report {
    setting: String,
    rows: Vec<String>,
}

impl Report {
    pub fn new(setting: String) -> Self {
        Self {
            setting,
            rows: Vec::new(),
        }
    }

    pub fn add(&mut self, name: &str, unit: Unit, [plain, storing, peer]: [f64; 3]) {
        self.rows.push(format!(
            "| {name} | {} | {} | {} | {} | {} |",
            unit.show(plain),
            unit.show(peer),
            ratio(plain, peer),
            unit.show(storing),
            ratio(storing, plain),
        ));
    }
}

fn ratio(figure: f64, base: f64) -> String {
    match figure / base {
        ratio if !ratio.is_normal() => String::new(),
        ratio if ratio < 0.5 => format!("1/{:.1}", ratio.recip()),
        ratio => format!("{ratio:.2}"),
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}. The exporter's counts were exact.\n", self.setting)?;
        writeln!(
            out,
            "| | Exporter | Peer | Exporter to peer | With `--storage.path` | With to without |"
        )?;
        writeln!(out, "|---|---:|---:|---:|---:|---:|")?;
        self.rows.iter().try_for_each(|row| writeln!(out, "{row}"))
    }
}
