//! Three-address code: a control-flow graph that is neutral between source languages.
//!
//! Three languages share its data. A front end ends in [`Tac`], the optimiser works on [`Ssa`],
//! and the back end starts from [`Bare`].

mod attribute;
mod builder;
mod cond;
mod edit;
mod effect;
mod function;
mod globals;
mod hidden;
mod induction;
mod inline;
mod inst;
mod interpret;
mod join;
mod lifetime;
mod memory;
mod needed;
mod nest;
mod operators;
mod origins;
mod packed;
mod passing;
mod print;
mod probe;
mod query;
mod range;
mod ranges;
mod signature;
mod single_assignment;
mod stack_use;
mod types;
mod verify;
mod wide_joins;
mod writes;

pub use attribute::{Attribute, SymbolAttribute};
pub use builder::Builder;
pub use cond::Cond;
pub use effect::Effect;
pub use function::{Block, Function, Object, Param, Target, Terminator, is_dense};
pub use globals::{Datum, Extern, Globals, Item};
pub use induction::{Induction, Stride};
pub use inst::{Alias, Arg, Callee, Expr, Inst, InstKind, Operand, Test};
pub use lifetime::Lifetime;
pub use memory::{Access, Definitions};
pub use nest::{Counter, Nest};
pub use operators::{BinaryOp, UnaryOp};
pub use origins::{Origins, Pointer, Root, Usage};
pub use packed::{LaneOp, PackedOp};
pub use passing::{Passing, Shape};
pub use probe::Probe;
pub use range::Range;
pub use ranges::Ranges;
pub use signature::Signature;
pub use types::{Cell, Ty};
pub use writes::{Footprint, Point, Writes};

crate::name_type! {
    /// A variable or a stack object, local to its function.
    pub struct Var;
}

crate::name_type! {
    /// The name of a block, local to its function.
    pub struct Label;
}

crate::function_language! {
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

crate::function_language! {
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

crate::function_language! {
    /// Three-address code whose runtime checks have become branches and calls.
    ///
    /// The rules of `tac` hold, and there is no `Check` or `CheckDivision`.
    pub struct Bare(Function);
    name: "tac-bare", verify: verify::bare,
}
