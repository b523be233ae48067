//! Follows a page of the manual as its reader would, with the commands that its text holds.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use tempfile::TempDir;

use crate::harness::{PATIENCE, exporter_command, output};
use crate::support::{Process, eventually, read};

/// Code in a sentence that begins with one of these is a command.
const PROGRAMS: [&str; 5] = [
    "cargo",
    "docker",
    "helm",
    "kube-lifecycle-exporter",
    "kubectl",
];
/// A sentence may name a command, such as `kubectl rollout status`, in up to so many words.
const WORDS_OF_A_NAME: usize = 3;

/// A reader's terminal. It keeps its variables from one block of commands to the next.
pub struct Shell {
    home: TempDir,
    path: String,
}

impl Shell {
    /// It begins in an empty home, and has the binary and the cluster's tools.
    pub fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        std::fs::write(home.path().join(".variables"), "").unwrap();
        let binary = PathBuf::from(exporter_command().get_program());
        let path = format!(
            "{}:{}/.local/bin:{}",
            binary.parent().unwrap().display(),
            home.path().display(),
            std::env::var("PATH").unwrap()
        );
        Self { home, path }
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    /// Stops at the first command that fails, and fails the test.
    #[track_caller]
    pub fn run(&self, commands: &str) {
        if let Err(error) = self.try_run(commands) {
            panic!("{error}");
        }
    }

    pub fn try_run(&self, commands: &str) -> Result<String, String> {
        output(&mut self.command(&format!("{commands}\ndeclare -px >~/.variables")))
    }

    fn command(&self, commands: &str) -> Command {
        let script = format!("source ~/.variables; set -aeuo pipefail\n{commands}");
        let mut bash = Command::new("bash");
        bash.args(["-c", &script]).current_dir(self.home());
        bash.env("HOME", self.home()).env("PATH", &self.path);
        bash
    }
}

/// An `sh` block, or the command of a `console` block with the output that is shown.
struct Block {
    heading: String,
    commands: String,
    shown: Option<String>,
}

/// Fails the test when dropped, unless every command was run.
pub struct Guide<'a> {
    shell: &'a Shell,
    text: String,
    not_run: Vec<Block>,
}

impl<'a> Guide<'a> {
    /// `changes` are the example's words, each with what the reader writes in its place.
    pub fn open(page: &str, changes: &[(&str, &str)], shell: &'a Shell) -> Self {
        let mut text = read(page);
        for (example, own) in changes {
            assert!(text.contains(example), "{page} lacks {example}");
            text = text.replace(example, own);
        }
        let not_run = blocks_of(&text);
        assert!(!not_run.is_empty(), "{page} has no commands");
        Self {
            shell,
            text,
            not_run,
        }
    }

    /// Runs the commands under a heading, and gives what those of `console` blocks printed.
    #[track_caller]
    pub fn follow(&mut self, heading: &str) -> String {
        let blocks = self.take(heading);
        blocks.iter().map(|block| self.run(block)).collect()
    }

    /// As [`Self::follow`], under every heading.
    pub fn follow_all(mut self) -> String {
        let blocks = std::mem::take(&mut self.not_run);
        blocks.iter().map(|block| self.run(block)).collect()
    }

    /// Starts the only command under a heading, which is one that does not end.
    #[track_caller]
    pub fn start(&mut self, heading: &str) -> Process {
        let blocks = self.take(heading);
        let lines: Vec<_> = blocks.iter().flat_map(|it| it.commands.lines()).collect();
        assert_eq!(lines.len(), 1, "{heading}");
        Process::spawn(&mut self.shell.command(&format!("exec {}", lines[0])))
    }

    /// The page's quotation, as one line.
    pub fn quotation(&self) -> String {
        let lines = self.text.lines().filter_map(|line| line.strip_prefix("> "));
        lines.collect::<Vec<_>>().join(" ")
    }

    /// The next command that is to be run.
    pub fn next_command(&self) -> &str {
        &self.not_run[0].commands
    }

    #[track_caller]
    fn take(&mut self, heading: &str) -> Vec<Block> {
        let count = (self.not_run.iter()).take_while(|block| block.heading == heading);
        let count = count.count();
        assert!(count > 0, "the next commands are not under {heading}");
        self.not_run.drain(..count).collect()
    }

