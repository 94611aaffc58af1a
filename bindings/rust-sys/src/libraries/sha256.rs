//! The functions of `include/sha2.h`.

use sha2::{Digest, Sha256};

#[unsafe(no_mangle)]
extern "C" fn milgate_sha256_new() -> Box<Sha256> {
    Box::default()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn milgate_sha256_update(state: &mut Sha256, start: *const u8, length: usize) {
    state.update(unsafe { super::bytes(start, length) });
}

#[unsafe(no_mangle)]
unsafe extern "C" fn milgate_sha256_finish(state: Box<Sha256>, digest: *mut [u8; 32]) {
    unsafe { digest.write(state.finalize().into()) }
}
