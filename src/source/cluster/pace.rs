//! Lets traffic from the API server gather, since waking for each object costs as much as reading it.
//!
//! An async sleep cannot do this: the runtime would still wake for every packet.

use std::cell::Cell;
use std::time::Duration;

/// It adds up to this much to a time of arrival. The API itself gives whole seconds.
const PAUSE: Duration = Duration::from_millis(20);

thread_local! {
    static HAD_TRAFFIC: Cell<bool> = const { Cell::new(false) };
}

pub(super) fn note_traffic() {
    HAD_TRAFFIC.set(true);
}

/// For the runtime to call when it has nothing left to do.
pub fn pause_after_traffic() {
    if HAD_TRAFFIC.take() {
        std::thread::sleep(PAUSE);
    }
}
