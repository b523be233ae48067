//! Reads the text exposition formats and checks sums over series.

use std::collections::BTreeMap;

/// Its tables are generated from the catalogue, so they know every metric and label.
const REFERENCE: &str = include_str!("../../docs/metrics.md");

#[derive(Debug, Clone, PartialEq)]
pub struct Sample {
    /// Without the `kube_lifecycle_` prefix.
    pub name: String,
    pub labels: BTreeMap<String, String>,
    pub value: f64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Metrics(pub Vec<Sample>);

impl Metrics {
    pub fn parse(text: &str) -> Self {
        let sample = |line| {
            let (name, labels, rest) = series(line);
            let value = rest
                .trim()
                .parse()
                .unwrap_or_else(|_| panic!("no value in {line:?}"));
            Sample {
                name,
                labels,
                value,
            }
        };
        Self(
            text.lines()
                .filter(|line| is_content(line))
                .map(sample)
                .collect(),
        )
    }

    /// The series that a selector such as `container_exits_total{cause="oom"}` matches.
    ///
    /// Panics on a metric or label that cannot exist, which would otherwise pass for a sum of 0.
    #[track_caller]
    pub fn select(&self, selector: &str) -> Vec<&Sample> {
        let (name, labels, _) = series(selector);
        let family = || self.0.iter().filter(|sample| sample.name == name);
        let declared = Declared::find(&name);
        assert!(
            declared.is_some() || family().next().is_some(),
            "there is no metric {name}"
        );
        for label in labels.keys() {
            assert!(
                declared.as_ref().is_some_and(|metric| metric.has(label))
                    || family().any(|sample| sample.labels.contains_key(label)),
                "{name} has no label {label}"
            );
        }
        let matches = |sample: &&Sample| {
            sample.name == name
                && labels
                    .iter()
                    .all(|(key, value)| sample.labels.get(key) == Some(value))
        };
        self.0.iter().filter(matches).collect()
    }

    #[track_caller]
    pub fn sum(&self, selector: &str) -> f64 {
        self.select(selector)
            .iter()
            .fold(0.0, |sum, sample| sum + sample.value)
    }

    /// Checks lines of `selector sum [~tolerance]`, and lists those that do not hold.
    pub fn check(&self, expected: &str) -> Result<(), String> {
        self.check_each(expected, |line, got| {
            // Written so that NaN does not hold.
            (got - line.sum).abs() <= line.tolerance
        })
    }

    /// Lists the lines of `expected` whose counter has gone past its sum. The exporter's counters
    /// about itself are left out, since errors and relists may well go on.
    pub fn check_not_exceeded(&self, expected: &str) -> Result<(), String> {
        self.check_each(expected, |line, got| {
            let is_counted = Declared::find(&line.name).is_some_and(|metric| metric.is_counted());
            !is_counted || got <= line.sum + line.tolerance
        })
    }

    fn check_each(
        &self,
        expected: &str,
        holds: impl Fn(&Expectation, f64) -> bool,
    ) -> Result<(), String> {
        let mut faults = Vec::new();
        let lines = expected.lines().map(str::trim);
        for line in lines.filter(|line| is_content(line)) {
            let got = self.sum(line);
            if !holds(&Expectation::parse(line), got) {
                faults.push(format!("expected {line}, got {got}"));
            }
        }
        if faults.is_empty() {
            Ok(())
        } else {
            Err(faults.join("\n"))
        }
    }

    #[track_caller]
    pub fn assert(&self, expected: &str) {
        if let Err(faults) = self.check(expected) {
            panic!("{faults}");
        }
    }
}

struct Expectation {
    name: String,
    sum: f64,
    tolerance: f64,
}

impl Expectation {
    fn parse(line: &str) -> Self {
        let (name, _, rest) = series(line);
        let (sum, tolerance) = rest.split_once('~').unwrap_or((rest, "0"));
        let number = |text: &str| match text.trim().parse::<f64>() {
            Ok(number) if number.is_finite() => number,
            _ => panic!("{text:?} is not a number, in {line:?}"),
        };
        Self {
            name,
            sum: number(sum),
            tolerance: number(tolerance),
        }
    }
}

/// A metric's row in the reference.
struct Declared {
    /// The heading of its table.
    section: &'static str,
    kind: &'static str,
    labels: &'static str,
    is_bucket: bool,
}

impl Declared {
    /// `name` is that of a sample, so a histogram's has its suffix.
    fn find(name: &str) -> Option<Self> {
        let mut section = "";
        for line in REFERENCE.lines() {
            section = line.strip_prefix("## ").unwrap_or(section);
            let cells: Vec<_> = line.split('|').map(str::trim).collect();
            let ["", family, kind, labels, _, ""] = cells[..] else {
                continue;
            };
            let family = family
                .trim_matches('`')
                .trim_start_matches("kube_lifecycle_");
            let suffixes = match kind {
                "histogram" => &["_bucket", "_sum", "_count"][..],
                _ => &[""],
            };
            if let Some(suffix) = name.strip_prefix(family)
                && suffixes.contains(&suffix)
            {
                return Some(Self {
                    section,
                    kind,
                    labels,
                    is_bucket: suffix == "_bucket",
                });
            }
        }
        None
    }

    fn has(&self, label: &str) -> bool {
        let is_of_workloads = matches!(label, "namespace" | "workload_type" | "workload");
        let is_from_a_flag =
            matches!(label, "node" | "pod" | "image") || label.starts_with("label_");
        self.labels.contains(&format!("`{label}`"))
            || (self.is_bucket && label == "le")
            || (self.section == "Workloads" && (is_of_workloads || is_from_a_flag))
    }

    fn is_counted(&self) -> bool {
        self.kind != "gauge" && self.section != "The exporter"
    }
}

fn is_content(line: &str) -> bool {
    !line.is_empty() && !line.starts_with('#')
}

/// Splits `name{labels} rest`.
fn series(line: &str) -> (String, BTreeMap<String, String>, &str) {
    let (name, mut rest) = line.split_at(line.find(['{', ' ']).unwrap_or(line.len()));
    let mut labels = BTreeMap::new();
    while rest.starts_with(['{', ',']) && !rest[1..].starts_with('}') {
        let (key, quoted) = rest[1..]
            .split_once("=\"")
            .unwrap_or_else(|| panic!("bad labels in {line:?}"));
        let (mut value, mut chars) = (String::new(), quoted.chars());
        loop {
            match chars
                .next()
                .unwrap_or_else(|| panic!("open quote in {line:?}"))
            {
                '"' => break,
                '\\' => value.extend(
                    chars
                        .next()
                        .map(|next| if next == 'n' { '\n' } else { next }),
                ),
                other => value.push(other),
            }
        }
        labels.insert(key.to_owned(), value);
        rest = chars.as_str();
    }
    (
        name.trim_start_matches("kube_lifecycle_").to_owned(),
        labels,
        rest.trim_start_matches(['{', '}']),
    )
}
