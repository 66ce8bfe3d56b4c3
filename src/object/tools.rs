//! The outside programs that assemble and link.

use sic_core::framework::tool::Tool;

/// The Netwide Assembler.
pub const NASM: Tool = Tool { name: "nasm", package: "nasm" };

/// The system's linker.
pub const LD: Tool = Tool { name: "ld", package: "binutils" };

/// The system's C compiler, which knows how to link with the C library.
pub const CC: Tool = Tool { name: "cc", package: "gcc" };

const MINGW_GCC: &str = "gcc-mingw-w64-x86-64-win32";

/// MinGW's linker, for Windows. Its package lacks the libraries, which come with the compiler's.
pub const MINGW_LD: Tool = Tool { name: "x86_64-w64-mingw32-ld", package: MINGW_GCC };

/// MinGW's C compiler.
pub const MINGW_CC: Tool = Tool { name: "x86_64-w64-mingw32-gcc", package: MINGW_GCC };
