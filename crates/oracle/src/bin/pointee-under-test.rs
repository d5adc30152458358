//! The `pointee` command once more, since Cargo builds a package's tests with its own binaries only.

fn main() -> std::process::ExitCode {
    pointee_cli::run(std::env::args_os()).into()
}
