/// How many bytes are searched for white space at a time.
const WINDOW: usize = 64;

/// Returns the words of a text: its runs of bytes between ASCII white space
/// (space, `\t`, `\n`, `\v`, `\f` and `\r`). It is much faster than `split`.
///
/// ```
/// assert!(mrhost::words(b" one\ttwo\n").eq([b"one", b"two"]));
/// ```
#[inline]
pub fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    Words {
        text,
        window: 0,
        spaces: space_mask(text, 0),
        start: 0,
    }
}

struct Words<'a> {
    text: &'a [u8],
    window: usize,
    /// The window's white space that has not been passed yet.
    spaces: u64,
    /// Where the word starts that the next white space would end.
    start: usize,
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a [u8];

    #[inline]
    fn next(&mut self) -> Option<&'a [u8]> {
        loop {
            while self.spaces == 0 {
                if self.start > self.text.len() {
                    return None;
                }
                self.window += WINDOW;
                self.spaces = space_mask(self.text, self.window);
            }
            let (start, end) = (
                self.start,
                self.window + self.spaces.trailing_zeros() as usize,
            );
            self.spaces &= self.spaces - 1;
            self.start = end + 1;
            if start < end {
                return Some(&self.text[start..end]);
            }
        }
    }
}

/// Returns a bit for each place in the window that starts at `at`, set for white
/// space and for the place just after the text's last byte.
// The attribute spares every project a compiler flag.
#[cfg_attr(target_arch = "wasm32", target_feature(enable = "simd128"))]
fn space_mask(text: &[u8], at: usize) -> u64 {
    let len = WINDOW.min(text.len() - at);
    let mut mask: u64 = if len < WINDOW { 1 << len } else { 0 };

    #[cfg(target_arch = "wasm32")]
    if crate::memory::readable(&text[at..], WINDOW) {
        use std::arch::wasm32::*;

        let mut spaces = 0;
        for i in (0..WINDOW / 16).rev() {
            // SAFETY: the window is readable.
            let bytes = unsafe { crate::memory::load(&text[at..], i) };
            // The sum moves \t to \r to the top of the signed numbers.
            let moved = i8x16_add(bytes, u8x16_splat(127 - b'\r'));
            let control = i8x16_gt(moved, u8x16_splat(126 - b'\r' + b'\t'));
            let blank = u8x16_eq(bytes, u8x16_splat(b' '));
            spaces |= u64::from(u8x16_bitmask(v128_or(control, blank))) << (16 * i);
        }
        return spaces & mask.wrapping_sub(1) | mask;
    }

    for (i, byte) in text[at..at + len].iter().enumerate() {
        mask |= u64::from(matches!(byte, b' ' | b'\t'..=b'\r')) << i;
    }
    mask
}
