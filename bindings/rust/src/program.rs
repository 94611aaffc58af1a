use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use milgate_sys as sys;

use crate::error::{Error, ErrorKind, Result};
use crate::ffi::{self, Owned};

/// A parsed program, which may have faults; a check reports them.
///
/// Clones share the program. The library allows one thread at a time on a program, so threads that
/// share one take turns, and so do the devices that were made from it. To work in parallel, load
/// it once for each thread.
#[derive(Clone)]
pub struct Program {
    path: Arc<Path>,
    native: *const sys::mil_program,
    /// Held for every use of the program, or of anything made from it.
    mutex: Arc<Mutex<()>>,
    _owner: Arc<dyn Send + Sync>,
}

// SAFETY: the pointer is used only under the lock, and its owner may be dropped on any thread.
unsafe impl Send for Program {}
// SAFETY: likewise.
unsafe impl Sync for Program {}

/// A program and the weight files that it points into, which are dropped after it.
struct Owner {
    program: Owned<sys::mil_program>,
    weights: Vec<Arc<dyn AsRef<[u8]> + Send + Sync>>,
}

// SAFETY: once it is shared, it is only dropped.
unsafe impl Sync for Owner {}

impl Owner {
    /// # Safety
    /// `program` is null, or a program that nothing else owns.
    unsafe fn new(program: *mut sys::mil_program) -> Result<Self> {
        // SAFETY: the caller's promise.
        let program = unsafe { Owned::new(program, sys::mil_program_free) }?;
        Ok(Owner { program, weights: Vec::new() })
    }

    fn keep_weights(&mut self, name: &str, file: Arc<dyn AsRef<[u8]> + Send + Sync>) -> Result<()> {
        self.weights.push(file.clone());
        let (name, bytes) = (ffi::c_string(name)?, (*file).as_ref());
        // SAFETY: the bytes outlive the program, and are only ever shared.
        let is_set = unsafe {
            sys::mil_program_set_weights(
                self.program.get(),
                name.as_ptr(),
                bytes.as_ptr().cast(),
                bytes.len(),
            )
        };
        is_set.then_some(()).ok_or_else(Error::out_of_memory)
    }

    fn share(self, path: &Path) -> Program {
        Program {
            path: path.into(),
            native: self.program.get(),
            mutex: Arc::default(),
            _owner: Arc::new(self),
        }
    }
}

/// A program that this thread has the use of.
pub(crate) struct Locked<'a> {
    native: *const sys::mil_program,
    _guard: MutexGuard<'a, ()>,
}

impl Locked<'_> {
    pub fn get(&self) -> *const sys::mil_program {
        self.native
    }

    /// The program itself, or each stage of a pipeline.
    pub fn stages(&self) -> impl Iterator<Item = *const sys::mil_program> {
        std::iter::successors(Some(self.native), |&stage| {
            // SAFETY: the first stage owns the others.
            Some(unsafe { sys::mil_program_next_stage(stage) }.cast_const())
                .filter(|next| !next.is_null())
        })
    }
}

