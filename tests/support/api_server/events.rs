//! Events that a client creates and merge-patches, as on a real server.

use serde_json::Value;

use super::secrets::merge;
use super::{ApiServer, Shared};

impl ApiServer {
    /// Those with this reason that clients have written, as they are now.
    pub fn written_events(&self, reason: &str) -> Vec<Value> {
        let events = self.state().written_events.clone().into_values();
        events.filter(|event| event["reason"] == reason).collect()
    }

    /// As an hour without a change would.
    pub fn expire_events(&self, reason: &str) {
        for event in self.written_events(reason) {
            self.delete(event);
        }
        (self.state().written_events).retain(|_, event| event["reason"] != reason);
    }
}

impl Shared {
    /// Patches the Event that is named, or else creates one. An error is an HTTP status.
    pub(super) fn write_event(
        &self,
        namespace: &str,
        name: Option<&str>,
        body: &Value,
    ) -> Result<Value, u16> {
        let own_name = name.or(body["metadata"]["name"].as_str()).ok_or(422_u16)?;
        let key = format!("{namespace}/{own_name}");
        let before = self.state.lock().unwrap().written_events.get(&key).cloned();
        let mut event = match (name, &before) {
            (Some(_), None) => return Err(404),
            (None, Some(_)) => return Err(409),
            _ => before.clone().unwrap_or_default(),
        };
        merge(&mut event, body);
        event["metadata"]["namespace"] = namespace.into();
        if Some(&event) != before.as_ref() {
            (self.state.lock().unwrap().written_events).insert(key, event.clone());
            self.write(event.clone(), false);
        }
        Ok(event)
    }
}
