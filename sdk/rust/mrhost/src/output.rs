//! Pairs, which are gathered so that the host is called once for many frames:
//!
//! ```text
//! key_len u32 | value_len u32 | key | value
//! ```

use crate::host;
use crate::memory::{load, readable, store};
use std::cell::{Cell, UnsafeCell};

const HEADER: usize = 8;
const CAPACITY: usize = 64 << 10;

/// A key of up to this length is copied as two words.
const SHORT: usize = 16;
/// What `used` is outside `map` and `reduce`. No hook runs at every kind of exit,
/// so a pair emitted there must go to the host at once.
const UNBUFFERED: usize = CAPACITY + 1;

struct Output {
    used: Cell<usize>,
    buf: UnsafeCell<[u8; CAPACITY]>,
}

thread_local! {
    // In WebAssembly without threads, this is a plain static.
    static OUTPUT: Output = const {
        Output { used: Cell::new(UNBUFFERED), buf: UnsafeCell::new([0; CAPACITY]) }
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
    let short = (key.len() <= SHORT) & (value.len() <= SHORT);
    if !(short & readable(key, SHORT) & (used <= CAPACITY - HEADER - 2 * SHORT)) {
        return out.emit_any(key, value);
    }
    // SAFETY: the key is readable, and the buffer has room for any short pair.
    unsafe {
        let frame = out.start().add(used);
        let (high, low) = (load(key, 1), load(key, 0));
        store(frame, 2, high);
        store(frame, 1, low);
        store(frame, 0, u64::from_ne_bytes(header(key, value)));
        copy(value, frame.add(HEADER + key.len()));
    }
    out.used.set(used + HEADER + key.len() + value.len());
}

pub(crate) fn flush() {
    OUTPUT.with(Output::flush);
}

pub(crate) fn set_buffered(buffered: bool) {
    flush();
    OUTPUT.with(|out| out.used.set(if buffered { 0 } else { UNBUFFERED }));
}

impl Output {
    #[inline(always)]
    fn start(&self) -> *mut u8 {
        self.buf.get().cast()
    }

    fn flush(&self) {
        if let used @ 1..=CAPACITY = self.used.get() {
            self.used.set(0);
            // SAFETY: `used` is at most CAPACITY.
            unsafe { host::emit(self.start(), used) }
        }
    }

    /// This is `emit` for any pair.
    #[cold]
    fn emit_any(&self, key: &[u8], value: &[u8]) {
        if self.used.get() as u64 + frame_len(key, value) > CAPACITY as u64 {
            self.flush();
        }
        if frame_len(key, value) > CAPACITY as u64 {
            let frame = [&header(key, value), key, value].concat();
            // SAFETY: the pointer comes with the length of its slice.
            return unsafe { host::emit(frame.as_ptr(), frame.len()) };
        }
        // SAFETY: the frame fits in the buffer, which has been flushed if need be.
        unsafe {
            match self.used.get() {
                UNBUFFERED => host::emit(self.start(), write_frame(self.start(), key, value)),
                used => self
                    .used
                    .set(used + write_frame(self.start().add(used), key, value)),
            }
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
