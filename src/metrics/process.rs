//! Reads the `process_*` metrics from `/proc`.

use super::own::Process;

#[cfg(target_os = "linux")]
pub fn read() -> Vec<(Process, f64)> {
    use procfs::process::LimitValue;
    use strum::VariantArray;

    let Ok(process) = procfs::process::Process::myself() else {
        return Vec::new();
    };
    let seconds = |ticks: u64| ticks as f64 / procfs::ticks_per_second() as f64;
    let (stat, boot) = (process.stat().ok(), procfs::boot_time_secs().ok());
    let stat = stat.as_ref();
    let max_fds = process
        .limits()
        .ok()
        .and_then(|limits| match limits.max_open_files.soft_limit {
            LimitValue::Value(limit) => Some(limit as f64),
            LimitValue::Unlimited => None,
        });
    let value = |metric| match metric {
        Process::Cpu => stat.map(|stat| seconds(stat.utime + stat.stime)),
        Process::ResidentMemory => stat.map(|stat| (stat.rss * procfs::page_size()) as f64),
        Process::VirtualMemory => stat.map(|stat| stat.vsize as f64),
        Process::StartTime => stat
            .zip(boot)
            .map(|(stat, boot)| boot as f64 + seconds(stat.starttime)),
        Process::OpenFds => process.fd_count().ok().map(|count| count as f64),
        Process::MaxFds => max_fds,
    };
    Process::VARIANTS
        .iter()
        .filter_map(|metric| Some((*metric, value(*metric)?)))
        .collect()
}

#[cfg(not(target_os = "linux"))]
pub fn read() -> Vec<(Process, f64)> {
    Vec::new()
}
