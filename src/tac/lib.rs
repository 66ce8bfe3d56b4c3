//! Three-address code: a control-flow graph that is neutral between source languages.
//!
//! Three languages share its data. A front end ends in [`Tac`], the optimiser works on [`Ssa`],
//! and the back end starts from [`Bare`].

// The macros name the framework as `::sic`, as a plugin does.
extern crate sic_core as sic;

mod analysis;
mod attribute;
mod builder;
mod cond;
mod effect;
mod function;
mod globals;
mod inst;
mod interpret;
mod lifetime;
mod memory;
mod operators;
mod packed;
mod passing;
mod print;
mod probe;
mod query;
pub mod runtime;
mod signature;
mod transform;
mod types;
mod verify;

pub use analysis::induction::{Induction, Stride};
pub use analysis::nest::{Counter, Nest};
pub use analysis::origins::{Origins, Pointer, Root, Usage};
pub use analysis::range::Range;
pub use analysis::ranges::Ranges;
pub use analysis::writes::{Footprint, Point, Writes};
pub use attribute::{Attribute, SymbolAttribute};
pub use builder::Builder;
pub use cond::Cond;
pub use effect::Effect;
pub use function::{Block, Function, Object, Param, Target, Terminator, is_dense};
pub use globals::{Datum, Extern, Globals, Item};
pub use inst::{Alias, Arg, Callee, Expr, Inst, InstKind, Operand, Test};
pub use lifetime::Lifetime;
pub use memory::{Access, Definitions};
pub use operators::{BinaryOp, UnaryOp};
pub use packed::{LaneOp, PackedOp};
pub use passing::{Passing, Shape};
pub use probe::Probe;
use sic_core::framework::{Module, Registry};
pub use signature::Signature;
/// The earlier name of [`MemoryType`].
pub use types::MemoryType as Cell;
pub use types::{MemoryType, Ty};

sic_core::name_type! {
    /// A variable or a stack object, local to its function.
    pub struct Var;
}

sic_core::name_type! {
    /// The name of a block, local to its function.
    pub struct Label;
}

sic_core::function_language! {
    /// Three-address code: blocks of simple instructions over variables that may be assigned again.
    ///
    /// - Symbols and a function's labels are unique, and all that are used are declared.
    /// - No jump leads to a function's first block, and no block has parameters.
    /// - A variable has one type, and is assigned on every path to each read of it.
    /// - Operands, arguments and results have the types that their places ask for.
    /// - The cases of a switch ascend, and no call is marked pure or read-only.
    /// - A vector is not compared or selected, and does not travel between functions.
    ///
    /// Adding to the address of an object or a datum never leads into another one, unless the
    /// address has been through a `Bitcast`. Writing a stack object may destroy what another holds,
    /// if their lifetimes are disjoint.
    pub struct Tac(Function);
    name: "tac", verify: verify::tac,
}

sic_core::function_language! {
    /// Three-address code in static single assignment form, with block parameters for phi nodes.
    ///
    /// The rules of `tac` hold, except that calls may be marked, blocks after the first may have
    /// parameters, and:
    ///
    /// - Each variable is defined once, and its definition dominates its uses.
    /// - A jump gives one argument to each parameter of its target, all at once.
    /// - Every block is reachable.
    /// - A marked call does no more than its mark says, which the interpreter checks.
    pub struct Ssa(Function);
    name: "ssa", verify: verify::ssa,
}

sic_core::function_language! {
    /// Three-address code whose runtime checks have become branches and calls.
    ///
    /// The rules of `tac` hold, and there is no `Check` or `CheckDivision`.
    pub struct Bare(Function);
    name: "tac-bare", verify: verify::bare,
}

#[doc(hidden)]
pub const SOURCES: &[(&str, &[u8])] = sic_core::sources!();

/// Adds the three languages.
pub fn register(registry: Registry) -> Registry {
    registry
        .with_language::<Module<Tac>>()
        .with_language::<Module<Ssa>>()
        .with_language::<Module<Bare>>()
}
