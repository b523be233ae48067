//! Where the kubelet and the runtimes put their cgroups, and what the kernel's files there say.
//!
//! | Driver | A pod | A container in it |
//! |---|---|---|
//! | cgroupfs | `kubepods/burstable/podUID` | `ID`, `crio-ID` |
//! | systemd | `kubepods.slice/kubepods-burstable.slice/kubepods-burstable-podUID.slice` | `cri-containerd-ID.scope`, `crio-ID.scope`, `docker-ID.scope` |
//!
//! A guaranteed pod has no `burstable` level, and kind and k3d put all of it under a root of their own.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::{DirEntryExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::{fs, ops};

use anyhow::{Context, ensure};
use rustix::io::Errno;

/// What a container's name has if the kubelet uses systemd and containerd does not. Its cgroup is
/// then beside containerd's own, and not in its pod's.
const STRAY: &str = ".slice:cri-containerd:";
const DEEPEST: usize = 12;
/// Cgroup v1 writes "no limit" as a number that is higher than this.
const HIGHEST_LIMIT: u64 = 1 << 62;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Version {
    V1,
    V2,
}

pub struct Hierarchy {
    pub root: PathBuf,
    pub version: Version,
}

impl Hierarchy {
    /// Finds the memory controller. A hybrid system has it in v1.
    pub fn find(mount: &Path) -> anyhow::Result<Self> {
        let v1 = mount.join("memory");
        if v1.join(Version::V1.counts_file()).exists() {
            return Ok(Self {
                root: v1,
                version: Version::V1,
            });
        }
        let place = mount.display();
        let controllers =
            fs::read_to_string(mount.join("cgroup.controllers")).with_context(|| {
                format!(
                    "cannot read the cgroups: {place} shows neither v1's memory controller nor v2"
                )
            })?;
        ensure!(
            controllers.split_whitespace().any(|name| name == "memory"),
            "cannot read the cgroups: those in {place} have no memory controller"
        );
        Ok(Self {
            root: mount.into(),
            version: Version::V2,
        })
    }

    /// The cgroups that hold containers. Each that can hold pods is given to `watch` before it is read.
    pub fn pods(&self, mut watch: impl FnMut(&Path)) -> anyhow::Result<BTreeSet<PathBuf>> {
        let mut pods = BTreeSet::new();
        let mut folders = vec![(self.root.clone(), 0, false)];
        while let Some((folder, depth, is_the_kubelets)) = folders.pop() {
            if is_the_kubelets {
                watch(&folder);
            }
            let names = match children(&folder) {
                Ok(names) => names,
                Err(error) if is_gone(&error) || !(is_the_kubelets || depth == 0) => continue,
                Err(error) => {
                    let context = format!("cannot read the cgroups in {}", folder.display());
                    return Err(error).context(context);
                }
            };
            for name in names {
                if name.contains(STRAY) {
                    pods.insert(folder.clone());
                } else if is_the_kubelets && is_pod(&name) {
                    pods.insert(folder.join(name));
                } else if depth < DEEPEST {
                    let is_the_kubelets = is_the_kubelets || name.contains("kubepods");
                    folders.push((folder.join(name), depth + 1, is_the_kubelets));
                }
            }
        }
        Ok(pods)
    }
}

pub fn is_pod(name: &str) -> bool {
    let last_part = match name.strip_suffix(".slice") {
        Some(slice) => slice.rsplit('-').next().unwrap_or_default(),
        None => name,
    };
    last_part.len() > 3 && last_part.starts_with("pod")
}

/// The ID of a container or a sandbox. CRI-O's monitor has its container's ID, and is not part of it.
pub fn container_id(name: &str) -> Option<&str> {
    let id = name.trim_end_matches(".scope").rsplit(['-', ':']).next()?;
    let is_id = id.len() == 64 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    (is_id && !name.starts_with("crio-conmon-")).then_some(id)
}

