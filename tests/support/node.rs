//! A node as the agent sees it: cgroups, and the kubelet's links to the containers' logs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use tempfile::TempDir;
use walkdir::WalkDir;

use super::{ApiServer, Process, eventually};

pub const LIMIT: u64 = 32 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cgroups {
    V1,
    V2,
}

pub struct Node {
    pub version: Cgroups,
    /// The memory controller's root.
    pub root: PathBuf,
    /// The kernel's own, and not files that stand for them.
    real: Option<TempDir>,
    folder: TempDir,
}

/// A container's ID, which is different for each run of each pod.
pub fn id(pod: &str, run: u32) -> String {
    format!("{:0<60}{run:04}", hex::encode(pod))
}

impl Node {
    /// Its cgroups are plain files.
    pub fn of_files(version: Cgroups) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().join(match version {
            Cgroups::V1 => "cgroup/memory",
            Cgroups::V2 => "cgroup",
        });
        let node = Self {
            version,
            root,
            real: None,
            folder,
        };
        fs::create_dir_all(&node.root).unwrap();
        fs::create_dir(node.logs()).unwrap();
        fs::write(node.root.join("cgroup.controllers"), "cpu memory pids\n").unwrap();
        node.set_kills(&node.root, 0);
        node.count_on_node(0);
        node
    }

    /// Its cgroups are real, of whichever version this machine has. It needs root.
    pub fn real() -> Self {
        let own = fs::read_to_string("/proc/self/cgroup").unwrap();
        let own_v1 = own.lines().find_map(|line| line.split_once(":memory:"));
        let (version, parent) = match own_v1 {
            Some((_, path)) => (Cgroups::V1, format!("/sys/fs/cgroup/memory{path}")),
            None => (Cgroups::V2, "/sys/fs/cgroup".into()),
        };
        let real = tempfile::tempdir_in(parent).expect("only root can make cgroups");
        let folder = tempfile::tempdir().unwrap();
        let mut mount = folder.path().join("cgroup");
        if version == Cgroups::V1 {
            fs::create_dir(&mount).unwrap();
            mount.push("memory");
        }
        std::os::unix::fs::symlink(real.path(), mount).unwrap();
        fs::create_dir(folder.path().join("containers")).unwrap();
        Self {
            version,
            root: real.path().into(),
            real: Some(real),
            folder,
        }
    }

    pub fn logs(&self) -> PathBuf {
        self.folder.path().join("containers")
    }

    pub fn ready_file(&self) -> PathBuf {
        self.folder.path().join("ready")
    }

    pub fn command(&self, api: &ApiServer) -> Command {
        let mut command = api.command(&["agent", "--node=node-1"]);
        command.arg("--ready-file").arg(self.ready_file());
        command.arg("--path.container-logs").arg(self.logs());
        let cgroups = self.folder.path().join("cgroup");
        command.arg("--path.cgroups").arg(cgroups);
        if self.real.is_none() {
            command.arg("--path.procfs").arg(self.folder.path());
        }
        command
    }

    /// Starts an agent, and waits until it is ready.
    pub fn agent(&self, api: &ApiServer, arguments: &[&str]) -> Process {
        let agent = Process::spawn(self.command(api).args(arguments));
        agent.stderr.wait_for("reporting the OOM kills");
        agent
    }

    /// Starts a run of the container `app` of a pod in `shop`, as containerd does under systemd.
    pub fn start(&self, pod: &str, run: u32) -> PathBuf {
        let slice = format!("kubepods-pod{}.slice", pod.replace('-', "_"));
        let id = id(pod, run);
        let cgroup = self.cgroup(&format!("kubepods.slice/{slice}/cri-containerd-{id}.scope"));
        self.name("shop", pod, run);
        cgroup
    }

    /// Makes a cgroup with the limit [`LIMIT`], and its parents.
    pub fn cgroup(&self, path: &str) -> PathBuf {
        let mut cgroup = self.root.clone();
        for name in path.split('/') {
            if self.real.is_some() && self.version == Cgroups::V2 {
                fs::write(cgroup.join("cgroup.subtree_control"), "+memory").unwrap();
            }
            cgroup.push(name);
            if fs::create_dir(&cgroup).is_ok() && self.real.is_none() {
                self.set_kills(&cgroup, 0);
            }
        }
        let file = match self.version {
            Cgroups::V1 => "memory.limit_in_bytes",
            Cgroups::V2 => "memory.max",
        };
        fs::write(cgroup.join(file), format!("{LIMIT}\n")).unwrap();
        cgroup
    }

    pub fn name(&self, namespace: &str, pod: &str, run: u32) {
        let link = format!("{pod}_{namespace}_app-{}.log", id(pod, run));
        let log = format!("/var/log/pods/{namespace}_{pod}_uid-{pod}/app/{run}.log");
        std::os::unix::fs::symlink(log, self.logs().join(link)).unwrap();
    }

    /// Has this many processes OOM-killed, one after the other.
    pub fn kill(&self, cgroup: &Path, processes: u32) {
        if self.real.is_some() {
            for _ in 0..processes {
                run_in(cgroup, &format!("exec {HOG}"));
            }
            return;
        }
        self.set_kills(cgroup, self.kills(cgroup) + processes);
        if self.version == Cgroups::V2 {
            let parents = cgroup.ancestors().skip(1);
            for parent in parents.take_while(|parent| *parent != self.root) {
                self.set_kills(parent, self.kills(parent) + processes);
            }
        }
        self.count_on_node(processes);
    }

    /// Raises only the count of the whole node.
    pub fn count_on_node(&self, processes: u32) {
        let (vmstat, next) = (
            self.folder.path().join("vmstat"),
            self.folder.path().join("next"),
        );
        let text = fs::read_to_string(&vmstat).unwrap_or("oom_kill 0".into());
        let before: u32 = text.rsplit(' ').next().unwrap().parse().unwrap();
        fs::write(&next, format!("pgfault 7\noom_kill {}", before + processes)).unwrap();
        fs::rename(next, vmstat).unwrap();
    }

    pub fn remove(&self, cgroup: &Path) {
        if self.real.is_none() {
            return fs::remove_dir_all(cgroup).unwrap();
        }
        let folders = WalkDir::new(cgroup).contents_first(true).into_iter();
        for folder in folders.flatten().filter(|it| it.file_type().is_dir()) {
            eventually(Duration::from_secs(10), || {
                fs::remove_dir(folder.path()).map_err(|error| error.to_string())
            });
        }
    }

    fn counts_file(&self, cgroup: &Path) -> PathBuf {
        cgroup.join(match self.version {
            Cgroups::V1 => "memory.oom_control",
            Cgroups::V2 => "memory.events",
        })
    }

    /// The cgroup's own word.
    pub fn kills(&self, cgroup: &Path) -> u32 {
        let text = fs::read_to_string(self.counts_file(cgroup)).unwrap();
        let count = text.lines().find_map(|it| it.strip_prefix("oom_kill "));
        count.unwrap().trim().parse().unwrap()
    }

    fn set_kills(&self, cgroup: &Path, kills: u32) {
        let text = match self.version {
            Cgroups::V1 => format!("oom_kill_disable 0\nunder_oom 0\noom_kill {kills}\n"),
            Cgroups::V2 => format!("max 90\noom 70\noom_kill {kills}\noom_group_kill 0\n"),
        };
        // The file is never seen empty, as the kernel's is not.
        let mut options = fs::OpenOptions::new();
        let file = options.create(true).truncate(false).write(true);
        let mut file = file.open(self.counts_file(cgroup)).unwrap();
        std::io::Write::write_all(&mut file, text.as_bytes()).unwrap();
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        if self.real.is_some() {
            self.remove(&self.root);
        }
    }
}

/// A command that takes more memory than [`LIMIT`].
pub const HOG: &str = "dd if=/dev/zero of=/dev/null bs=64M count=1";

/// Runs a script in a real cgroup, until the kernel kills it.
pub fn run_in(cgroup: &Path, script: &str) {
    let script = format!("echo $$ >\"$0/cgroup.procs\"; {script}");
    let status = Command::new("sh")
        .args(["-c", &script])
        .arg(cgroup)
        .status();
    assert_eq!(status.unwrap().code(), None, "it was not killed");
}
