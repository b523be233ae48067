//! Names a container from the link that the kubelet makes to its log. No log is ever opened.
//!
//! The link `POD_NAMESPACE_CONTAINER-ID.log` leads to `…/NAMESPACE_POD_UID/CONTAINER/RESTARTS.log`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::{Deserialize, Serialize};

/// The kubelet cuts a link's name at 255 bytes, and with it the ID.
const SHORTEST_ID: usize = 6;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ContainerName {
    pub namespace: String,
    pub pod: String,
    /// For a static pod this is its hash, as in the kubelet's own Events.
    pub pod_uid: String,
    pub container: String,
}

impl ContainerName {
    /// Whether each part could be a name in Kubernetes, and so is safe in a request's path.
    pub fn is_valid(&self) -> bool {
        let is_name = |name: &String| {
            name.len() <= 253
                && name.starts_with(|first: char| first.is_ascii_alphanumeric())
                && (name.bytes()).all(|byte| byte.is_ascii_alphanumeric() || b"-.".contains(&byte))
        };
        [&self.namespace, &self.pod, &self.pod_uid, &self.container]
            .into_iter()
            .all(is_name)
    }
}

pub struct Links(PathBuf);

impl Links {
    pub fn open(folder: &Path) -> anyhow::Result<Self> {
        let links = Self(folder.into());
        links.any(|_| true)?;
        Ok(links)
    }

    pub fn folder(&self) -> &Path {
        &self.0
    }

    /// Whether a container is named whose ID, or its beginning, is wanted.
    pub fn any(&self, is_wanted: impl Fn(&str) -> bool) -> anyhow::Result<bool> {
        let found = self.find(is_wanted);
        let context = || format!("cannot read the containers' names in {}", self.0.display());
        Ok(found.with_context(context)?.is_some())
    }

    /// With the run's restart count.
    pub fn name_of(&self, id: &str) -> Option<(ContainerName, i32)> {
        self.find(|beginning| id.starts_with(beginning)).ok()?
    }

    fn find(
        &self,
        is_wanted: impl Fn(&str) -> bool,
    ) -> std::io::Result<Option<(ContainerName, i32)>> {
        let mut links = fs::read_dir(&self.0)?.flatten();
        Ok(links.find_map(|link| {
            let name = link.file_name();
            let (_, id) = name.to_str()?.strip_suffix(".log")?.rsplit_once('-')?;
            if id.len() < SHORTEST_ID || !is_wanted(id) {
                return None;
            }
            read_target(&fs::read_link(link.path()).ok()?)
        }))
    }
}

fn read_target(log: &Path) -> Option<(ContainerName, i32)> {
    let mut parts = log.to_str()?.rsplit('/');
    let restarts = parts.next()?.strip_suffix(".log")?.parse().ok()?;
    let container = parts.next()?;
    let mut of_pod = parts.next()?.split('_');
    let name = ContainerName {
        namespace: of_pod.next()?.into(),
        pod: of_pod.next()?.into(),
        pod_uid: of_pod.next()?.into(),
        container: container.into(),
    };
    name.is_valid().then_some((name, restarts))
}
