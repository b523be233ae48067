//! The node agent's memory and idle CPU beside 250 containers, in real cgroups. It needs root.
//!
//!     cargo bench --bench agent [-- BINARY]

#[path = "../tests/support/mod.rs"]
mod support;

#[expect(dead_code, reason = "each benchmark uses its own part")]
#[path = "cost/meter.rs"]
mod meter;

use std::process::Command;
use std::time::{Duration, Instant};

use meter::Meter;
use support::node::{Node, id};
use support::objects::Pod;
use support::{ApiServer, Process};

/// Each in a pod of its own, with a sandbox. That makes the most cgroups.
const CONTAINERS: usize = 250;
const KILLED: usize = 25;
/// The time from one search of the whole hierarchy to the next.
const IDLE: Duration = Duration::from_secs(120);

fn main() {
    let (api, node) = (ApiServer::start(), Node::real());
    let mut containers = Vec::new();
    for pod in (0..CONTAINERS).map(|number| format!("app-{number}")) {
        api.put(Pod::new(&pod).running(0));
        let container = node.start(&pod, 0);
        let slice = container
            .parent()
            .unwrap()
            .strip_prefix(&node.root)
            .unwrap();
        let sandbox = format!("cri-containerd-{}.scope", id(&pod, 9999));
        node.cgroup(slice.join(sandbox).to_str().unwrap());
        containers.push(container);
    }
    let exporter = api.exporter(&[]);

    let built = node.command(&api);
    let other = std::env::args_os().skip(1).find(|it| it != "--bench");
    let mut command = Command::new(other.as_deref().unwrap_or(built.get_program()));
    command.args(built.get_args()).env_clear();
    let agent = Process::spawn(command.env("KUBECONFIG", api.kubeconfig()));
    agent.stderr.wait_for("reporting the OOM kills");
    let meter = Meter::of(&agent.child);
    for container in &containers[..KILLED] {
        node.kill(container, 2);
    }
    exporter.reaches(&format!("container_process_oom_kills_total {}", KILLED * 2));

    meter.settle(0.01);
    let (began, before) = (Instant::now(), meter.cpu_seconds());
    std::thread::sleep(IDLE);
    let share = (meter.cpu_seconds() - before) / began.elapsed().as_secs_f64();
    println!("| Cgroups | Containers | Peak memory | Of a core, when idle |");
    println!("|---|---:|---:|---:|");
    println!(
        "| {:?} | {CONTAINERS} | {:.1} MiB | {:.3}% |",
        node.version,
        meter.peak_mib(),
        share * 100.0
    );
}
