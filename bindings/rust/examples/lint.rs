//! Checks programs, as `milgate check` does.
//!
//!     cargo run --example lint -- FORMAT PATH…

use std::env;
use std::process::ExitCode;

fn main() -> milgate::Result<ExitCode> {
    let mut arguments = env::args_os().skip(1);
    let format = arguments.next().unwrap_or_default();
    let mut status = 0;
    for path in arguments {
        match milgate::check(path) {
            Ok(report) => {
                print!("{}", report.render(&format.to_string_lossy())?);
                status = status.max(u8::from(!report.is_ok()));
            }
            Err(error) => {
                eprintln!("{error}");
                status = 2;
            }
        }
    }
    Ok(status.into())
}
