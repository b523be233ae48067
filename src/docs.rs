//! Keeps the generated parts of `docs/` true to the code. `UPDATE=1 cargo test` rewrites them.

use clap::{Arg, Command, CommandFactory};

const MARK: &str = "<!-- What follows is generated: UPDATE=1 cargo test -->\n\n";

fn assert_current(page: &str, generated: &str) {
    let path = format!("{}/docs/{page}", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(&path).unwrap();
    let (written, _) = text.split_once(MARK.trim_end()).unwrap();
    let current = format!("{written}{MARK}{generated}");
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(path, current).unwrap();
    } else {
        assert!(
            text == current,
            "docs/{page} is stale: run UPDATE=1 cargo test"
        );
    }
}

fn row(flag: &Arg) -> String {
    let (value_names, possible_values) = if flag.get_action().takes_values() {
        (flag.get_value_names(), flag.get_possible_values())
    } else {
        (None, Vec::new())
    };
    let value = value_names.map(|names| names[0].to_string());
    let names = [
        flag.get_short().map(|short| format!("-{short},")),
        flag.get_long().map(|long| format!("--{long}")),
        value,
    ];
    let quoted = |text: &str| format!("`{text}`");
    let defaults: Vec<_> = flag
        .get_default_values()
        .iter()
        .map(|value| quoted(&value.to_string_lossy()))
        .collect();
    let choices: Vec<_> = possible_values
        .iter()
        .map(|value| quoted(value.get_name()))
        .collect();
    format!(
        "| `{}` | {} | {}{} |\n",
        names.into_iter().flatten().collect::<Vec<_>>().join(" "),
        defaults.join(", "),
        flag.get_help()
            .unwrap()
            .to_string()
            .replace("_other", "`_other`"),
        if choices.is_empty() {
            String::new()
        } else {
            format!(". Values: {}", choices.join(", "))
        },
    )
}

/// Flags that the server has too, with the same meaning, are only named.
fn section(command: &Command, server: Option<&Command>) -> String {
    let is_shared = |flag: &&Arg| {
        server.is_some_and(|server| server.get_arguments().any(|other| row(other) == row(flag)))
    };
    let (shared, own): (Vec<_>, Vec<_>) = command.get_arguments().partition(is_shared);
    let title = server.map_or("The server (no command)".into(), |_| {
        format!("`{}`", command.get_name())
    });
    let rows: String = own.into_iter().map(row).collect();
    let shared: Vec<_> = shared
        .iter()
        .filter_map(|flag| Some(format!("`--{}`", flag.get_long()?)))
        .collect();
    let also = if shared.is_empty() {
        String::new()
    } else {
        format!("\nAs for the server: {}.\n", shared.join(", "))
    };
    format!(
        "## {title}\n\n{}.\n\n| Flag | Default | Meaning |\n|---|---|---|\n{rows}{also}",
        command.get_about().unwrap()
    )
}

#[test]
fn the_flag_reference_is_current() {
    let server = crate::cli::Cli::command();
    let commands = server
        .get_subcommands()
        .map(|command| section(command, Some(&server)));
    assert_current(
        "flags.md",
        &std::iter::once(section(&server, None))
            .chain(commands)
            .collect::<Vec<_>>()
            .join("\n"),
    );
}

#[test]
fn the_metric_reference_is_current() {
    assert_current("metrics.md", &crate::metrics::reference());
}
