use super::Reader;
use crate::lifecycle::Tracker;
use crate::source::mutation::mutate;

/// A case as a stream of JSON, a JSON list, and a YAML list.
fn samples() -> [String; 3] {
    let stream = include_str!("../../../tests/data/cases/event-counts.jsonl");
    let items: Vec<_> = stream
        .lines()
        .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()["object"].take())
        .collect();
    let list = serde_json::json!({"apiVersion": "v1", "items": items, "kind": "List"});
    [
        stream.to_owned(),
        format!("{list:#}"),
        serde_saphyr::to_string(&list).unwrap(),
    ]
}

/// Gives the number of observations.
fn replay(file: &[u8]) -> anyhow::Result<usize> {
    let mut reader = Reader::default();
    reader.read("sample", file)?;
    let mut tracker = Tracker::new(Default::default());
    let mut count = 0;
    for item in reader.finish()?.0 {
        let (time, observation) = item?;
        tracker.observe(time, observation);
        count += 1;
    }
    tracker.finish();
    Ok(count)
}

#[test]
fn a_mutated_file_is_read_or_refused_by_name_and_never_panics() {
    let mut random = fastrand::Rng::with_seed(1);
    for sample in samples() {
        assert!(replay(sample.as_bytes()).unwrap() > 1, "{sample}");
        let refusals: Vec<_> = (0..200)
            .filter_map(|_| replay(&mutate(sample.as_bytes(), &mut random)).err())
            .collect();
        assert!((1..200).contains(&refusals.len()));
        for refusal in refusals {
            assert!(refusal.to_string().contains("sample"), "{refusal}");
        }
    }
}
