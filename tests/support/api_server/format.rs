//! The two formats that the server answers in.

use std::sync::Arc;

use serde_json::Value;

use super::protobuf;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Protobuf,
    Json,
}

/// An object as it is sent.
pub type Encoded = Arc<[u8]>;

impl Format {
    pub const BOTH: [Self; 2] = [Self::Protobuf, Self::Json];

    pub fn content_type(self) -> &'static str {
        match self {
            Self::Protobuf => "application/vnd.kubernetes.protobuf",
            Self::Json => "application/json",
        }
    }

    pub(super) fn encode(self, object: &Value) -> Encoded {
        match self {
            Self::Protobuf => protobuf::encode(object["kind"].as_str().unwrap(), object).into(),
            Self::Json => object.to_string().into_bytes().into(),
        }
    }

    pub(super) fn single(self, object: &Value) -> Vec<u8> {
        match self {
            Self::Protobuf => protobuf::envelope(&self.encode(object)),
            Self::Json => self.encode(object).to_vec(),
        }
    }

    pub(super) fn list(self, metadata: &Value, items: &[Encoded]) -> Vec<u8> {
        match self {
            Self::Protobuf => protobuf::list(metadata, items.iter().map(|item| &item[..])),
            Self::Json => {
                let start = format!(r#"{{"kind":"List","metadata":{metadata},"items":["#);
                [start.as_bytes(), &items.join(&b','), b"]}"].concat()
            }
        }
    }

    pub(super) fn event(self, watch_type: &str, object: &[u8]) -> Vec<u8> {
        match self {
            Self::Protobuf => protobuf::frame(watch_type, object),
            Self::Json => {
                let start = format!(r#"{{"type":"{watch_type}","object":"#);
                [start.as_bytes(), object, b"}\n"].concat()
            }
        }
    }
}
