//! The imports of the ABI.

macro_rules! imports {
    ($(fn $name:ident($($arg:ident: $type:ty),*) $(-> $result:ty)?;)*) => {
        #[cfg(target_arch = "wasm32")]
        #[link(wasm_import_module = "mrhost_v1")]
        extern "C" {
            $(pub fn $name($($arg: $type),*) $(-> $result)?;)*
        }

        // Outside WebAssembly there is no host. These let a module's source pass
        // through editors, and through tests that do not call the host.
        $(
            #[cfg(not(target_arch = "wasm32"))]
            pub unsafe fn $name($(_: $type),*) $(-> $result)? {
                panic!("this program is a module: name its folder in a job file, and use mrhost run")
            }
        )*
    };
}

imports! {
    fn read(buf: *mut u8, cap: usize) -> i32;
    fn emit(frames: *const u8, len: usize);
    fn param(name: *const u8, name_len: usize, buf: *mut u8, cap: usize) -> i32;
    fn count(name: *const u8, len: usize, delta: i64);
    fn log(line: *const u8, len: usize);
    fn reject(mark: u64, reason: *const u8, len: usize);
    fn fail(message: *const u8, len: usize) -> !;
}
