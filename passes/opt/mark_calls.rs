//! Function attribute inference: finds whether each function writes memory and whether it returns,
//! and marks its calls accordingly.
//!
//!     fn square(x) { return x * x }          fn square(x) { return x * x }
//!     y = call square(a)               =>    y = call square(a) pure
//!     n = call strlen(s)                     n = call strlen(s) read-only
//!     call fail()                            call fail()
//!     goto next                              unreachable
//!
//! A pass on one function must otherwise assume that any call writes all memory. With the marks,
//! `number-values` keeps loads across such a call and drops a repeated one, as in `i < strlen(s)`,
//! or `MAX(height(left), height(right))` where `MAX` is a macro.
//!
//! The strongly connected components of the call graph are visited bottom-up. All the functions of
//! one get the greatest effect of their instructions and of their other callees, so a recursion
//! that does nothing else comes out pure. What a function does with its own stack objects does not
//! count. An extern may do anything, unless it has the attribute `Pure` or `ReadOnly`.
//! See Muchnick, "Advanced Compiler Design and Implementation", chapter 19.

mod rare;

use rustc_hash::FxHashMap;

use crate::analysis::Component;
use crate::framework::{Context, Module, Symbol};
use crate::lang::runtime;
use crate::lang::tac::{Attribute, Callee, Effect, Inst, InstKind, Ssa, call_graph};

#[sic::pass(known_as(
    "function attribute inference",
    "purity analysis",
    "side-effect analysis",
    "mod/ref analysis",
    "noreturn discovery"
))]
pub fn mark_calls(mut module: Module<Ssa>, cx: &mut Context) -> Module<Ssa> {
    let components = call_graph(&module.functions).components();
    rare::mark(&mut module, &components);
    let effects = effects(&module, &components, cx);
    let blocks = module.functions.iter_mut().flat_map(|Ssa(function)| &mut function.blocks);
    for inst in blocks.flat_map(|block| &mut block.insts) {
        if let Some(&known) = plain_callee(inst).and_then(|callee| effects.get(&callee))
            && let InstKind::Call { effect, .. } = &mut inst.kind
            && known < *effect
        {
            *effect = known;
            cx.count("calls marked", 1);
        }
    }
    module
}

/// The effect of each function that the module calls by name.
fn effects(
    module: &Module<Ssa>,
    components: &[Component],
    cx: &Context,
) -> FxHashMap<Symbol, Effect> {
    let mut effects = FxHashMap::default();
    let externs = runtime::extern_attributes(&module.globals, cx.settings.target);
    for outside in &module.globals.externs {
        effects.insert(outside.symbol, externs.effect(outside.symbol));
    }
    let opaque = module.globals.symbols_with(Attribute::NoIpa);
    for component in components {
        let functions = component.nodes.iter().map(|&node| &module.functions[node]);
        let mut effect = Effect::Pure;
        for function in functions.clone() {
            if opaque.contains(&function.symbol) {
                effect = Effect::Any;
            }
            for inst in function.insts_seen_by_callers() {
                effect = effect.max(match plain_callee(inst) {
                    // A callee with no effect yet is in this component, and so is counted anyway.
                    Some(callee) => effects.get(&callee).copied().unwrap_or(Effect::Pure),
                    None => inst.effect(),
                });
            }
        }
        effects.extend(functions.map(|function| (function.symbol, effect)));
    }
    effects
}

/// The callee of a direct call that passes only scalars. Passing an aggregate copies memory, which
/// is an effect of its own.
fn plain_callee(inst: &Inst) -> Option<Symbol> {
    match inst.kind {
        InstKind::Call { callee: Callee::Direct { symbol }, passing: None, .. } => Some(symbol),
        _ => None,
    }
}
