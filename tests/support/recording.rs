//! Fills the scripted API server from a recording, as if that had just been made.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::{ApiServer, project};

/// A cluster in the state that a recording had reached at its last record before `moment`.
pub fn cluster_at(recording: &str, moment: &str) -> ApiServer {
    let path = project("tests/data/recordings").join(recording);
    let file = std::fs::File::open(path.join("watch.jsonl.gz")).unwrap();
    let moment: Timestamp = moment.parse().unwrap();
    let mut objects = BTreeMap::new();
    for line in BufReader::new(flate2::read::GzDecoder::new(file)).lines() {
        let mut record: Value = serde_json::from_str(&line.unwrap()).unwrap();
        let arrived: Timestamp = record["time"].as_str().unwrap().parse().unwrap();
        if arrived > moment {
            break;
        }
        let object = record["object"].take();
        let uid = object["metadata"]["uid"].to_string();
        if record["type"] == "DELETED" {
            objects.remove(&uid);
        } else {
            objects.insert(uid, object);
        }
    }
    let api = ApiServer::start();
    let shift = SignedDuration::from_secs(Timestamp::now().as_second() - moment.as_second());
    for mut object in objects.into_values() {
        shift_times(&mut object, shift);
        api.put(object);
    }
    api
}

fn shift_times(value: &mut Value, shift: SignedDuration) {
    match value {
        Value::Object(fields) => fields
            .values_mut()
            .for_each(|field| shift_times(field, shift)),
        Value::Array(items) => items.iter_mut().for_each(|item| shift_times(item, shift)),
        Value::String(text) if text.ends_with('Z') => {
            if let Ok(time) = text.parse::<Timestamp>() {
                *text = (time + shift).to_string();
            }
        }
        _ => {}
    }
}
