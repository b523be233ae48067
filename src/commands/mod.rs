//! The commands: each wires a source to the tracker, and the tracker to its readers.

mod agent;
mod engine;
mod gate;
mod replay;
mod serve;
mod status;
mod tail;
mod tasks;
mod why;

use std::io::{self, Write};
use std::process::ExitCode;

use crate::cli::{self, Cli, Command};
use crate::logging::Lines;
use crate::source::cluster::pause_after_traffic;

pub fn run(cli: Cli, log: &Lines) -> anyhow::Result<ExitCode> {
    let result = match cli.command {
        None => block_on(serve::cluster(cli.serve, log)),
        Some(Command::Demo(arguments)) => block_on(serve::demo(arguments, log)),
        Some(Command::Status(arguments)) => block_on(status::run(arguments)),
        Some(Command::Why(arguments)) => block_on(why::run(arguments)),
        Some(Command::Gate(arguments)) => return block_on(gate::run(arguments)),
        Some(Command::Tail(arguments)) => block_on(tail::run(arguments)),
        Some(Command::Replay(arguments)) => replay::run(&arguments),
        Some(Command::Agent(arguments)) => block_on(agent::run(arguments)),
        Some(Command::Completions { shell }) => print_completions(shell),
    };
    // Whoever read our output has had enough, as `head` does.
    let is_closed_pipe = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    match result {
        Err(error) if !error.downcast_ref().is_some_and(is_closed_pipe) => Err(error),
        _ => Ok(ExitCode::SUCCESS),
    }
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    // The generator panics at a closed pipe.
    let mut script = Vec::new();
    let mut command = cli::command_line();
    let name = command.get_name().to_owned();
    clap_complete::generate(shell, &mut command, name, &mut script);
    Ok(io::stdout().write_all(&script)?)
}

/// One thread is enough for the largest cluster, and the cheapest.
fn block_on<T>(command: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .on_thread_park(pause_after_traffic)
        .build()?;
    let result = runtime.block_on(command);
    runtime.shutdown_background();
    result
}
