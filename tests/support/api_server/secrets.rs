//! Secrets, which can be read and merge-patched as on a real server.

use base64::prelude::*;
use serde_json::{Value, json};

use super::{ApiServer, State};

/// The most bytes that the data of one may take.
const LARGEST: usize = 1 << 20;

impl ApiServer {
    /// Makes one with no data, or empties it.
    pub fn create_secret(&self, name: &str) {
        let metadata = json!({"name": name, "namespace": "shop"});
        let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata});
        self.state().store_secret(name, secret);
    }

    pub fn secret(&self, name: &str) -> Value {
        self.state().secrets[name].clone()
    }

    /// As another client would.
    pub fn patch_secret(&self, name: &str, patch: &Value) {
        self.state().patch_secret(name, patch).unwrap();
    }
}

impl State {
    /// An error is an HTTP status.
    pub(super) fn patch_secret(&mut self, name: &str, patch: &Value) -> Result<Value, u16> {
        let mut secret = self.secrets.get(name).ok_or(404_u16)?.clone();
        let condition = &patch["metadata"]["resourceVersion"];
        if !condition.is_null() && *condition != secret["metadata"]["resourceVersion"] {
            return Err(409);
        }
        merge(&mut secret, patch);
        let values = secret["data"]
            .as_object()
            .into_iter()
            .flat_map(|data| data.values());
        let bytes = values.map(|value| {
            BASE64_STANDARD
                .decode(value.as_str().unwrap())
                .unwrap()
                .len()
        });
        if bytes.sum::<usize>() > LARGEST {
            return Err(422);
        }
        Ok(self.store_secret(name, secret))
    }

    fn store_secret(&mut self, name: &str, mut secret: Value) -> Value {
        self.version += 1;
        secret["metadata"]["resourceVersion"] = self.version.to_string().into();
        self.secrets.insert(name.to_owned(), secret.clone());
        secret
    }
}

pub(super) fn merge(target: &mut Value, patch: &Value) {
    let Value::Object(fields) = patch else {
        *target = patch.clone();
        return;
    };
    for (key, value) in fields {
        merge(&mut target[key], value);
        if value.is_null() {
            target.as_object_mut().unwrap().remove(key);
        }
    }
}