impl Program {
    /// Reads a `.mil` file, a `.mlmodelc`, a `.mlpackage` or a `.mlmodel`. If it is missing or
    /// damaged, the calls that are given the program say so.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if path.to_str().is_some_and(is_mil_text) {
            let message = "expected a path, not MIL text; `Program::parse` reads text";
            return Err(Error::bad_request(message));
        }
        // SAFETY: the library copies the path, and the program is ours.
        unsafe { Program::adopt(path, sys::mil_program_load(ffi::c_path(path)?.as_ptr())) }
    }

    /// Parses text. `path` names it in reports, and its weight files are sought beside that path.
    pub fn parse(path: impl AsRef<Path>, text: impl AsRef<[u8]>) -> Result<Self> {
        Program::with_weights(path, text, [] as [(&str, &[u8]); 0])
    }

    /// Parses text whose weight files are in memory. Each is named as in the text, with or without
    /// `@model_path/`, and is the whole file, header included. The bytes are kept and not copied:
    /// give a `Vec<u8>`, an `Arc<[u8]>`, a memory map or the like.
    pub fn with_weights(
        path: impl AsRef<Path>,
        text: impl AsRef<[u8]>,
        weights: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]> + Send + Sync + 'static)>,
    ) -> Result<Self> {
        let (name, text) = (ffi::c_path(path.as_ref())?, text.as_ref());
        // SAFETY: the library copies the path and the text, and the program is ours.
        let mut owner = unsafe {
            Owner::new(sys::mil_program_parse(name.as_ptr(), text.as_ptr().cast(), text.len()))
        }?;
        for (name, file) in weights {
            owner.keep_weights(name.as_ref(), Arc::new(file))?;
        }
        Ok(owner.share(path.as_ref()))
    }

    /// # Safety
    /// `program` is null, or a program that nothing else owns.
    pub(crate) unsafe fn adopt(path: &Path, program: *mut sys::mil_program) -> Result<Self> {
        // SAFETY: the caller's promise.
        Ok(unsafe { Owner::new(program) }?.share(path))
    }

    /// A program that belongs to something made from this one, and so shares its lock.
    ///
    /// # Safety
    /// `native` lives as long as `owner`.
    pub(crate) unsafe fn derive(
        &self,
        native: *const sys::mil_program,
        owner: Arc<dyn Send + Sync>,
    ) -> Self {
        Program { native, _owner: owner, ..self.clone() }
    }

    /// Its name in reports.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The text that positions and edits refer to. For a package it is what `milgate show` prints,
    /// and for a pipeline that of the first stage.
    pub fn text(&self) -> Result<String> {
        let (native, mut length) = (self.lock(), 0);
        // SAFETY: the lock is held, and the program owns the text.
        let text = unsafe {
            ffi::slice(sys::mil_program_source(native.get(), &mut length).cast(), length)
        };
        String::from_utf8(text.to_vec()).map_err(|_| {
            Error::new(ErrorKind::Unreadable, format!("`{}` is not UTF-8", self.path.display()))
        })
    }

    /// A copy of the weight file that the program has in memory under this name. A [`Builder`]'s
    /// is `weights/weight.bin`.
    ///
    /// [`Builder`]: crate::Builder
    pub fn weights(&self, name: &str) -> Option<Vec<u8>> {
        let (native, name, mut size) = (self.lock(), ffi::c_string(name).ok()?, 0);
        // SAFETY: the lock is held, and the bytes live as long as the program.
        unsafe {
            let bytes = sys::mil_program_weights(native.get(), name.as_ptr(), &mut size);
            (!bytes.is_null()).then(|| ffi::slice(bytes.cast(), size).to_vec())
        }
    }

    /// The weight files that it reads from disk.
    pub fn weight_files(&self) -> Vec<PathBuf> {
        let native = self.lock();
        let of_stage = |stage| {
            // SAFETY: the lock is held, and each path is ours.
            (0..).map_while(move |index| unsafe {
                ffi::take_path(sys::mil_program_weight_file(stage, index))
            })
        };
        native.stages().flat_map(of_stage).collect()
    }

    pub(crate) fn lock(&self) -> Locked<'_> {
        // A panic cannot happen in the middle of a call of the library.
        Locked {
            native: self.native,
            _guard: self.mutex.lock().unwrap_or_else(PoisonError::into_inner),
        }
    }

    /// Locks this program and another, and gives `work` both, or null for the other. The locks are
    /// taken in the order of their addresses, so that two threads cannot wait for each other.
    pub(crate) fn lock_with<R>(
        &self,
        other: Option<&Program>,
        work: impl FnOnce(*const sys::mil_program, *const sys::mil_program) -> R,
    ) -> R {
        let mut both: Vec<_> = [self].into_iter().chain(other).collect();
        both.sort_by_key(|program| Arc::as_ptr(&program.mutex));
        both.dedup_by_key(|program| Arc::as_ptr(&program.mutex));
        let _locks: Vec<_> = both.iter().map(|program| program.lock()).collect();
        work(self.native, other.map_or(std::ptr::null(), |other| other.native))
    }
}

/// A `&str` serves as a path, so the types do not catch this mistake.
fn is_mil_text(text: &str) -> bool {
    let rest = text.trim_start().strip_prefix("program");
    rest.is_some_and(|rest| rest.trim_start().starts_with('(') && rest.contains('{'))
}

impl fmt::Debug for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Program").field(&self.path).finish()
    }
}

/// A [`Program`], or the path of one.
pub trait Source {
    /// Gives the program, loading it if need be.
    fn program(self) -> Result<Program>;
}

impl Source for Program {
    fn program(self) -> Result<Program> {
        Ok(self)
    }
}

impl Source for &Program {
    fn program(self) -> Result<Program> {
        Ok(self.clone())
    }
}

impl<P: AsRef<Path>> Source for P {
    fn program(self) -> Result<Program> {
        Program::load(self)
    }
}