    /// A `console` block only asks, so it is run until the cluster has got as far as it shows.
    fn run(&self, block: &Block) -> String {
        let Some(shown) = &block.shown else {
            self.shell.run(&block.commands);
            return String::new();
        };
        let is_a_failed_gate = block.commands.contains(" gate ") && shown.contains(" failed: ");
        let code = if is_a_failed_gate { 3 } else { 0 };
        eventually(PATIENCE, || {
            let output = self.shell.command(&block.commands).output().unwrap();
            let text = String::from_utf8_lossy(&output.stdout).into_owned();
            assert_eq!(output.status.code(), Some(code), "{output:?}");
            let mut printed = text.lines().map(without_numbers);
            let mut shown = shown.lines().filter(|line| *line != "…");
            match shown.find(|line| !printed.any(|it| it == without_numbers(line))) {
                None => Ok(text.clone()),
                Some(line) => {
                    std::thread::sleep(Duration::from_secs(1));
                    Err(format!("{} lacks {line:?}:\n{text}", block.commands))
                }
            }
        })
    }
}

impl Drop for Guide<'_> {
    fn drop(&mut self) {
        if let Some(block) = self.not_run.first()
            && !std::thread::panicking()
        {
            panic!("no test runs this:\n{}", block.commands);
        }
    }
}

/// Leaves out what differs from run to run: the words that have a digit, and the ending of a plural.
fn without_numbers(line: &str) -> Vec<&str> {
    let words = line.split_whitespace();
    let words = words.filter(|word| !word.contains(|c: char| c.is_ascii_digit()));
    words.map(|word| word.trim_end_matches('s')).collect()
}

fn blocks_of(text: &str) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut heading = "";
    let mut parts = text.split("```");
    while let Some(prose) = parts.next() {
        assert_has_no_command(prose);
        let mut headings = prose.lines().filter(|line| line.starts_with('#'));
        heading = headings.next_back().unwrap_or(heading);
        let Some((language, code)) = parts.next().and_then(|it| it.split_once('\n')) else {
            continue;
        };
        let (commands, shown) = match language {
            "sh" => (code, None),
            "console" => {
                let (command, shown) = code.split_once('\n').unwrap();
                (command.strip_prefix("$ ").unwrap(), Some(shown.to_owned()))
            }
            "yaml" => continue,
            other => panic!("no test runs a block of {other:?}"),
        };
        blocks.push(Block {
            heading: heading.trim_start_matches(['#', ' ']).to_owned(),
            commands: commands.to_owned(),
            shown,
        });
    }
    blocks
}

fn assert_has_no_command(prose: &str) {
    let is_code = |line: &&str| line.starts_with("    ") || line.starts_with("~~~");
    assert_eq!(prose.lines().find(is_code), None, "put it in an sh block");
    for code in prose.split('`').skip(1).step_by(2) {
        let words: Vec<_> = code.split_whitespace().collect();
        let is_a_name = words.len() <= WORDS_OF_A_NAME && !code.contains(['/', '=']);
        let is_a_command = words.first().is_some_and(|word| PROGRAMS.contains(word));
        assert!(is_a_name || !is_a_command, "put `{code}` in an sh block");
    }
}

#[test]
fn a_command_that_would_not_be_run_fails_the_test() {
    let follow_the_first = |addition: &str| {
        let text = format!("## First\n```sh\ntrue\n```\n{addition}");
        let (shell, not_run) = (&Shell::new(), blocks_of(&text));
        let mut guide = Guide {
            shell,
            text,
            not_run,
        };
        guide.follow("First");
    };
    follow_the_first("It outlives `helm uninstall`.");
    for addition in [
        "```sh\nfalse\ntrue\n```",
        "```bash\ntrue\n```",
        "## Second\n```sh\ntrue\n```",
        "Then `kubectl delete pod oom` cleans up.",
        "\n    helm list\n",
    ] {
        let outcome = std::panic::catch_unwind(|| follow_the_first(addition));
        assert!(outcome.is_err(), "{addition}");
    }
}
