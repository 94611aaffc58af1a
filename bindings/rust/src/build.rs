//! Checks programs from a build script, so that `cargo build` fails on one that the ANE refuses.
//!
//! ```no_run
//! // In `main` of build.rs, with milgate among the build dependencies:
//! milgate::build::check("kernels");
//! ```

use std::fmt::Display;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::diagnostic::Severity;
use crate::error::{Error, ErrorKind, Result};
use crate::options::Options;

const EXTENSIONS: [&str; 4] = ["mil", "mlmodel", "mlmodelc", "mlpackage"];

/// Checks a program, or each one under a folder. Errors fail the build when the script ends,
/// warnings are shown, and the script runs again when a program or its weights change.
pub fn check(path: impl AsRef<Path>) {
    check_with(path, &Options::new());
}

/// As [`check`], with options.
pub fn check_with(path: impl AsRef<Path>, options: &Options) {
    let path = path.as_ref();
    options.evidence_files().chain([path]).for_each(watch);
    match programs(path) {
        Ok(programs) => {
            let failures = programs.iter().filter_map(|program| check_one(program, options).err());
            failures.for_each(|error| tell("error", error));
        }
        Err(error) => tell("error", error),
    }
}

fn check_one(path: &Path, options: &Options) -> Result<()> {
    let report = crate::report::check_with(path, options)?;
    report.program().weight_files().iter().for_each(|file| watch(file));
    for found in report.diagnostics() {
        match found.severity {
            Severity::Error => tell("error", format_args!("{found:#}")),
            Severity::Warning => tell("warning", format_args!("{found:#}")),
            Severity::Note => {}
        }
    }
    report.into_result().map(drop)
}

fn programs(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let unreadable = |message| Error::new(ErrorKind::Unreadable, message);
    let mut programs = Vec::new();
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    let mut walk = walk.filter_entry(|entry| entry.depth() == 0 || !is_skipped(entry.path()));
    while let Some(entry) = walk.next() {
        let entry = match entry {
            Ok(entry) => entry,
            // An editor's lock file is a hidden link to nothing.
            Err(error) if error.depth() > 0 && error.path().is_some_and(is_skipped) => continue,
            Err(error) => return Err(unreadable(error.to_string())),
        };
        let extension = entry.path().extension().unwrap_or_default();
        if EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)) {
            if entry.file_type().is_dir() {
                walk.skip_current_dir();
            }
            programs.push(entry.into_path());
        }
    }
    if programs.is_empty() {
        return Err(unreadable(format!("`{}` holds no program", path.display())));
    }
    Ok(programs)
}

/// Hidden names, and the folder that unzipping a Mac's archive leaves.
fn is_skipped(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX"
}

fn watch(path: &Path) {
    tell("rerun-if-changed", path.display());
}

/// Cargo reads an instruction from each line.
fn tell(instruction: &str, text: impl Display) {
    for line in text.to_string().lines() {
        println!("cargo::{instruction}={line}");
    }
}
