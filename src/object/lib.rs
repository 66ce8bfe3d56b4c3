//! The last languages of a build: assembly text, machine code, object files and executables.
//!
//! This crate also has what makes one from another: the instruction encoder, the ELF and DWARF
//! writers, and the names of the outside assembler and linkers.

mod assembler;
mod checksums;
pub mod dwarf;
mod elf;
pub mod encoding;
mod linkage;
mod machine_code;
mod named_sections;
mod nasm;
mod runtime;
#[cfg(feature = "os")]
mod tools;
pub mod xdata;

pub use checksums::{ExpectedCode, SIZE_WARNING};
pub use elf::{Dynamic, Executable, Layout, Object, STAND_IN};
pub use linkage::{Linkage, Part, is_archive};
pub use machine_code::{
    Common, Definition, MachineCode, Relocation, RelocationKind, Scope, Section, SectionKind,
    Target,
};
pub use named_sections::{NamedSection, SectionType};
pub use nasm::Nasm;
pub use runtime::{Flavour, Runtime};
#[cfg(feature = "os")]
pub use sic_core::framework::tool::{Failure, TempFolder, Tool, cannot_start, with_note};
#[cfg(feature = "os")]
pub use tools::{CC, LD, MINGW_CC, MINGW_LD, NASM};

#[doc(hidden)]
pub const SOURCES: &[(&str, &[u8])] = sic_core::sources!();
