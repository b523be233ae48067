//! Reads a process's use of CPU and memory from `/proc`.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::process::Child;
use std::time::{Duration, Instant};

use procfs::process::Process;

/// How long any one stage may take.
pub const LIMIT: Duration = Duration::from_secs(900);

const INTERVAL: Duration = Duration::from_millis(50);
const QUIET: Duration = Duration::from_secs(3);

pub struct Meter(Process);

impl Meter {
    pub fn new(proc_folder: PathBuf) -> Self {
        Self(Process::new_with_root(proc_folder).unwrap())
    }

    pub fn of(child: &Child) -> Self {
        Self::new(format!("/proc/{}", child.id()).into())
    }

    pub fn is_alive(&self) -> bool {
        self.0.is_alive()
    }

    /// User and system time, of all threads.
    pub fn cpu_seconds(&self) -> f64 {
        let stat = self.0.stat().unwrap();
        (stat.utime + stat.stime) as f64 / procfs::ticks_per_second() as f64
    }

    pub fn resident_mib(&self) -> f64 {
        self.0
            .status()
            .unwrap()
            .vmrss
            .expect("the process has ended") as f64
            / 1024.0
    }

    /// The kernel's high-water mark, which misses no spike.
    pub fn peak_mib(&self) -> f64 {
        self.0
            .status()
            .unwrap()
            .vmhwm
            .expect("the process has ended") as f64
            / 1024.0
    }

    /// Waits until the process has used at most `share` of a core for a few seconds, and gives the moment
    /// at which it last worked harder than that.
    pub fn settle(&self, share: f64) -> Instant {
        let start = Instant::now();
        let mut samples = VecDeque::from([(start, self.cpu_seconds())]);
        while samples[0].0.elapsed() < QUIET {
            assert!(
                start.elapsed() < LIMIT,
                "process {} never came to rest",
                self.0.pid
            );
            std::thread::sleep(INTERVAL);
            let used = self.cpu_seconds();
            samples.push_back((Instant::now(), used));
            while used - samples[0].1 > share * QUIET.as_secs_f64() {
                samples.pop_front();
            }
        }
        samples[0].0
    }
}
