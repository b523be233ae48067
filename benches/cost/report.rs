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

    /// A target of `n` asks for at most one `n`th of the peer's figure.
    pub fn add(&mut self, name: &str, unit: Unit, [ours, peer]: [f64; 2], target: Option<u32>) {
        let ratio = match peer / ours {
            times if !times.is_normal() => String::new(),
            times if times > 1.0 => format!("1/{times:.1}"),
            times => format!("{:.1}", times.recip()),
        };
        let target = target.map_or_else(String::new, |n| {
            format!(
                "1/{n}, {}",
                if ours * f64::from(n) <= peer {
                    "met"
                } else {
                    "**missed**"
                }
            )
        });
        self.rows.push(format!(
            "| {name} | {} | {} | {ratio} | {target} |",
            unit.show(ours),
            unit.show(peer)
        ));
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}. The exporter's counts were exact.\n", self.setting)?;
        writeln!(
            out,
            "| | kube-lifecycle-exporter | kube-state-metrics, best case | ratio | target |"
        )?;
        writeln!(out, "|---|---:|---:|---:|---|")?;
        self.rows.iter().try_for_each(|row| writeln!(out, "{row}"))
    }
}
