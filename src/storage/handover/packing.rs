//! Fits as much of the state as it can into a Secret, the most needed first.
//!
//! The entries are those of the file. A small cluster's all fit. Of a large one, what the next
//! process can list again is left out first, and then the series about routine.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::lifecycle::{Archive, TrackedMap, Tracker, fingerprint};
use crate::storage::entries::{Batch, Entry};
use crate::storage::header::Header;
use crate::storage::{Error, State, names};

/// A Secret holds 1 MiB. The rest is for the header and the other keys.
pub const ROOM: usize = 1000 << 10;
/// More pods than this would not fit, or make each write a burden on etcd.
const MOST_CALM_PODS: usize = 2_000;
/// Rows are compressed this many at a time, which is also how many may be left out for lack of one.
const ROWS_IN_A_BATCH: usize = 500;

/// The name of the part that holds [`LeftOut`].
pub const LEFT_OUT: &str = "left_out";

/// What the next process has to list again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeftOut {
    pub pods: bool,
    pub controllers: bool,
}

/// Why one of the tracker's tables is worth its room.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Use {
    /// Alerts would resolve, or change their labels, without it.
    Alerts,
    /// It keeps something from counting twice, or under another name.
    Counting,
    /// It is of use only whole, and lists of Jobs and ReplicaSets give it again.
    Controllers,
    /// It sharpens the answers in rare cases, or the pods give most of it again.
    Rare,
    /// It counts the pods, so it goes only with all of them.
    Pods,
}

impl Use {
    fn of(table: &str) -> Self {
        // The tables that forget their oldest rows come in numbered halves.
        match table.split('.').next().unwrap_or_default() {
            "histories"
            | "nodes"
            | "namespace_labels"
            | "blocked_controllers"
            | "failed_jobs"
            | "failed_pods"
            | "last_failures"
            | "last_disruptions"
            | "streaks_between_pods" => Self::Alerts,
            "owners" | "known_jobs" | "replica_sets" => Self::Controllers,
            "revisions" | "gone_pods" | "departed_pods" | "departed_families" => Self::Rare,
            "families" => Self::Pods,
            _ => Self::Counting,
        }
    }
}

pub struct Packed {
    pub bytes: Vec<u8>,
    /// Of all but the header, whose times always change.
    pub fingerprint: u64,
    /// Whether something was left out that no list gives again.
    pub is_lossy: bool,
}

pub fn pack(state: &mut State, header: &Header, room: usize) -> Result<Packed, Error> {
    let mut packer = Packer {
        bytes: Vec::new(),
        room,
    };
    packer.add_parts(state)?;
    let [failure_series, routine_series] = state.table.series_by_rank();
    let (calm_pods, other_pods): (Vec<_>, Vec<_>) =
        (state.tracker.all_records().into_iter()).partition(|pod| pod.is_calm_at(header.saved));

    let mut is_lossless = packer.add_tables(state.tracker, Use::Alerts)?;
    let has_failures = packer.add_numbered(names::SERIES, 0, failure_series.spelt_out())?;
    let mut has_pods = packer.add_numbered(names::RECORDS, 0, &other_pods)?;
    is_lossless &= packer.add_tables(state.tracker, Use::Counting)?;
    let first = failure_series.count();
    is_lossless &=
        has_failures && packer.add_numbered(names::SERIES, first, routine_series.spelt_out())?;
    let has_controllers =
        packer.whole_or_nothing(|packer| packer.add_tables(state.tracker, Use::Controllers))?;
    packer.add_tables(state.tracker, Use::Rare)?;
    has_pods = has_pods
        && calm_pods.len() <= MOST_CALM_PODS
        && packer.whole_or_nothing(|packer| {
            Ok(
                packer.add_numbered(names::RECORDS, other_pods.len(), &calm_pods)?
                    && packer.add_tables(state.tracker, Use::Pods)?,
            )
        })?;

    let left_out = LeftOut {
        pods: !has_pods,
        controllers: !has_controllers,
    };
    let fingerprint = fingerprint(&packer.bytes);
    let mut batch = Batch::new(packer.bytes);
    add_part(&mut batch, LEFT_OUT, &left_out)?;
    add_part(&mut batch, names::HEADER, header)?;
    Ok(Packed {
        bytes: batch.finish()?,
        fingerprint,
        is_lossy: !is_lossless,
    })
}

