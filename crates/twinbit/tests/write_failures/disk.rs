//! Stands in for the C library's calls that change files, for both SQLite and Rust's `std`.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI32, AtomicUsize};

use libc::{AT_FDCWD, c_char, c_int, c_void, off64_t, size_t, ssize_t};

static CALLS: AtomicUsize = AtomicUsize::new(0);
static FAILING: [AtomicUsize; 2] = [AtomicUsize::new(0), AtomicUsize::new(0)];
static ERROR: AtomicI32 = AtomicI32::new(0);

/// Runs `action` while the calls numbered `failing` give `error`, and counts its calls.
pub fn with_failures<T>(
    failing: std::ops::Range<usize>,
    error: c_int,
    action: impl FnOnce() -> T,
) -> (T, usize) {
    CALLS.store(0, Relaxed);
    ERROR.store(error, Relaxed);
    FAILING[0].store(failing.start, Relaxed);
    FAILING[1].store(failing.end, Relaxed);
    let value = action();
    FAILING[1].store(0, Relaxed);
    (value, CALLS.load(Relaxed))
}

fn fails() -> bool {
    let failing = FAILING[0].load(Relaxed)..FAILING[1].load(Relaxed);
    let fails = failing.contains(&CALLS.fetch_add(1, Relaxed));
    if fails {
        // SAFETY: the location is this thread's `errno`, which is always valid.
        unsafe { *libc::__errno_location() = ERROR.load(Relaxed) };
    }
    fails
}

/// Defines the C function `name`, which fails when its turn comes and otherwise runs `real`.
macro_rules! stand_in {
    ($name:ident($($argument:ident: $type:ty),*) -> $result:ty = $real:expr) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $type),*) -> $result {
            // SAFETY: the system gets the caller's arguments, as it would from the C library.
            if fails() { -1 } else { unsafe { $real as $result } }
        }
    };
}

stand_in!(write(file: c_int, bytes: *const c_void, length: size_t) -> ssize_t
    = libc::syscall(libc::SYS_write, file, bytes, length));
stand_in!(pwrite64(file: c_int, bytes: *const c_void, length: size_t, at: off64_t) -> ssize_t
    = libc::syscall(libc::SYS_pwrite64, file, bytes, length, at));
stand_in!(ftruncate64(file: c_int, length: off64_t) -> c_int
    = libc::syscall(libc::SYS_ftruncate, file, length));
stand_in!(unlink(path: *const c_char) -> c_int = libc::unlinkat(AT_FDCWD, path, 0));
stand_in!(rename(from: *const c_char, to: *const c_char) -> c_int
    = libc::renameat(AT_FDCWD, from, AT_FDCWD, to));

/// The machine stays up, so nothing needs to reach the disk, and the test is spared the wait.
#[unsafe(no_mangle)]
extern "C" fn fsync(_file: c_int) -> c_int {
    -c_int::from(fails())
}
