//! Pairs, which are gathered so that the host is called once for many frames:
//!
//! ```text
//! key_len u32 | value_len u32 | key | value
//! ```

use crate::host;
use std::cell::{Cell, UnsafeCell};

const HEADER: usize = 8;
const CAPACITY: usize = 64 << 10;

struct Output {
    used: Cell<usize>,
    /// How far `used` may go. It is 0 outside `map` and `reduce`: no hook runs at
    /// every kind of exit, so a pair emitted there must go to the host at once.
    limit: Cell<usize>,
    buf: UnsafeCell<[u8; CAPACITY]>,
}

thread_local! {
    // In WebAssembly without threads, this is a plain static.
    static OUTPUT: Output = const {
        Output { used: Cell::new(0), limit: Cell::new(0), buf: UnsafeCell::new([0; CAPACITY]) }
    };
}

/// Adds a pair to the output. It copies both arguments.
#[inline(always)]
pub fn emit(key: impl AsRef<[u8]>, value: impl AsRef<[u8]>) {
    let (key, value) = (key.as_ref(), value.as_ref());
    // SAFETY: OUTPUT has no destructor, so it lasts as long as this thread. The
    // reference is taken out of `with`, which is not always inlined.
    let out = unsafe { &*OUTPUT.with(|out| out as *const Output) };
    let used = out.used.get();
    if frame_len(key, value) > (out.limit.get() - used) as u64 {
        return out.emit_slowly(key, value);
    }
    // SAFETY: the frame ends within `limit`, which is at most CAPACITY.
    out.used
        .set(used + unsafe { write_frame(out.start().add(used), key, value) });
}

pub(crate) fn flush() {
    OUTPUT.with(Output::flush);
}

pub(crate) fn set_buffered(buffered: bool) {
    flush();
    OUTPUT.with(|out| out.limit.set(if buffered { CAPACITY } else { 0 }));
}

impl Output {
    #[inline(always)]
    fn start(&self) -> *mut u8 {
        self.buf.get().cast()
    }

    fn flush(&self) {
        let used = self.used.replace(0);
        if used > 0 {
            // SAFETY: `used` is at most CAPACITY.
            unsafe { host::emit(self.start(), used) }
        }
    }

    #[cold]
    fn emit_slowly(&self, key: &[u8], value: &[u8]) {
        self.flush();
        if frame_len(key, value) > CAPACITY as u64 {
            let frame = [&header(key, value), key, value].concat();
            // SAFETY: the pointer comes with the length of its slice.
            return unsafe { host::emit(frame.as_ptr(), frame.len()) };
        }
        // SAFETY: the frame fits in the buffer.
        self.used
            .set(unsafe { write_frame(self.start(), key, value) });
        if self.limit.get() == 0 {
            self.flush();
        }
    }
}

/// The sum of two slices' lengths can overflow a `usize`.
#[inline(always)]
fn frame_len(key: &[u8], value: &[u8]) -> u64 {
    HEADER as u64 + key.len() as u64 + value.len() as u64
}

#[inline(always)]
fn header(key: &[u8], value: &[u8]) -> [u8; HEADER] {
    (key.len() as u64 | (value.len() as u64) << 32).to_le_bytes()
}

/// Writes a frame and returns its length. `to` must have room for it.
#[inline(always)]
unsafe fn write_frame(to: *mut u8, key: &[u8], value: &[u8]) -> usize {
    to.cast::<[u8; HEADER]>().write(header(key, value));
    copy(key, to.add(HEADER));
    copy(value, to.add(HEADER + key.len()));
    HEADER + key.len() + value.len()
}

/// Copies a text to `to`, which must have room for it. A copy of unknown length
/// is a call out of WebAssembly, so a short text moves as pieces that overlap.
#[inline(always)]
unsafe fn copy(text: &[u8], to: *mut u8) {
    let (from, len) = (text.as_ptr(), text.len());
    let piece = |at: usize, size: usize| to.add(at).copy_from_nonoverlapping(from.add(at), size);
    match len {
        0 => {}
        1..=3 => {
            piece(0, 1);
            piece(len / 2, 1);
            piece(len - 1, 1);
        }
        4..=16 => {
            let step = len / 8 * 4;
            piece(0, 4);
            piece(step, 4);
            piece(len - 4 - step, 4);
            piece(len - 4, 4);
        }
        _ => piece(0, len),
    }
}