/// The methods that add rows say whether all of them fitted.
struct Packer {
    bytes: Vec<u8>,
    room: usize,
}

impl Packer {
    fn add_parts(&mut self, state: &mut State) -> Result<(), Error> {
        let mut parts = Parts(Batch::new(Vec::new()));
        let positions: Vec<_> = state.positions.iter().collect();
        add_part(&mut parts.0, names::POSITIONS, &positions)?;
        let own_totals = state.table.own_totals(state.health);
        add_part(&mut parts.0, names::OWN_COUNTERS, &own_totals)?;
        state.tracker.archive(&mut parts)?;
        self.bytes = parts.0.finish()?;
        Ok(())
    }

    fn add_tables(&mut self, tracker: &mut Tracker, wanted: Use) -> Result<bool, Error> {
        let mut tables = Tables {
            packer: self,
            wanted,
            have_fitted: true,
        };
        tracker.archive(&mut tables)?;
        Ok(tables.have_fitted)
    }

    /// For rows that hold their own key. Numbers compress, and fingerprints do not.
    fn add_numbered(
        &mut self,
        table: &str,
        first: usize,
        rows: impl IntoIterator<Item = impl Serialize>,
    ) -> Result<bool, Error> {
        self.add_rows(table, (first as u64..).zip(rows))
    }

    fn add_rows(
        &mut self,
        table: &str,
        rows: impl Iterator<Item = (u64, impl Serialize)>,
    ) -> Result<bool, Error> {
        let mut rows = rows.peekable();
        while rows.peek().is_some() {
            let mut batch = Batch::new(Vec::new());
            for (id, row) in rows.by_ref().take(ROWS_IN_A_BATCH) {
                batch.add_row(table, id, Some(row))?;
            }
            let batch = batch.finish()?;
            if self.bytes.len() + batch.len() > self.room {
                return Ok(false);
            }
            self.bytes.extend(batch);
        }
        Ok(true)
    }

    fn whole_or_nothing(
        &mut self,
        add: impl FnOnce(&mut Self) -> Result<bool, Error>,
    ) -> Result<bool, Error> {
        let length = self.bytes.len();
        let has_fitted = add(self)?;
        if !has_fitted {
            self.bytes.truncate(length);
        }
        Ok(has_fitted)
    }
}

fn add_part(batch: &mut Batch<Vec<u8>>, name: &str, part: &impl Serialize) -> Result<(), Error> {
    let json = &serde_json::to_string(part)?;
    batch.add(&Entry::Part { name, json })
}

/// Takes the tracker's small parts.
struct Parts(Batch<Vec<u8>>);

impl Archive for Parts {
    type Error = Error;

    fn value<T: Serialize>(&mut self, name: &str, value: &mut T) -> Result<(), Error> {
        add_part(&mut self.0, name, value)
    }

    fn map<V>(&mut self, _: &str, _: &mut TrackedMap<V>) -> Result<(), Error> {
        Ok(())
    }
}

/// Takes the tracker's tables of one use. It leaves their marks of change to the file.
struct Tables<'a> {
    packer: &'a mut Packer,
    wanted: Use,
    have_fitted: bool,
}

impl Archive for Tables<'_> {
    type Error = Error;

    fn value<T>(&mut self, _: &str, _: &mut T) -> Result<(), Error> {
        Ok(())
    }

    fn map<V>(&mut self, name: &str, map: &mut TrackedMap<V>) -> Result<(), Error>
    where
        V: Serialize + DeserializeOwned,
    {
        if Use::of(name) == self.wanted {
            let rows = map.iter().map(|(id, row)| (*id, row));
            self.have_fitted &= self.packer.add_rows(name, rows)?;
        }
        Ok(())
    }
}
