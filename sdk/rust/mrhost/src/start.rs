//! The entry point on `wasm32-unknown-unknown`. That target exports no `_start`,
//! and has no standard error for a panic to be written to.

use std::{panic, ptr};

extern "C" {
    /// The wrapper that rustc puts around a program's `fn main`.
    fn main(argc: i32, argv: *const *const u8) -> i32;
}

#[no_mangle]
extern "C" fn _start() {
    panic::set_hook(Box::new(|panic| crate::fail(panic)));
    // SAFETY: this target has no arguments, and never looks at argv.
    if unsafe { main(0, ptr::null()) } != 0 {
        crate::fail(
            "main returned an error, whose words this target drops; pass it to mrhost::fail",
        );
    }
}
