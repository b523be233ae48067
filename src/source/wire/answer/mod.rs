//! Splits the API server's answer into objects as its bytes arrive, and never holds more than one.

mod json;
mod protobuf;
#[cfg(test)]
mod tests;

use serde::Deserialize;

use super::{Document, Reading};
use crate::lifecycle::{Resource, Text};

/// The most bytes that one object may take. By default, etcd stores none above 1.5 MiB.
const LARGEST_OBJECT: usize = 16 << 20;
/// A buffer that has grown past this is given back once its object is read.
const USUAL_BUFFER: usize = 64 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Protobuf,
    Json,
}

impl Format {
    pub const PROTOBUF: &str = "application/vnd.kubernetes.protobuf";

    pub fn of(content_type: &[u8]) -> Self {
        if content_type.starts_with(Self::PROTOBUF.as_bytes()) {
            Self::Protobuf
        } else {
            Self::Json
        }
    }
}

/// One part of an answer.
#[derive(Debug)]
pub enum Item {
    /// An object of a list, or one that a watch shows as added.
    Added(Versioned),
    Modified(Versioned),
    Deleted(Versioned),
    /// An item of a list of which nothing is known, not even its name.
    Unreadable,
    /// The last part of a list. `next_page` is the server's `continue` token.
    PageEnd {
        version: Text,
        next_page: Option<String>,
    },
    Bookmark(Text),
    /// The bookmark that ends a streaming list.
    ListEnd(Text),
    /// An error inside a watch.
    Error(Status),
}

#[derive(Debug)]
pub struct Versioned {
    pub reading: Reading,
    /// Empty if it could not be read.
    pub version: Text,
}

impl Versioned {
    fn of(document: Document, resource: Resource) -> Self {
        Self {
            version: document.version().into(),
            reading: document.read(resource),
        }
    }
}

impl Item {
    /// For every type of watch event but `ERROR`, whose object is a `Status`.
    fn of_event(
        watch_type: &[u8],
        document: Document,
        resource: Resource,
    ) -> Result<Self, Malformed> {
        let ends_list = document.object.metadata.annotations.ends_list == "true";
        let object = Versioned::of(document, resource);
        match watch_type {
            b"ADDED" => Ok(Self::Added(object)),
            b"MODIFIED" => Ok(Self::Modified(object)),
            b"DELETED" => Ok(Self::Deleted(object)),
            b"BOOKMARK" if object.version.is_empty() => Err(Malformed::Nonsense),
            b"BOOKMARK" if ends_list => Ok(Self::ListEnd(object.version)),
            b"BOOKMARK" => Ok(Self::Bookmark(object.version)),
            _ => Err(Malformed::Nonsense),
        }
    }
}

/// The server's account of an error.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Status {
    pub code: u16,
    pub message: String,
}

impl Status {
    /// From the body of a refusal.
    pub fn decode(body: &[u8], format: Format) -> Option<Self> {
        match format {
            Format::Protobuf => protobuf::status(body),
            Format::Json => serde_json::from_slice(body).ok(),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ListMetadata {
    resource_version: Text,
    #[serde(rename = "continue")]
    next_page: Option<String>,
}

impl ListMetadata {
    fn page_end(self) -> Result<Item, Malformed> {
        if self.resource_version.is_empty() {
            return Err(Malformed::Nonsense);
        }
        Ok(Item::PageEnd {
            version: self.resource_version,
            next_page: self.next_page.filter(|token| !token.is_empty()),
        })
    }
}

/// Why the rest of an answer cannot be read. It never quotes the answer, which may hold secrets.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Malformed {
    #[error("the answer is not what an API server sends")]
    Nonsense,
    #[error("the server sent a frame of more than {} MiB", LARGEST_OBJECT >> 20)]
    TooLarge,
}

/// Reads one answer. Call `feed` with each chunk, of any size, and then `finish`.
///
/// Both add what they find to `items`, also when they go on to fail.
pub trait Decoder: Send {
    fn feed(&mut self, chunk: &[u8], items: &mut Vec<Item>) -> Result<(), Malformed>;

    /// A watch may end inside an object, which the next watch shows again. A list may not.
    fn finish(&mut self, items: &mut Vec<Item>) -> Result<(), Malformed>;
}

pub fn list_decoder(format: Format, resource: Resource) -> Box<dyn Decoder> {
    match format {
        Format::Protobuf => Box::new(protobuf::List::new(resource)),
        Format::Json => Box::new(json::List::new(resource)),
    }
}

pub fn watch_decoder(format: Format, resource: Resource) -> Box<dyn Decoder> {
    match format {
        Format::Protobuf => Box::new(protobuf::Watch::new(resource)),
        Format::Json => Box::new(json::Watch::new(resource)),
    }
}

fn empty(buffer: &mut Vec<u8>) {
    buffer.clear();
    buffer.shrink_to(USUAL_BUFFER);
}
