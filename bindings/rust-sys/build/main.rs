//! Builds libmilgate with a C compiler alone. cmake/ describes the same build, with more tools.

mod data;
mod grammar;

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use walkdir::WalkDir;

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// Stand-ins for the headers of the libraries that `src/libraries` replaces.
const LIBRARY_HEADERS: &str = "bindings/rust-sys/include";
const RULE_EXAMPLES: &str = "examples/rules";
/// What only the command uses.
const LEFT_OUT: [&str; 3] = ["src/cli", "src/lsp", "src/model/image.c"];

fn main() -> Result {
    for input in ["data", "grammar", "include", "src", LIBRARY_HEADERS, RULE_EXAMPLES] {
        println!("cargo::rerun-if-changed={input}");
    }
    // Documentation and lints need nothing to link.
    println!("cargo::rerun-if-env-changed=DOCS_RS");
    if env::var_os("DOCS_RS").is_some() {
        return Ok(());
    }
    if env::var_os("CARGO_CFG_UNIX").is_none() {
        return Err("milgate builds for Linux and macOS only".into());
    }

    let generated = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo did not set OUT_DIR")?);
    fs::write(generated.join("rule_examples.def"), embed(RULE_EXAMPLES)?)?;
    let mut sources = files("src", "c")?;
    sources.retain(|source| {
        !source.starts_with(data::COMPILER) && !LEFT_OUT.iter().any(|path| source.starts_with(path))
    });
    sources.extend(grammar::generate(&generated)?);
    sources.push(data::generate(&generated)?);

    compiler()
        .include(LIBRARY_HEADERS)
        .include(&generated)
        .files(sources)
        .try_compile("milgate")?;
    if env::var("CARGO_CFG_TARGET_VENDOR")? == "apple" {
        println!("cargo::rustc-link-lib=iconv");
    }
    Ok(())
}

/// The settings of cmake/compiler.cmake.
fn compiler() -> cc::Build {
    let mut build = cc::Build::new();
    build
        .std("c11")
        .warnings(false)
        .flag("-fvisibility=hidden")
        .includes(["include", "src"])
        .define("NDEBUG", None)
        .define("_XOPEN_SOURCE", "700")
        .define("_DEFAULT_SOURCE", None)
        .define("_DARWIN_C_SOURCE", None)
        .define("_FILE_OFFSET_BITS", "64")
        .define("MILGATE_VERSION", concat!('"', env!("CARGO_PKG_VERSION"), '"'));
    build
}

/// The files with this extension anywhere under a folder, in the byte order of their paths.
fn files(folder: &str, extension: &str) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in WalkDir::new(folder) {
        let path = entry?.into_path();
        if path.extension().is_some_and(|found| found == extension) {
            found.push(path);
        }
    }
    found.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    Ok(found)
}

/// A row of C for each program in a folder, with its name and its text.
fn embed(folder: &str) -> Result<String> {
    let mut rows = String::new();
    for path in files(folder, "mil")? {
        write!(rows, "{{\"{}\", \"", path.strip_prefix(Path::new(folder))?.display())?;
        for byte in fs::read(&path)? {
            write!(rows, "\\x{byte:02x}")?;
        }
        rows += "\"},\n";
    }
    Ok(rows)
}
