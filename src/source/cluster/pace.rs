//! Lets traffic from the API server gather, since waking for each object costs as much as reading it.
//!
//! An async sleep cannot do this: the runtime would still wake for every packet.

use std::cell::Cell;
use std::time::Duration;

/// It adds up to this much to a time of arrival. The API itself gives whole seconds.
pub(super) const AFTER_A_CHANGE: Duration = Duration::from_millis(20);
/// Short enough for the socket's buffer to hold what the server sends meanwhile.
pub(super) const IN_A_LIST: Duration = Duration::from_millis(2);

thread_local! {
    static PAUSE: Cell<Option<Duration>> = const { Cell::new(None) };
}

pub(super) fn pause_when_idle(pause: Duration) {
    PAUSE.set(Some(pause));
}

/// For the runtime to call when it has nothing left to do.
pub fn pause_after_traffic() {
    if let Some(pause) = PAUSE.take() {
        std::thread::sleep(pause);
    }
}
