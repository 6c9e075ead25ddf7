//! Accesses of a fixed size, which need no call and no branch on a text's length.
//!
//! The runtime checks the bounds of each access, unless it has checked a higher
//! one from the same address. So callers go downwards, and the accesses are
//! volatile, which keeps that order.

const PAGE: usize = 64 << 10;

/// A value at any alignment.
#[repr(C, packed)]
struct Unaligned<T>(T);

/// Reports whether `n` bytes can be loaded from the start of a text, which may be
/// shorter. In WebAssembly that is harmless as long as they stay in its page. An
/// empty text may point anywhere.
#[inline(always)]
pub fn readable(text: &[u8], n: usize) -> bool {
    let at = text.as_ptr() as usize;
    cfg!(target_arch = "wasm32") & !text.is_empty() & (at % PAGE <= PAGE - n)
}

/// Loads the `i`-th `T` from the start of a text. That much must be [`readable`].
#[inline(always)]
pub unsafe fn load<T: Copy>(text: &[u8], i: usize) -> T {
    text.as_ptr()
        .cast::<Unaligned<T>>()
        .add(i)
        .read_volatile()
        .0
}

/// Stores the `i`-th word from `to` on, where there must be room for it.
#[inline(always)]
pub unsafe fn store(to: *mut u8, i: usize, word: u64) {
    to.cast::<Unaligned<u64>>()
        .add(i)
        .write_volatile(Unaligned(word));
}
