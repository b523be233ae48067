//! Runs kubectl, and other programs whose failure fails the test.

use std::io::{Seek, Write};
use std::process::Command;

use serde_json::Value;

pub fn kubectl_command(arguments: &[&str]) -> Command {
    let mut command = Command::new("kubectl");
    command.arg("--kubeconfig").arg(super::kubeconfig());
    command
        .arg("--cache-dir")
        .arg(super::directory().join("kubectl-cache"))
        .args(arguments);
    command
}

/// A command's standard output, or all that it said when it failed.
pub fn output(command: &mut Command) -> Result<String, String> {
    let output = command
        .output()
        .map_err(|error| format!("cannot run {command:?}: {error}"))?;
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    if output.status.success() {
        return Ok(stdout);
    }
    Err(format!(
        "{command:?} ended with {}:\n{stdout}{}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    ))
}

pub fn try_kubectl(arguments: &[&str]) -> Result<String, String> {
    output(&mut kubectl_command(arguments))
}

#[track_caller]
pub fn kubectl(arguments: &[&str]) -> String {
    match try_kubectl(arguments) {
        Ok(stdout) => stdout,
        Err(error) => panic!("{error}"),
    }
}

/// Creates or updates objects, in order. Those that belong in a namespace go into `namespace`.
#[track_caller]
pub fn apply(namespace: &str, objects: &[Value]) {
    let mut input = tempfile::tempfile().unwrap();
    for object in objects {
        writeln!(input, "{object}").unwrap();
    }
    input.rewind().unwrap();
    // The API server validates too, and spares kubectl the download of the schemas.
    let mut command = kubectl_command(&[
        "-n",
        namespace,
        "apply",
        "--server-side",
        "--validate=false",
        "-f-",
    ]);
    if let Err(error) = output(command.stdin(input)) {
        panic!("{error}");
    }
}
