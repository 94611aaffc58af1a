//! Makes the scanner and the parser from the files of grammar/.
//!
//! re2c and lemon are not on crates.io, so crates build the automata in their place. Only the
//! notation that those two files use is understood, and any other stops the build. tests/rust
//! compares the result with a build by re2c and lemon.

mod lemon;
mod parser;
mod re2c;
mod reader;
mod scanner;
mod tables;

use std::fs;
use std::path::{Path, PathBuf};

use crate::Result;

/// Writes the C into a folder, and gives the files to compile.
pub fn generate(folder: &Path) -> Result<[PathBuf; 2]> {
    let sources = [folder.join("scanner.c"), folder.join("mil.c")];

    let text = fs::read_to_string("grammar/mil.re")?;
    fs::write(&sources[0], scanner::source(&re2c::read(&text)?)?)?;

    let text = fs::read_to_string("grammar/mil.y")?;
    let grammar = lemon::read(&text)?;
    fs::write(&sources[1], parser::source(&grammar)?)?;
    fs::write(folder.join("mil.h"), parser::header(&grammar)?)?;
    Ok(sources)
}
