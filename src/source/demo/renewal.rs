//! Turns a recorded object into a new one, as if it had been made today.

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use crate::lifecycle::Time;

pub struct Renewal {
    pub round: u32,
    /// Whole seconds, which keeps the times of the API whole.
    shift_seconds: i64,
    /// When the recording began, in minutes since 1970.
    recorded_minute: i64,
}

impl Renewal {
    /// What was `recorded` then is to happen at `played`.
    pub fn new(round: u32, recorded: Time, played: Time) -> Self {
        Self {
            round,
            shift_seconds: played.seconds_since(recorded).round() as i64,
            recorded_minute: recorded.millis() / 60_000,
        }
    }

    pub fn shifted(&self, time: Time) -> Time {
        time.plus_seconds(self.shift_seconds)
    }

    pub fn apply(&self, object: &mut Value) {
        self.renew("", object);
        // An Event is known by its name.
        if object["kind"] == "Event"
            && let Value::String(name) = &mut object["metadata"]["name"]
        {
            *name = format!("{name}.{}", self.round);
        }
    }

    fn renew(&self, key: &str, value: &mut Value) {
        match value {
            Value::Object(fields) => {
                for (key, field) in fields {
                    self.renew(key, field);
                }
            }
            Value::Array(items) => {
                for item in items {
                    self.renew(key, item);
                }
            }
            Value::String(text) => {
                if let Some(renewed) = self.renewed_text(key, text) {
                    *text = renewed;
                }
            }
            _ => {}
        }
    }

    fn renewed_text(&self, key: &str, text: &str) -> Option<String> {
        match key {
            "uid" => Some(format!("{:08x}{}", self.round, text.get(8..)?)),
            // Versions go on rising from one round to the next.
            "resourceVersion" => Some(format!("{}{text:0>9}", self.round + 1)),
            "name" | "generateName" => Some(self.with_new_schedule(text)),
            _ if text.ends_with('Z') => {
                let time: Timestamp = text.parse().ok()?;
                Some((time + SignedDuration::from_secs(self.shift_seconds)).to_string())
            }
            _ => None,
        }
    }

    /// The names of a CronJob's Jobs and pods hold their schedule, which must fit their creation.
    fn with_new_schedule(&self, name: &str) -> String {
        let shift_part = |part: &str| match part.parse::<i64>() {
            Ok(minute) if minute.abs_diff(self.recorded_minute) < 60 => {
                (minute + self.shift_seconds / 60).to_string()
            }
            _ => part.to_owned(),
        };
        let parts: Vec<_> = name.split('-').map(shift_part).collect();
        parts.join("-")
    }
}
