//! The functions of `include/pb_decode.h`.

#[repr(C)]
struct Stream {
    next: *const u8,
    bytes_left: usize,
}

impl Stream {
    /// Moves past whatever `read` takes from the front of the bytes.
    unsafe fn read<T>(&mut self, read: impl FnOnce(&mut &[u8]) -> T) -> T {
        let mut rest = unsafe { super::bytes(self.next, self.bytes_left) };
        let result = read(&mut rest);
        (self.next, self.bytes_left) = (rest.as_ptr(), rest.len());
        result
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn milgate_read_varint(stream: &mut Stream, number: *mut u64) -> bool {
    unsafe {
        stream.read(|rest| leb128::read::unsigned(rest).map(|read| number.write(read)).is_ok())
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn milgate_read_bytes(stream: &mut Stream, bytes: *mut u8, count: usize) -> bool {
    let is_whole = count <= stream.bytes_left;
    if is_whole {
        unsafe {
            stream.read(|rest| {
                bytes.copy_from_nonoverlapping(rest.as_ptr(), count);
                *rest = &rest[count..];
            });
        }
    }
    is_whole
}
