//! Leaves out the containers' logs that `kubectl cluster-info dump` puts between its lists.

use std::io::{self, BufRead, Read};

const START: &[u8] = b"==== START logs for container ";
const END: &[u8] = b"==== END logs for container ";
/// Older releases of kubectl end the dump with this line.
const FAREWELL: &[u8] = b"Cluster info dumped to ";
/// A longer line is taken in parts.
const LONGEST_PART: u64 = 1 << 16;

/// Each line of a log becomes an empty one, so that errors still name the right line.
pub struct WithoutLogs<R> {
    input: R,
    /// A line, or a part of a long one, and how much of it was handed on.
    part: Vec<u8>,
    consumed: usize,
    at_line_start: bool,
    log: Option<Log>,
}

struct Log {
    /// It names the container, so a log that itself holds a dump does not end early.
    end_marker: Vec<u8>,
    /// The last bytes of the current line. If the log lacks a final line break, the marker
    /// follows its last words.
    line_end: Vec<u8>,
}

impl Log {
    fn ends_in(&mut self, part: &[u8]) -> bool {
        self.line_end.extend_from_slice(part);
        let has_ended = self.line_end.trim_ascii_end().ends_with(&self.end_marker);
        let kept = if part.ends_with(b"\n") {
            0
        } else {
            self.end_marker.len()
        };
        self.line_end
            .drain(..self.line_end.len().saturating_sub(kept));
        has_ended
    }
}

impl<R: BufRead> WithoutLogs<R> {
    pub fn new(input: R) -> Self {
        Self {
            input,
            part: Vec::new(),
            consumed: 0,
            at_line_start: true,
            log: None,
        }
    }

    pub fn is_in_log(&self) -> bool {
        self.log.is_some()
    }

    /// Leaves the part empty only at the end of the input.
    fn read_part(&mut self) -> io::Result<()> {
        self.part.clear();
        self.consumed = 0;
        while self.part.is_empty() {
            let mut limited = self.input.by_ref().take(LONGEST_PART);
            if limited.read_until(b'\n', &mut self.part)? == 0 {
                break;
            }
            let is_log = self.follow_log();
            self.at_line_start = self.part.ends_with(b"\n");
            if is_log {
                self.part.retain(|byte| *byte == b'\n');
            }
        }
        Ok(())
    }

    /// Notes where a log starts or ends, and says whether the part is to be left out.
    fn follow_log(&mut self) -> bool {
        if let Some(log) = &mut self.log {
            if log.ends_in(&self.part) {
                self.log = None;
            }
            return true;
        }
        if !self.at_line_start {
            return false;
        }
        if let Some(container) = self.part.strip_prefix(START) {
            self.log = Some(Log {
                end_marker: [END, container.trim_ascii_end()].concat(),
                line_end: Vec::new(),
            });
            return true;
        }
        self.part.starts_with(FAREWELL)
    }
}

impl<R: BufRead> BufRead for WithoutLogs<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.consumed == self.part.len() {
            self.read_part()?;
        }
        Ok(&self.part[self.consumed..])
    }

    fn consume(&mut self, length: usize) {
        self.consumed += length;
    }
}

impl<R: BufRead> Read for WithoutLogs<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}
