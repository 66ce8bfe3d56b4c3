//! What the WebAssembly module exports. It imports nothing, so it can reach nothing but its memory.
//!
//! Only numbers can be passed to and from WebAssembly, so texts go through one buffer.
//! `page/module.js` writes a request there, calls [`respond`], and reads the answer.

#![expect(unsafe_code, reason = "exporting a function under its own name counts as unsafe")]

use std::cell::RefCell;

use sic_core::framework::catch_panic;

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Gives the buffer a length, keeps what fits, and returns its address.
#[unsafe(no_mangle)]
extern "C" fn resize(length: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        buffer.resize(length, 0);
        buffer.as_mut_ptr()
    })
}

#[unsafe(no_mangle)]
extern "C" fn length() -> usize {
    BUFFER.with_borrow(Vec::len)
}

/// Replaces the request in the buffer by its answer. WebAssembly cannot unwind, so a panic traps,
/// and leaves its message there instead. Any other trap leaves the buffer empty.
#[unsafe(no_mangle)]
extern "C" fn respond() {
    // The first `catch_panic` sets the framework's own hook, so it must come before this one.
    let _ = catch_panic(|| ());
    std::panic::set_hook(Box::new(|panic| BUFFER.set(panic.to_string().into_bytes())));
    let answer = crate::answer(&BUFFER.take()).expect("the page's requests are well formed");
    BUFFER.set(answer.into_bytes());
}
