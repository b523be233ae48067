//! It finds each runtime's cgroups, and says why where it finds none.

use std::fs;

use super::{REPORT, cluster, kills};
use crate::support::node::{Cgroups, Node, id};
use crate::support::{Process, binary};

/// Each pod's name, and where its container's processes are.
const LAYOUTS: [(&str, &str); 11] = [
    ("containerd", "kubepods/burstable/podUID/ID"),
    ("guaranteed", "kubepods/podUID/ID"),
    ("crio", "kubepods/besteffort/podUID/crio-ID"),
    ("k3d", "docker/0123/kubepods/burstable/podUID/ID"),
    ("nested", "kubepods/podUID/ID/system.slice/app.service"),
    (
        "systemd",
        "kubepods.slice/kubepods-burstable.slice/kubepods-burstable-podUID.slice/cri-containerd-ID.scope",
    ),
    (
        "docker",
        "kubepods.slice/kubepods-podUID.slice/docker-ID.scope",
    ),
    ("runc", "kubepods.slice/kubepods-podUID.slice/crio-ID.scope"),
    (
        "crun",
        "kubepods.slice/kubepods-podUID.slice/crio-ID.scope/container",
    ),
    (
        "kind",
        "kubelet.slice/kubelet-kubepods.slice/kubelet-kubepods-podUID.slice/cri-containerd-ID.scope",
    ),
    (
        "mixed",
        "system.slice/containerd.service/kubepods-burstable-podUID.slice:cri-containerd:ID",
    ),
];

fn every_layout_counts_each_kill_once(version: Cgroups) {
    let api = cluster(&LAYOUTS.map(|(pod, _)| pod));
    let node = Node::of_files(version);
    let place = |pod: &str, path: &str| path.replace("UID", pod).replace("ID", &id(pod, 0));
    let containers = LAYOUTS.map(|(pod, path)| {
        node.name("shop", pod, 0);
        node.cgroup(&place(pod, path))
    });
    let monitor = "kubepods.slice/kubepods-podUID.slice/crio-conmon-ID.scope";
    let no_containers = [
        node.cgroup(&place("runc", monitor)),
        node.cgroup(&format!("kubepods/podguaranteed/{}", id("sandbox", 0))),
        node.cgroup("system.slice/sshd.service"),
    ];
    let exporter = api.exporter(&[]);
    let _agent = node.agent(&api, &[]);
    for cgroup in containers.iter().chain(&no_containers) {
        node.kill(cgroup, 2);
    }
    exporter.reaches(&LAYOUTS.map(|(pod, _)| kills(pod, 2)).concat());
    assert_eq!(api.written_events(REPORT).len(), LAYOUTS.len());
}

#[test]
fn every_layout_of_cgroup_v1_counts_each_kill_once() {
    every_layout_counts_each_kill_once(Cgroups::V1);
}

#[test]
fn every_layout_of_cgroup_v2_counts_each_kill_once() {
    every_layout_counts_each_kill_once(Cgroups::V2);
}

#[test]
fn a_kill_waits_for_a_name_that_comes_late_and_is_cut_short() {
    let pod = "p".repeat(24);
    let (api, node) = (cluster(&[&pod]), Node::of_files(Cgroups::V2));
    node.start("agent", 0);
    let exporter = api.exporter(&[]);
    let _agent = node.agent(&api, &[]);
    let id = id(&pod, 0);
    node.kill(&node.cgroup(&format!("kubepods.slice/podlate/{id}")), 1);
    let link = node.logs().join(format!("long-{}.log", &id[..20]));
    let log = format!("/var/log/pods/shop_{pod}_uid-{pod}/app/0.log");
    std::os::unix::fs::symlink(log, link).unwrap();
    exporter.reaches(&kills(&pod, 1));
}

fn is_ready(node: &Node) -> bool {
    let mut probe = binary();
    probe.args(["agent", "--probe", "--ready-file"]);
    probe
        .arg(node.ready_file())
        .output()
        .unwrap()
        .status
        .success()
}

#[track_caller]
fn gives_up(node: &Node, why: &str) {
    let api = cluster(&[]);
    fs::write(node.ready_file(), "").unwrap();
    let mut agent = Process::spawn(&mut node.command(&api));
    assert_eq!(agent.wait().code(), Some(1));
    agent.stderr.wait_for(why);
    assert!(!is_ready(node));
}

#[test]
fn without_the_memory_controller_or_the_names_it_says_so_and_is_not_ready() {
    let node = Node::of_files(Cgroups::V2);
    let controllers = node.root.join("cgroup.controllers");
    fs::remove_dir(node.logs()).unwrap();
    gives_up(&node, "cannot read the containers' names in");
    fs::write(&controllers, "cpu pids\n").unwrap();
    gives_up(&node, "have no memory controller");
    fs::remove_file(&controllers).unwrap();
    gives_up(&node, "shows neither v1's memory controller nor v2");
}

#[test]
fn with_only_the_cgroups_of_another_node_it_says_so_and_is_not_ready() {
    let node = Node::of_files(Cgroups::V2);
    node.name("shop", "web", 0);
    node.cgroup(&format!("kubepods/podother/{}", id("other", 0)));
    gives_up(&node, "none of the containers that");
}

#[test]
fn on_a_kernel_that_counts_no_kills_it_says_so_and_is_not_ready() {
    let node = Node::of_files(Cgroups::V1);
    let counts = node.start("web", 0).join("memory.oom_control");
    fs::write(counts, "oom_kill_disable 0\nunder_oom 0\n").unwrap();
    gives_up(&node, "there is no oom_kill count");
}

#[test]
fn it_is_ready_only_once_it_may_write_events() {
    let (api, node) = (cluster(&["web"]), Node::of_files(Cgroups::V2));
    let web = node.start("web", 0);
    let exporter = api.exporter(&[]);
    api.refuse("events", 403);
    let agent = Process::spawn(&mut node.command(&api));
    agent.stderr.wait_for("needs create and patch on events");
    assert!(!is_ready(&node));
    node.kill(&web, 1);
    api.allow("events");
    exporter.reaches(&kills("web", 1));
    agent.stderr.wait_for("reporting the OOM kills");
    assert!(is_ready(&node));
}
