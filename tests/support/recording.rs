//! Reads recordings, and fills the scripted API server from them.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::{ApiServer, project};

pub fn path_of(recording: &str) -> PathBuf {
    project(&format!("tests/data/recordings/{recording}/watch.jsonl.gz"))
}

pub fn records(path: &Path) -> impl Iterator<Item = Value> + use<> {
    let lines = BufReader::new(GzDecoder::new(File::open(path).unwrap())).lines();
    lines.map(|line| serde_json::from_str(&line.unwrap()).unwrap())
}

/// Makes all of a recording's changes at once.
pub fn play(api: &ApiServer, recording: &str) {
    for mut record in records(&path_of(recording)) {
        match record["type"].as_str().unwrap() {
            "ADDED" | "MODIFIED" => api.put(record["object"].take()),
            "DELETED" => api.delete(record["object"].take()),
            _ => {}
        }
    }
}

/// A cluster in the state that a recording had reached at its last record before `moment`,
/// as if that moment were now.
pub fn cluster_at(recording: &str, moment: &str) -> ApiServer {
    let moment: Timestamp = moment.parse().unwrap();
    let mut objects = BTreeMap::new();
    for mut record in records(&path_of(recording)) {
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
