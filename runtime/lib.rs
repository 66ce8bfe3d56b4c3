//! The runtime, as the objects that `.ci/runtime` has assembled. Building sic then needs no nasm.

/// The runtime for one system, in each way that it is built.
pub struct Objects {
    /// On the system alone.
    pub bare: &'static [u8],
    /// The same, collecting at every allocation.
    pub bare_collect_always: &'static [u8],
    /// On the C library.
    pub libc: &'static [u8],
    /// The same, collecting at every allocation.
    pub libc_collect_always: &'static [u8],
}

/// ELF objects.
pub static LINUX: Objects = Objects {
    bare: include_bytes!("objects/bare.o"),
    bare_collect_always: include_bytes!("objects/bare-collect-always.o"),
    libc: include_bytes!("objects/libc.o"),
    libc_collect_always: include_bytes!("objects/libc-collect-always.o"),
};

/// COFF objects.
pub static WINDOWS: Objects = Objects {
    bare: include_bytes!("objects/windows-bare.obj"),
    bare_collect_always: include_bytes!("objects/windows-bare-collect-always.obj"),
    libc: include_bytes!("objects/windows-libc.obj"),
    libc_collect_always: include_bytes!("objects/windows-libc-collect-always.obj"),
};

#[doc(hidden)]
pub const SOURCES: &[(&str, &[u8])] = sic_macros::sources!();
