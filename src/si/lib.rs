//! Si, from its source text down to the last tree before `tac`.
//!
//! The tree languages are declared by difference in one place. Their printer, verifier and
//! interpreter are written once, on the union [`any`].

// The macros name the framework as `::sic`, as a plugin does.
extern crate sic_core as sic;

mod build;
mod convert;
mod environment;
pub mod errors;
mod grammar;
mod interpret;
mod layout;
pub mod lexeme;
mod operators;
mod pieces;
mod print;
mod signature;
mod source;
mod spelling;
mod stages;
pub mod tokens;
mod types;
mod verify;

pub use build::Prelude;
pub use environment::{Environment, Scope};
pub use grammar::{
    Local, addressed, allocated, any, assigning, boxed, called, checked, choosing, closed, counted,
    evaluated, flat, looped, low, mangled, primitive, returning, surface, typed, unique, wrapped,
};
pub use sic_core::framework::Bytes;
pub use signature::{BUILT_IN_NAMES, WRONG_MAIN, YIELDING_NAMES};
pub use signature::{MAIN, OUT, Runtime, Signature, built_in, check_c_name, symbol_of};
pub use source::{Files, Source};
pub use spelling::Speller;
pub use surface::{BinaryOp, LogicalOp, UnaryOp};
pub use types::{Interned, Params, Type};

use sic_core::framework::{Pos, Span, Symbol};

/// How many blocks, operators, calls and parentheses may enclose a node.
///
/// Passes recurse on trees, so this bounds the stack that they need.
pub const MAX_DEPTH: usize = 10_000;

/// How many array and function types may enclose a type.
pub const MAX_TYPE_DEPTH: usize = 100;

/// The longest name, in bytes. nasm cuts a label at 4095, and labels are made from names.
pub const MAX_NAME_LENGTH: usize = 1024;

/// The longest name that a pass may give to a function.
pub const MAX_MANGLED_LENGTH: usize = 1500;

/// The offset of the first element of an array or a `str`. Its length is at offset 0.
pub const ARRAY_HEADER_BYTES: u32 = 8;

/// The span of `name`, for a node that starts with it: a variable, a call or an assignment.
pub fn span_of_leading(name: Symbol, node: Span) -> Span {
    let end = node.start.0.saturating_add(name.as_str().len() as u32).min(node.end.0);
    Span { start: node.start, end: Pos(end) }
}

#[doc(hidden)]
pub const SOURCES: &[(&str, &[u8])] = sic_core::sources!();
