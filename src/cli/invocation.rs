//! How the program was called: by its own name or as a kubectl plugin, with flags before or after the command.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use super::{Cli, Command};

const PLUGIN_FILE: &str = "kubectl-lifecycle";
const PLUGIN_ABOUT: &str =
    "Says what is wrong with pods, and why. With no command, it shows status.";

/// Each command's examples. Those of no command are the top's.
const EXAMPLES: [(&str, &str); 11] = [
    ("", "status -A"),
    ("status", "deploy/web -n shop"),
    ("status", "-l app=web --since 10m -w"),
    ("why", "deploy/web -n shop"),
    ("why", "node/node-1"),
    ("gate", "deploy/web -n shop --for 2m"),
    ("gate", "job/migrate --timeout 30m -o json"),
    ("tail", "-A --failures"),
    ("tail", "sts/db --since 15m"),
    ("replay", "pods.json events.json"),
    ("completions", "bash > completions.bash"),
];

fn is_plugin() -> bool {
    let path = std::env::args_os().next().map(PathBuf::from);
    path.is_some_and(|path| path.file_stem().is_some_and(|stem| stem == PLUGIN_FILE))
}

/// What a person types to run this program.
pub fn program() -> &'static str {
    if is_plugin() {
        "kubectl lifecycle"
    } else {
        env!("CARGO_PKG_NAME")
    }
}

/// The commands and flags, with examples under the name by which we were called.
pub fn command_line() -> clap::Command {
    let mut top = Cli::command().after_help(examples(""));
    top = top.mut_subcommands(|command| match command.get_name() {
        "demo" | "agent" => command,
        name => {
            let examples = examples(name);
            command.after_help(examples)
        }
    });
    if !is_plugin() {
        return top;
    }
    let top = top.name(PLUGIN_FILE).bin_name(program());
    let top = top.about(PLUGIN_ABOUT).long_about(None);
    top.mut_args(|flag| {
        let is_the_servers = !flag.is_global_set();
        flag.hide(is_the_servers)
    })
}

fn examples(of: &str) -> String {
    let mut text = "Examples:".to_owned();
    let mut shown = Vec::new();
    for (command, arguments) in EXAMPLES {
        let is_first_of_its_command = !shown.contains(&command);
        shown.push(command);
        if command == of || (of.is_empty() && is_first_of_its_command) {
            text += &format!(
                "\n  {} {}",
                program(),
                [command, arguments].join(" ").trim()
            );
        }
    }
    text
}

impl Cli {
    pub fn from_arguments() -> Self {
        let arguments = with_command_first(std::env::args_os().collect(), is_plugin());
        let matches = command_line().get_matches_from(arguments);
        Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }
}

/// As with kubectl, a command's flags may also stand before it.
fn with_command_first(mut arguments: Vec<OsString>, is_plugin: bool) -> Vec<OsString> {
    let is_command = |index: &usize| {
        let mut start = arguments[..=*index].to_vec();
        start[1..].rotate_right(1);
        // A word that a flag before it still needs as its value is no command.
        let are_flags_whole = |words: &[OsString]| {
            let error = Cli::try_parse_from(words).err();
            error.is_none_or(|error| error.kind() == ErrorKind::MissingRequiredArgument)
        };
        start[1].to_str().is_some_and(Command::has_subcommand)
            && (are_flags_whole(&start) || are_flags_whole(&arguments[..*index]))
    };
    let is_about_the_program = |word: &OsString| {
        ["help", "-h", "--help", "-V", "--version"]
            .map(Some)
            .contains(&word.to_str())
    };
    match (1..arguments.len()).find(is_command) {
        Some(index) => arguments[1..=index].rotate_right(1),
        None if is_plugin && !arguments.get(1).is_some_and(is_about_the_program) => {
            arguments.insert(1, "status".into());
        }
        None => {}
    }
    arguments
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<OsString> {
        let words = ["program"].into_iter().chain(line.split_whitespace());
        words.map(OsString::from).collect()
    }

    #[test]
    fn the_command_is_found_among_its_flags_and_a_plugin_never_serves() {
        for (is_plugin, typed, meant) in [
            (false, "-A status", "status -A"),
            (
                false,
                "--namespace shop why web",
                "why --namespace shop web",
            ),
            (false, "-n status tail", "tail -n status"),
            (false, "-n status", "-n status"),
            (true, "", "status"),
            (true, "-n status", "status -n status"),
            (true, "deploy/web -w", "status deploy/web -w"),
            (true, "--help", "--help"),
        ] {
            assert_eq!(with_command_first(words(typed), is_plugin), words(meant));
        }
    }

    #[test]
    fn every_example_parses() {
        for (command, arguments) in EXAMPLES {
            let arguments = arguments.split('>').next().unwrap();
            Cli::try_parse_from(words(&format!("{command} {arguments}"))).unwrap();
        }
    }
}
