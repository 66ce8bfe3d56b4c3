//! Three-address code: a control-flow graph that is neutral between source languages.
//!
//! Three languages share its data. A front end ends in [`Tac`], the optimiser works on [`Ssa`],
//! and the back end starts from [`Bare`].
//!
//! | Folder | Holds | Builds on |
//! | --- | --- | --- |
//! | `ir` | the data, and its printed form | nothing |
//! | `verify` | the rules of the three languages | `ir` |
//! | `read` | the reader of the printed form | `ir`, `runtime` |
//! | `analysis`, `transform` | what several passes find out, and the edits that they share | `ir` |
//! | `results` | the languages in which an analysis shows its result | `ir` |
//! | `runtime` | a model of memory, of the runtime and of the C library | `ir` |
//! | `build` | the builders with which a front end writes a program, and a plugin's services | `ir`, `analysis`, `transform`, `runtime` |
//! | `interpret` | the interpreter | `ir`, `runtime` |
//!
//! `routine.rs` hands all of these to the framework.

// The macros name the framework as `::sic`, as a plugin does.
extern crate sic_core as sic;

mod analysis;
mod build;
mod interpret;
mod ir;
mod read;
mod results;
mod routine;
pub mod runtime;
mod transform;
mod verify;

pub use analysis::alias::{AliasAnalysis, Footprint, Point};
pub use analysis::call_graph::{call_graph, reference_graph};
pub use analysis::definitions::Definitions;
pub use analysis::facts::{Facts, Known};
pub use analysis::loop_forest::{Counter, LoopForest};
pub use analysis::loop_weights::LoopWeights;
pub use analysis::origins::{Origin, Origins};
pub use analysis::points_to::{Pointer, PointsTo, Root, Usage};
pub use analysis::range::Range;
pub use analysis::ranges::Ranges;
pub use analysis::scalar_evolution::{CountedExit, IterationValues, ScalarEvolution, Stride};
pub use build::{FunctionBuilder, ModuleBuilder, TacService};
pub use ir::ExtendedOp;
/// The earlier name of [`MemoryType`].
pub use ir::MemoryType as Cell;
pub use ir::debug;
pub use ir::{
    Access, Alias, Arg, AtomicOp, Attribute, BinaryOp, Block, Builder, Callee, Cond, Datum, Effect,
    Expr, Extern, ExternAttributes, Function, Globals, Inst, InstKind, Intrinsic, Item, Label,
    LaneOp, Lifetime, MemoryType, Object, Operand, PackedOp, Param, Passing, Probe, Shape,
    Signature, StackOp, SymbolAttribute, TailCallBuffer, Target, Terminator, Test, Ty, UnaryOp,
    Var, is_dense,
};
pub use ir::{
    Binding, Bindings, CONSTRUCTORS, DESTRUCTORS, SymbolAlias, THREAD_POINTER, Visibility,
    is_part_of_section, is_section_name,
};
pub use results::{
    BlockDominance, BlockLiveness, DominatorTree, DominatorTrees, FunctionLiveness, LiveSets,
};
use sic_core::framework::{Module, Registry};
pub use transform::edit::Edge;

sic_core::function_language! {
    /// Three-address code: blocks of simple instructions over variables that may be assigned again.
    ///
    /// - Symbols and a function's labels are unique, and all that are used are declared.
    /// - The address of outside data, or of what is weak, common, preemptible or thread-local, is
    ///   taken with `Outside`.
    /// - No jump leads to a function's first block, and no block has parameters.
    /// - A variable has one type, and is assigned on every path to each read of it.
    /// - Operands, arguments and results have the types that their places ask for.
    /// - The cases of a switch ascend, and no call is marked pure or read-only.
    /// - A vector is not compared or selected, and does not travel between functions.
    /// - A `tail` call is the last instruction of its block, which returns the call's result, or
    ///   nothing. Neither the call nor its function is variadic or passes an aggregate.
    ///
    /// Adding to the address of an object or a datum never leads into another one, unless the
    /// address has been through a `Bitcast`. Writing a stack object may destroy what another holds,
    /// if their lifetimes are disjoint.
    ///
    /// A tail call takes no more stack, and no pass may make an ordinary call of it unless its
    /// function is inlined at an ordinary call. The function's stack objects end before the callee
    /// starts.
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
    /// The rules of `tac` hold, and there is no `Check` or `CheckDivision`. A program that has a
    /// tail call with more than four arguments declares the extern `sic_tail_call`, and the
    /// writable datum `sic_tail_buffer` with room for them.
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
