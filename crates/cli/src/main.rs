//! The `arboleda` executable.

fn main() -> std::process::ExitCode {
    arboleda_cli::main(std::env::args_os()).into()
}
