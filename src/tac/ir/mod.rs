//! The intermediate representation (IR): the data of three-address code, and how it is printed.
//!
//! This is the bottom layer of the crate. It imports nothing from the other folders.

mod atomic;
mod attribute;
mod binding;
mod builder;
mod cond;
pub mod debug;
mod effect;
mod extended;
mod function;
mod globals;
mod inst;
mod intrinsic;
mod lifetime;
mod memory;
mod operators;
mod packed;
mod passing;
mod print;
mod probe;
mod query;
mod signature;
pub(crate) mod spelling;
mod stack;
mod tail_call;
mod types;

pub use atomic::AtomicOp;
pub use attribute::{Attribute, ExternAttributes, SymbolAttribute};
pub use binding::{
    Binding, Bindings, CONSTRUCTORS, DESTRUCTORS, SymbolAlias, THREAD_POINTER, Visibility,
    is_part_of_section, is_section_name,
};
pub use builder::Builder;
pub use cond::Cond;
pub use effect::Effect;
pub use extended::ExtendedOp;
pub use function::{Block, Function, Object, Param, Target, Terminator, is_dense};
pub(crate) use globals::usual_align;
pub use globals::{Datum, Extern, Globals, Item};
pub use inst::{Alias, Arg, Callee, Expr, Inst, InstKind, Operand, Test};
pub use intrinsic::Intrinsic;
pub(crate) use lifetime::InlinedLifetimes;
pub use lifetime::Lifetime;
pub use memory::Access;
pub use operators::{BinaryOp, UnaryOp};
pub use packed::{LaneOp, PackedOp};
pub use passing::{Passing, Shape};
pub use probe::Probe;
pub use signature::Signature;
pub use stack::StackOp;
pub use tail_call::TailCallBuffer;
pub use types::{MemoryType, Ty};

sic_core::name_type! {
    /// A variable or a stack object, local to its function.
    pub struct Var;
}

sic_core::name_type! {
    /// The name of a block, local to its function.
    pub struct Label;
}
