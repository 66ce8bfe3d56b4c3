//! Attributes: what the optimiser and the linker are asked to do with a function or a datum, and
//! what the optimiser is promised about an extern, whose body it cannot see.

use rustc_hash::{FxBuildHasher, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Callee, Effect, Globals, Inst, InstKind, Operand, Var};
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
    /// The definition yields to any other of its name. If this file has no definition, the program
    /// need not have one either, and the address is then null.
    Weak,
    /// Other files may define the datum too. The linker keeps the one that is initialised, or else
    /// the largest.
    Common,
    /// The definition may be in a shared library, where the dynamic linker replaces it with the
    /// first of its name in the process. That is known as interposition.
    Preemptible,
    /// The symbol is not seen outside the executable or shared library that defines it.
    Hidden,
    /// The symbol is seen outside its shared library, but that library always uses its own.
    Protected,
    /// Each thread has a copy of the datum. The symbol's address is not that of a copy, but the
    /// distance to it from the [thread pointer](super::THREAD_POINTER).
    ThreadLocal,
    /// The function or datum lies in the section of this name.
    Section { name: Symbol },
    /// The extern or the outside datum is in truth a second name for this file's own `target`.
    AliasOf { target: Symbol, exported: bool },
    /// The function is seldom called, so a path that leads to a call of it is unlikely.
    Cold,
    /// The program suggests inlining the function, or says that it is called often.
    InlineHint,
    /// The extern has no effect, and its arguments alone decide its result.
    Pure,
    /// The extern returns null, or an object that overlaps no other which is alive.
    FreshResult,
}

impl Attribute {
    /// Whether a symbol that has this attribute must be treated as if it had `other`.
    fn implies(self, other: Attribute) -> bool {
        use Attribute::*;
        match self {
            // The body that the optimiser sees may not be the one that runs.
            Weak | Preemptible if matches!(other, NoInline | NoClone | NoIpa) => true,
            // A copy would lie in the wrong section.
            Section { .. } if other == NoClone => true,
            AliasOf { .. } if other == Used => true,
            _ => self == other,
        }
    }
}

/// Gives one attribute to one symbol.
#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SymbolAttribute {
    pub symbol: Symbol,
    pub attribute: Attribute,
}

impl Globals {
    /// The functions and data that have this attribute, or another that implies it. The target of
    /// an alias is `Used`, since the optimiser does not see what is done through the alias.
    pub fn symbols_with(&self, attribute: Attribute) -> FxHashSet<Symbol> {
        let mut symbols = FxHashSet::default();
        for given in self.attributes.iter().filter(|it| it.attribute.implies(attribute)) {
            symbols.insert(given.symbol);
            if let (Attribute::AliasOf { target, .. }, Attribute::Used) =
                (given.attribute, attribute)
            {
                symbols.insert(target);
            }
        }
        symbols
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
    #[inline]
    pub fn has(&self, symbol: Symbol, attribute: Attribute) -> bool {
        self.0.contains(&(symbol, attribute))
    }

    /// The most that a call of the extern `symbol` does.
    pub fn effect(&self, symbol: Symbol) -> Effect {
        let promises = [(Attribute::Pure, Effect::Pure), (Attribute::ReadOnly, Effect::ReadOnly)];
        let promised = promises.into_iter().find(|&(attribute, _)| self.has(symbol, attribute));
        promised.map_or(Effect::Any, |(_, effect)| effect)
    }

    /// Whether any extern has `attribute`.
    pub fn any_has(&self, attribute: Attribute) -> bool {
        self.0.iter().any(|&(_, given)| given == attribute)
    }

    /// Whether `inst` calls an extern that has `attribute`.
    #[inline]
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
