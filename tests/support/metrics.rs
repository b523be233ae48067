//! Reads the text exposition formats and checks sums over series.

use std::collections::BTreeMap;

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
    pub fn select(&self, selector: &str) -> Vec<&Sample> {
        let (name, labels, _) = series(selector);
        let matches = |sample: &&Sample| {
            sample.name == name
                && labels
                    .iter()
                    .all(|(key, value)| sample.labels.get(key) == Some(value))
        };
        self.0.iter().filter(matches).collect()
    }

    pub fn sum(&self, selector: &str) -> f64 {
        self.select(selector)
            .iter()
            .fold(0.0, |sum, sample| sum + sample.value)
    }

    /// Checks lines of `selector sum [~tolerance]`, and lists those that do not hold.
    pub fn check(&self, expected: &str) -> Result<(), String> {
        let mut faults = Vec::new();
        for line in expected
            .lines()
            .map(str::trim)
            .filter(|line| is_content(line))
        {
            let rest = series(line).2;
            let (sum, tolerance) = rest.split_once('~').unwrap_or((rest, "0"));
            let number = |text: &str| text.trim().parse::<f64>().expect("a number");
            let got = self.sum(line);
            if (got - number(sum)).abs() > number(tolerance) {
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
