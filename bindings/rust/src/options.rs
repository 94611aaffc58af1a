use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use milgate_sys as sys;

use crate::error::{Error, Result};
use crate::ffi::{self, Owned};

/// How a program is to reach the ANE.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// Straight to the ANE compiler, where one refused op fails it all. The default for text.
    Direct,
    /// Through Core ML, which moves refused ops to the CPU. The default for a package.
    CoreMl,
    /// Not at all: only the language is checked.
    None,
}

/// The flags of `milgate check`. A wrong value is an error of the call that is given it.
///
/// ```
/// let options = milgate::Options::new().target("m1,m4").ignore("perf/").strict(true);
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    flags: Vec<(&'static str, OsString)>,
    targets_host: bool,
}

impl Options {
    /// The defaults.
    pub fn new() -> Self {
        Options::default()
    }

    /// Sets the route, in place of the default for the kind of input.
    pub fn route(self, route: Route) -> Self {
        let name = match route {
            Route::Direct => "direct",
            Route::CoreMl => "coreml",
            Route::None => "none",
        };
        self.with("route", name)
    }

    /// Adds chips or devices that must take the program, by comma: `m1`, `a17pro`, `iphone15pro`.
    pub fn target(self, targets: &str) -> Self {
        self.with("target", targets)
    }

    /// Sets the release, and hence Apple's compiler: `26.1`, `macos15`, `ios18`.
    pub fn os(self, release: &str) -> Self {
        self.with("os", release)
    }

    /// Adds this Mac's chip to the targets, and sets its release. It does nothing without an ANE.
    pub fn target_host(self) -> Self {
        Options { targets_host: true, ..self }
    }

    /// Adds a file of records from `milgate audit`.
    pub fn evidence(self, file: impl AsRef<Path>) -> Self {
        self.with("evidence", file.as_ref())
    }

    /// Silences rules or families, by comma: `ane/state,perf/`.
    pub fn ignore(self, rules: &str) -> Self {
        self.with("ignore", rules)
    }

    /// Fails the check if less of the work is eligible for the ANE.
    pub fn min_ane(self, percent: f64) -> Self {
        self.with("min-ane", percent.to_string())
    }

    /// Fails the check if the work is expected to change device more often.
    pub fn max_crossings(self, count: usize) -> Self {
        self.with("max-crossings", count.to_string())
    }

    /// Leaves the weight files unopened. Such a check gives no [`Pass`](crate::Pass).
    pub fn no_weights(self, no_weights: bool) -> Self {
        self.with("no-weights", no_weights.to_string())
    }

    /// Fails the check on warnings too.
    pub fn strict(self, strict: bool) -> Self {
        self.with("strict", strict.to_string())
    }

    fn with(mut self, name: &'static str, value: impl Into<OsString>) -> Self {
        self.flags.push((name, value.into()));
        self
    }

    pub(crate) fn evidence_files(&self) -> impl Iterator<Item = &Path> {
        self.flags.iter().filter(|(name, _)| *name == "evidence").map(|(_, file)| file.as_ref())
    }

    pub(crate) fn native(&self) -> Result<Owned<sys::mil_options>> {
        // SAFETY: the options are new, and the library copies what it keeps of the strings.
        unsafe {
            let options = Owned::new(sys::mil_options_new(), sys::mil_options_free)?;
            for (name, value) in &self.flags {
                let (c_name, value) = (ffi::c_string(*name)?, ffi::c_string(value.as_bytes())?);
                if !sys::mil_options_set(options.get(), c_name.as_ptr(), value.as_ptr()) {
                    let reason = ffi::string(sys::mil_options_error(options.get()));
                    return Err(Error::bad_request(format!("option `{name}`: {reason}")));
                }
            }
            if self.targets_host {
                sys::mil_ane_target_host(options.get());
            }
            Ok(options)
        }
    }
}
