//! Turns the tables of data/ into C, with the program that CMake's build uses for it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::{Result, compiler, files};

pub const COMPILER: &str = "src/evidence/compiler";

/// Writes the tables and their header, and gives the file to compile.
pub fn generate(folder: &Path) -> Result<PathBuf> {
    let program = folder.join("compile_data");
    // It runs on the machine that builds, whatever the target.
    let host =
        compiler().target(&env::var("HOST")?).opt_level(0).debug(false).try_get_compiler()?;
    run(host.to_command().args(sources()?).arg("-lm").arg("-o").arg(&program))?;

    let tables = folder.join("data.c");
    run(Command::new(program)
        .args([&tables, &folder.join("data_constants.h")])
        .arg("data")
        .args(files("data/records", "tsv")?))?;
    Ok(tables)
}

/// The program's own files, and the source of each header that it comes to include.
fn sources() -> Result<Vec<PathBuf>> {
    let mut reached = files(COMPILER, "c")?;
    let mut next = 0;
    while let Some(path) = reached.get(next) {
        let text = fs::read_to_string(path)?;
        let includes = text.lines().filter_map(|line| line.strip_prefix("#include \""));
        for (name, _) in includes.filter_map(|rest| rest.split_once('"')) {
            let header = Path::new("src").join(name);
            for path in [header.with_extension("c"), header] {
                if path.exists() && !reached.contains(&path) {
                    reached.push(path);
                }
            }
        }
        next += 1;
    }
    reached.retain(|path| path.extension().is_some_and(|extension| extension == "c"));
    Ok(reached)
}

fn run(command: &mut Command) -> Result {
    let program = command.get_program().to_string_lossy().into_owned();
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("`{program}` failed with {status}").into()),
        Err(error) => Err(format!("`{program}` could not be run: {error}").into()),
    }
}
