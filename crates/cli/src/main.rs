//! The `pointee` command.

fn main() -> std::process::ExitCode {
    pointee_cli::run(std::env::args_os()).into()
}