/// The cgroups in a cgroup, the oldest first.
pub fn children(folder: &Path) -> io::Result<Vec<String>> {
    // A folder has two links, and one for each folder in it. That is cheaper than to list its files.
    if fs::metadata(folder)?.nlink() == 2 {
        return Ok(Vec::new());
    }
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir()
            && let Ok(name) = entry.file_name().into_string()
        {
            names.push((entry.ino(), name));
        }
    }
    names.sort();
    Ok(names.into_iter().map(|(_, name)| name).collect())
}

/// A cgroup can go at any moment, even between the opening of its file and the reading.
pub fn is_gone(error: &io::Error) -> bool {
    error.kind() == ErrorKind::NotFound || Errno::from_io_error(error) == Some(Errno::NODEV)
}

/// Whether a cgroup of v1 has ever used about this much. A charge that fails is not counted, and
/// can be a huge page.
pub fn has_reached(cgroup: &Path, limit: u64) -> bool {
    let peak = fs::read_to_string(cgroup.join("memory.max_usage_in_bytes")).unwrap_or_default();
    (peak.trim().parse::<u64>()).is_ok_and(|peak| peak >= limit.saturating_sub(2 << 20))
}

/// A cgroup's own counts, with those of the cgroups in it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Counts {
    kills: u32,
    /// How often `memory.oom.group` had all its processes killed.
    group_kills: u32,
}

impl Counts {
    /// In a group kill the kernel counts its first victim twice: alone, and then with the group.
    pub fn processes(self) -> u32 {
        (self.kills.saturating_sub(self.group_kills)).max(self.group_kills)
    }
}

impl ops::Add for Counts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            kills: self.kills.saturating_add(other.kills),
            group_kills: self.group_kills.saturating_add(other.group_kills),
        }
    }
}

impl ops::Sub for Counts {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            kills: self.kills.saturating_sub(other.kills),
            group_kills: self.group_kills.saturating_sub(other.group_kills),
        }
    }
}

impl Version {
    pub fn counts_file(self) -> &'static str {
        match self {
            Self::V1 => "memory.oom_control",
            Self::V2 => "memory.events",
        }
    }

    /// A container can have cgroups in it, such as crun's `container`. Only v2 adds them up itself.
    pub fn counts(self, cgroup: &Path) -> io::Result<Counts> {
        let mut counts = self.read_counts(cgroup)?;
        let mut folders = Vec::from_iter((self == Self::V1).then(|| cgroup.to_owned()));
        while let Some(folder) = folders.pop() {
            for name in children(&folder).unwrap_or_default() {
                let child = folder.join(name);
                counts = counts + self.read_counts(&child).unwrap_or_default();
                folders.push(child);
            }
        }
        Ok(counts)
    }

    fn read_counts(self, cgroup: &Path) -> io::Result<Counts> {
        let mut bytes = [0; 512];
        let length = fs::File::open(cgroup.join(self.counts_file()))?.read(&mut bytes)?;
        let text = String::from_utf8_lossy(&bytes[..length]);
        let value_of = |key| {
            text.lines()
                .find_map(|line| line.strip_prefix(key)?.parse().ok())
        };
        let lacks_count = || io::Error::other("there is no oom_kill count, as before Linux 4.13");
        Ok(Counts {
            kills: value_of("oom_kill ").ok_or_else(lacks_count)?,
            group_kills: value_of("oom_group_kill ").unwrap_or(0),
        })
    }

    /// In bytes, or `None` if it has no limit. crun may set it only on its own cgroup in the container's.
    pub fn memory_limit(self, cgroup: &Path) -> io::Result<Option<u64>> {
        let file = match self {
            Self::V1 => "memory.limit_in_bytes",
            Self::V2 => "memory.max",
        };
        let limit_of = |cgroup: &Path| -> io::Result<Option<u64>> {
            let limit = fs::read_to_string(cgroup.join(file))?.trim().parse().ok();
            Ok(limit.filter(|bytes| *bytes < HIGHEST_LIMIT))
        };
        Ok(limit_of(cgroup)?.or_else(|| limit_of(&cgroup.join("container")).ok()?))
    }
}
