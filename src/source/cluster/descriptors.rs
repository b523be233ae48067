//! Makes room for the watches, each of which holds a connection open.

use anyhow::ensure;

/// For the web server's clients, files and everything else that is not a watch.
const RESERVED: u64 = 320;

/// Raises the limit on open files as far as the system allows, and refuses if that is too low.
pub fn make_room(watches: usize) -> anyhow::Result<()> {
    // Where the limit cannot be read, the watches may well fit.
    let Ok(limit) = rlimit::increase_nofile_limit(u64::MAX) else {
        return Ok(());
    };
    let watches = watches as u64;
    // Under a small limit, a few watches still run as they would in any other program.
    let needed = watches + RESERVED.min(limit / 2);
    ensure!(
        needed <= limit,
        "{watches} watches need a limit of {} open files, and it is {limit}. Raise it (ulimit -n), \
         or watch the whole cluster and leave namespaces out with --exclude-namespaces",
        watches + RESERVED
    );
    Ok(())
}
