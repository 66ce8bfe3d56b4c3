//! C, from its source text down to the last tree before `tac`.
//!
//! The tree languages are declared by difference in one place, and their printer and verifier are
//! written once, on the union [`any`]. What several passes must agree on is here too: the rules of
//! types, layouts and constant expressions. Sizes are gcc's for x86-64. On Windows `long` is
//! another type, of 32 bits, and records lay out their bit-fields in another way.

// The macros name the framework as `::sic`, as a plugin does.
extern crate sic_core as sic;

mod additions;
mod atomics;
mod build;
mod constant;
mod flags;
mod grammar;
mod jumps;
mod layout;
mod linking;
pub mod literal;
mod long_double;
mod operators;
mod print;
mod regions;
pub mod rules;
mod settings;
mod source;
mod stages;
pub mod tokens;
mod types;
mod verify;
mod warnings;

pub use additions::Additions;
pub use atomics::{AtomicBuiltin, AtomicOperation, AtomicStyle};
pub use constant::{Constant, Evaluator};
pub use flags::{Flag, Flags};
pub use grammar::{
    Ident, any, cased, converted, evaluated, flat, jumping, labelled, low, needed, resolved,
    supported, surface, typed,
};
pub use jumps::Jumps;
pub use layout::{Field, Layout, Layouts};
pub use linking::{Linking, SymbolSettings, USUAL_PRIORITY, Visibility};
pub use long_double::LongDouble;
pub use regions::Regions;
pub use settings::CSettings;
pub use source::{Expanded, Origin, Source, decode_leniently, encode_leniently};
pub use surface::{BinaryOp, LogicalOp, UnaryOp};
pub use types::{Arity, Floating, Integer, Kind, Qualifiers, Signature, Tag, Type};
pub use warnings::{Region, Warner, Warning, WarningSettings};

pub use sic_core::framework::Bytes;

/// How many blocks, operators, calls, braces and parentheses may enclose a node of the source.
///
/// Passes recurse on trees, so this bounds the stack that they need.
pub const MAX_DEPTH: usize = 10_000;

/// How many pointers, arrays and functions may enclose a type, and how many aggregates a member.
pub const MAX_TYPE_DEPTH: u32 = 100;

/// How many parts a type may have with its `typedef`s written out, as a dump has it.
pub const MAX_TYPE_PARTS: u32 = 10_000;

/// The longest name, in bytes.
pub const MAX_NAME_LENGTH: usize = 1024;

/// The largest alignment that a declaration may ask for.
pub const MAX_ALIGN: u32 = 4096;

/// The tag that the parser gives to a struct, union or enum that has none.
pub const UNTAGGED: &str = "__untagged";

/// The most bytes that one file's static variables may take. Code reaches them by 32-bit offsets.
pub const MAX_STATIC_BYTES: u64 = 900 << 20;

/// The most bytes that a function's locals and temporary objects may take.
pub const MAX_FRAME_BYTES: u64 = 64 << 20;

#[doc(hidden)]
pub const SOURCES: &[(&str, &[u8])] = sic_core::sources!();
