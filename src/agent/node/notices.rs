//! The kernel's notices, through inotify. Cgroup v1 gives them only for folders, and v2 for counts too.

use std::collections::HashMap;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::time::Instant;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

use super::hierarchy::Version;

pub enum Notice {
    /// Something in a folder came or went.
    Entry {
        folder: PathBuf,
        name: String,
        has_come: bool,
    },
    /// One of this pod's counts changed.
    Changed(PathBuf),
    /// Some notices were lost.
    Overflow,
}

pub struct Notices {
    inotify: OwnedFd,
    /// By watch descriptor: a folder, or the pod of a file.
    watched: HashMap<i32, PathBuf>,
    has_warned: bool,
}

impl Notices {
    pub fn new() -> io::Result<Self> {
        Ok(Self {
            inotify: inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC)?,
            watched: HashMap::new(),
            has_warned: false,
        })
    }

    pub fn watch_folder(&mut self, folder: &Path) {
        self.watch(folder, WatchFlags::CREATE | WatchFlags::DELETE, folder);
    }

    pub fn watch_counts(&mut self, pod: &Path) {
        let file = pod.join(Version::V2.counts_file());
        self.watch(&file, WatchFlags::MODIFY, pod);
    }

    fn watch(&mut self, path: &Path, flags: WatchFlags, subject: &Path) {
        match inotify::add_watch(&self.inotify, path, flags) {
            Ok(descriptor) => _ = self.watched.insert(descriptor, subject.into()),
            Err(error) if error != Errno::NOENT && !self.has_warned => {
                self.has_warned = true;
                tracing::warn!(
                    "cannot watch {}, so the kills in a short run may be missed: {error}",
                    path.display()
                );
            }
            Err(_) => {}
        }
    }

    /// The kernel keeps the watches of a removed cgroup until it is told not to.
    pub fn forget(&mut self, pod: &Path) {
        for (descriptor, _) in self.watched.extract_if(|_, subject| subject == pod) {
            let _ = inotify::remove_watch(&self.inotify, descriptor);
        }
    }

    /// Returns at the first notice, or with none at `deadline`.
    pub fn wait(&self, deadline: Instant) -> io::Result<Vec<Notice>> {
        let left = deadline.saturating_duration_since(Instant::now());
        let left = Timespec::try_from(left).map_err(io::Error::other)?;
        let source = PollFd::new(&self.inotify, PollFlags::IN);
        match poll(&mut [source], Some(&left)) {
            Ok(0) | Err(Errno::INTR) => Ok(Vec::new()),
            Ok(_) => self.read(),
            Err(error) => Err(error.into()),
        }
    }

    fn read(&self) -> io::Result<Vec<Notice>> {
        let mut notices = Vec::new();
        let mut buffer = [MaybeUninit::uninit(); 4096];
        let mut reader = inotify::Reader::new(&self.inotify, &mut buffer);
        loop {
            let event = match reader.next() {
                Err(Errno::AGAIN) => return Ok(notices),
                event => event?,
            };
            let subject = self.watched.get(&event.wd()).cloned();
            if event.events().contains(ReadFlags::QUEUE_OVERFLOW) {
                notices.push(Notice::Overflow);
            } else if event.events().contains(ReadFlags::MODIFY) {
                notices.extend(subject.map(Notice::Changed));
            } else if let Some((folder, name)) = subject.zip(event.file_name()) {
                let name = name.to_string_lossy().into_owned();
                let has_come = event.events().contains(ReadFlags::CREATE);
                notices.push(Notice::Entry {
                    folder,
                    name,
                    has_come,
                });
            }
        }
    }
}
