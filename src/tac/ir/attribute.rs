//! Attributes: what the optimiser is asked to do with a function or a datum, and what it is
//! promised about an extern, whose body it cannot see.

use rustc_hash::{FxBuildHasher, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Callee, Globals, Inst, InstKind, Operand, Var};
use sic_core::framework::{Context, Symbol};

/// A request about a function or a datum, or a promise about an extern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum Attribute {
    /// The function is never inlined, not even into itself.
    NoInline,
    /// The function is inlined whatever its size, unless it is also `NoInline`.
    AlwaysInline,
    /// The function is not copied for the sake of some of its callers.
    NoClone,
    /// No interprocedural analysis: the function and its callers learn nothing of each other.
    NoIpa,
    /// Something that the compiler cannot see, such as a debugger, may call, read or write it.
    Used,
    /// The extern returns a new object, never null, of as many zero bytes as its first argument
    /// says. A call may be removed if the object is not needed. A garbage collector may run in it.
    Allocator,
    /// The extern writes no memory and has no other effect, but it may read memory.
    ReadOnly,
    /// The extern writes nothing that the program loads with an [alias class](super::Alias::Class).
    PreservesClasses,
    /// The extern never calls back into the program.
    Leaf,
    /// A call of the function or the extern may return again, after its caller has gone on, as one
    /// of C's `setjmp` does. The caller's variables then hold what they held as the call was last
    /// made. The caller must [keep its frame](super::StackOp::KeepFrame).
    ReturnsTwice,
}

/// Gives one attribute to one symbol.
#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SymbolAttribute {
    pub symbol: Symbol,
    pub attribute: Attribute,
}

impl Globals {
    /// The functions and data that have this attribute.
    pub fn symbols_with(&self, attribute: Attribute) -> FxHashSet<Symbol> {
        self.attributes.iter().filter(|it| it.attribute == attribute).map(|it| it.symbol).collect()
    }
}

/// All that is promised about a program's externs, in a form that is quick to ask.
///
/// A pass over a whole module gets it from `runtime::extern_attributes`, and a pass over one
/// function from [`ExternAttributes::of`]. The default promises nothing, which is always safe.
#[derive(Debug, Default)]
pub struct ExternAttributes(FxHashSet<(Symbol, Attribute)>);

impl ExternAttributes {
    /// Those of the module that a function pass is running on.
    pub fn of(cx: &Context) -> &ExternAttributes {
        static NONE: ExternAttributes = ExternAttributes(FxHashSet::with_hasher(FxBuildHasher));
        cx.declarations().unwrap_or(&NONE)
    }

    /// Gives `attribute` to the extern `symbol`.
    pub fn add(&mut self, symbol: Symbol, attribute: Attribute) {
        self.0.insert((symbol, attribute));
    }

    /// Whether `symbol` is an extern that has `attribute`.
    pub fn has(&self, symbol: Symbol, attribute: Attribute) -> bool {
        self.0.contains(&(symbol, attribute))
    }

    /// Whether any extern has `attribute`.
    pub fn any_has(&self, attribute: Attribute) -> bool {
        self.0.iter().any(|&(_, given)| given == attribute)
    }

    /// Whether `inst` calls an extern that has `attribute`.
    pub fn callee_has(&self, inst: &Inst, attribute: Attribute) -> bool {
        inst.callee().is_some_and(|callee| self.has(callee, attribute))
    }

    /// If `inst` calls an allocator, the variable that gets the new object, and the object's size.
    pub fn allocation(&self, inst: &Inst) -> Option<(Var, Operand)> {
        match &inst.kind {
            InstKind::Call {
                result: Some(result),
                callee: Callee::Direct { symbol },
                args,
                ..
            } if self.has(*symbol, Attribute::Allocator) => Some((result.var, args.first()?.value)),
            _ => None,
        }
    }
}
