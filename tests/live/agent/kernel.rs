//! Real OOM kills in real cgroups. They need root, and `tests/cgroup-v2` runs them on a kernel with v2.

use super::{cluster, kills};
use crate::support::node::{HOG, Node, run_in};

#[test]
#[ignore = "needs root"]
fn real_kills_count_once_in_a_container_and_in_a_cgroup_of_its_own() {
    let (api, node) = (cluster(&["web", "crun"]), Node::real());
    let (web, scope) = (node.start("web", 0), node.start("crun", 0));
    let scope = scope.strip_prefix(&node.root).unwrap().display();
    let crun = node.cgroup(&format!("{scope}/container"));
    node.kill(&web, 1);
    let exporter = api.exporter(&[]);
    let agent = node.agent(&api, &[]);
    node.kill(&web, 3);
    node.kill(&crun, 2);
    exporter.reaches(&(kills("web", 3) + &kills("crun", 2)));
    drop(agent);
    node.kill(&web, 2);
    let _agent = node.agent(&api, &[]);
    exporter.reaches(&(kills("web", 5) + &kills("crun", 2)));
    exporter.reaches("container_oom_memory_limit_bytes{workload=\"web\"} 33554432");
}

#[test]
#[ignore = "needs root"]
fn real_kills_count_though_each_cgroup_is_new_and_is_removed_at_once() {
    let (api, node) = (cluster(&["web"]), Node::real());
    node.start("web", 0);
    let exporter = api.exporter(&[]);
    let _agent = node.agent(&api, &[]);
    for run in 1..=20 {
        let cgroup = node.start("web", run);
        node.kill(&cgroup, 1);
        node.remove(&cgroup);
    }
    exporter.reaches(&kills("web", 20));
}

#[test]
#[ignore = "needs root"]
fn a_kill_elsewhere_on_the_node_is_not_put_down_to_a_container_that_ends_just_then() {
    let (api, node) = (cluster(&["web", "job"]), Node::real());
    let (web, job) = (node.start("web", 0), node.start("job", 0));
    let daemon = node.cgroup("system.slice/daemon.service");
    let exporter = api.exporter(&[]);
    let _agent = node.agent(&api, &[]);
    node.kill(&daemon, 1);
    node.remove(&job);
    node.kill(&web, 1);
    exporter.reaches(&(kills("web", 1) + &kills("job", 0)));
}

#[test]
#[ignore = "needs root and cgroup v2"]
fn on_v2_a_group_kill_counts_each_process_once() {
    let (api, node) = (cluster(&["one", "three"]), Node::real());
    let (one, three) = (node.start("one", 0), node.start("three", 0));
    let exporter = api.exporter(&[]);
    let _agent = node.agent(&api, &[]);
    for (cgroup, script) in [
        (&one, format!("exec {HOG}")),
        (&three, format!("sleep 60 & {HOG}; wait")),
    ] {
        std::fs::write(cgroup.join("memory.oom.group"), "1").unwrap();
        run_in(cgroup, &script);
        println!("the kernel's own count is {}", node.kills(cgroup));
        node.remove(cgroup);
    }
    exporter.reaches(&(kills("one", 1) + &kills("three", 3)));
}
