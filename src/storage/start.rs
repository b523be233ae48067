//! Reads the file that the folder holds, or gets it out of the way.

use std::io::ErrorKind;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

use anyhow::bail;
use tracing::{info, warn};

use super::State;
use super::file::{Error, StateFile};
use super::folder::Folder;
use super::header::{Settings, Unusable};
use super::restored::{ReadError, Restored};
use crate::lifecycle::Time;

/// What the folder held, if it can be used. This fails only where the user has to act: a disk
/// that cannot be written shows at the first save.
pub fn find_state(
    folder: &mut Folder,
    settings: &Settings,
    state: &mut State,
    now: Time,
) -> anyhow::Result<Option<(StateFile, Restored)>> {
    let path = &folder.path().to_owned();
    match folder.claim().map_err(|error| error.kind()) {
        Ok(()) => {}
        Err(ErrorKind::WouldBlock) => return Err(in_use(path)),
        Err(ErrorKind::AlreadyExists | ErrorKind::NotADirectory) => {
            bail!("--storage.path {} is not a folder", path.display())
        }
        Err(_) => return Ok(None),
    }
    let file_path = folder.state();
    if !file_path.exists() {
        info!("{} holds no state yet", path.display());
        return Ok(None);
    }

    let unusable = match read(&file_path, settings, state, now) {
        Ok(found) => return Ok(Some(found)),
        Err(ReadError::File(Error::InUse)) => return Err(in_use(path)),
        Err(ReadError::File(Error::Io(error))) if is_full_or_read_only(error.kind()) => {
            warn!(
                "cannot open {}: {error}. Starting from a new baseline",
                file_path.display()
            );
            return Ok(None);
        }
        Err(ReadError::File(error)) => Unusable::Damaged(error.to_string()),
        Err(ReadError::Unusable(unusable)) => unusable,
    };
    let reason = <&str>::from(&unusable);
    let aside = folder.plan_to_set_aside(reason, now);
    warn!(
        "cannot use {}: {unusable}. Setting it aside as {}, and starting from a new baseline",
        file_path.display(),
        aside.display()
    );
    state.storage_health().set_aside = Some((reason, now));
    Ok(None)
}

fn in_use(path: &Path) -> anyhow::Error {
    anyhow::anyhow!(
        "another process keeps its state in {}. Give each replica a --storage.path of its own",
        path.display()
    )
}

fn is_full_or_read_only(kind: ErrorKind) -> bool {
    matches!(
        kind,
        ErrorKind::StorageFull
            | ErrorKind::QuotaExceeded
            | ErrorKind::FileTooLarge
            | ErrorKind::ReadOnlyFilesystem
    )
}

/// Elsewhere a panic ends the process. Here, a file that caused one would end every later process
/// too, so it counts as damage.
fn read(
    path: &Path,
    settings: &Settings,
    empty: &State,
    now: Time,
) -> Result<(StateFile, Restored), ReadError> {
    let read = || {
        let file = StateFile::open(path)?;
        let restored = Restored::read(&file, empty, settings, now)?;
        Ok((file, restored))
    };
    let exit_on_panic = panic::take_hook();
    let result = panic::catch_unwind(AssertUnwindSafe(read));
    panic::set_hook(exit_on_panic);
    result.unwrap_or_else(|_| Err(Unusable::Damaged("reading it panicked".into()).into()))
}
