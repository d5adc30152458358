//! The `pointee` command as a function, so that the Python package can ship it too.

mod commands;
mod console;
mod input;
mod output;
mod rewrite;

use std::ffi::OsString;
use std::num::NonZeroUsize;

use clap::Parser;

use crate::commands::Command;
use crate::console::{Console, Status};

const EXAMPLES: &str = "\
Examples:
  pointee retype app.bc --llvm 14 -o app.ll    typed pointers for LLVM 14
  pointee retype kernel.bc --for nvvm -o k.ll  IR that libnvvm takes
  pointee types app.bc --function main         what each pointer points to

Exit status: 0 done, 1 bad input or a refusal, 2 bad usage, 3 a bug in pointee.";

/// Gives LLVM's opaque pointers their types back
///
/// Reads LLVM IR of any age, as text or bitcode, without LLVM. Recovers what each `ptr` points to, and writes IR
/// that an old LLVM accepts and that behaves the same.
#[derive(Parser)]
#[command(name = "pointee", bin_name = "pointee", version, after_help = EXAMPLES, max_term_width = 100)]
struct Arguments {
    #[command(subcommand)]
    command: Command,

    /// Use this many threads [default: one per core]
    #[arg(short, long, global = true, value_name = "N", help_heading = "Global options")]
    jobs: Option<NonZeroUsize>,

    /// List what was lowered, dropped or left, with counts
    #[arg(short, long, global = true, help_heading = "Global options")]
    verbose: bool,
}

/// Runs the command and returns its exit status. It is meant to be the last thing that its process does.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let status = match Arguments::try_parse_from(arguments) {
        Ok(Arguments { command, jobs, verbose }) => command.run(&Console::new(jobs, verbose)),
        Err(error) => {
            let _ = error.print();
            if error.use_stderr() { Status::BadUsage } else { Status::Done }
        }
    };
    status as u8
}
