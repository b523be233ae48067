//! What the web server asks of the task that counts.

use std::sync::Arc;

use tokio::sync::oneshot;

use super::status::Status;
use crate::metrics::{Scraper, Snapshot};

pub enum Query {
    Metrics(Scraper, oneshot::Sender<Snapshot>),
    Status(oneshot::Sender<Arc<Status>>),
}
