//! The open connections, and which one to close when there are too many.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::task::JoinHandle;

/// Past this an old one is closed. Refusing the newest would fail the kubelet's probes.
const MOST_CONNECTIONS: usize = 256;

/// Where a connection comes from, and whether it has been of use.
pub struct Origin {
    pub address: IpAddr,
    was_admitted: AtomicBool,
}

impl Origin {
    pub fn new(address: IpAddr) -> Self {
        Self {
            address,
            was_admitted: AtomicBool::new(false),
        }
    }

    /// One of its requests has passed the gate.
    pub fn note_admission(&self) {
        self.was_admitted.store(true, Ordering::Relaxed);
    }

    fn crowd(&self) -> (IpAddr, bool) {
        (self.address, self.was_admitted.load(Ordering::Relaxed))
    }
}

#[derive(Default)]
pub struct Connections {
    /// The oldest first.
    open: Vec<(Arc<Origin>, JoinHandle<()>)>,
}

impl Connections {
    pub fn add(&mut self, origin: Arc<Origin>, task: JoinHandle<()>) {
        self.open.retain(|(_, task)| !task.is_finished());
        if self.open.len() >= MOST_CONNECTIONS {
            self.close_one();
        }
        self.open.push((origin, task));
    }

    /// Closes the oldest of the largest crowd. A crowd has one address, and either all or none of
    /// it was admitted, so a flood pushes out its own connections and not a scrape.
    pub fn close_one(&mut self) {
        let crowds: Vec<_> = self.open.iter().map(|(origin, _)| origin.crowd()).collect();
        let mut sizes = HashMap::new();
        for crowd in &crowds {
            *sizes.entry(crowd).or_insert(0) += 1;
        }
        let largest = sizes.values().max();
        if let Some(index) = crowds.iter().position(|crowd| sizes.get(crowd) == largest) {
            let (_, task) = self.open.remove(index);
            task.abort();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn connect(connections: &mut Connections, host: u8) -> Arc<Origin> {
        let origin = Arc::new(Origin::new([127, 0, 0, host].into()));
        connections.add(origin.clone(), tokio::spawn(std::future::pending()));
        origin
    }

    #[tokio::test]
    async fn a_flood_closes_only_its_own_connections() {
        let mut connections = Connections::default();
        let from_elsewhere = connect(&mut connections, 1);
        let admitted = connect(&mut connections, 2);
        admitted.note_admission();
        let first_of_flood = connect(&mut connections, 2);
        for _ in 0..1000 {
            connect(&mut connections, 2);
        }

        let is_open = |origin| Arc::strong_count(origin) > 1;
        assert!(is_open(&from_elsewhere) && is_open(&admitted));
        assert!(!is_open(&first_of_flood));
        assert_eq!(connections.open.len(), MOST_CONNECTIONS);
    }
}
