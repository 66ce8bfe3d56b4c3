//! Marks each call that changes nothing, as `pure` or `read-only`.
//!
//! A pass on one function must otherwise take any call to write all memory. With the marks,
//! `number-values` keeps loads across such a call and drops a repeated one, as in
//! `i < strlen(s)`, or `MAX(height(left), height(right))` where `MAX` is a macro.
//!
//! Each function starts with the effect of its own instructions, and hands it on to its callers
//! until nothing grows. So a recursion that does nothing else comes out pure.

use rustc_hash::FxHashMap;

use crate::framework::{Context, Error, Module, Pass, Symbol};
use crate::lang::tac::{Attribute, Callee, Effect, Inst, InstKind, Ssa};

/// Functions of C's library that the standard lets only read.
const READERS: [&str; 10] = [
    "memchr", "memcmp", "strchr", "strcmp", "strcspn", "strlen", "strncmp", "strrchr", "strspn",
    "strstr",
];

#[sic::pass]
pub struct MarkPureCalls;

impl Pass for MarkPureCalls {
    const NAME: &str = "mark-pure-calls";
    type Input = Module<Ssa>;
    type Output = Module<Ssa>;

    fn run(&self, mut module: Module<Ssa>, cx: &mut Context) -> Result<Module<Ssa>, Error> {
        let effects = effects(&module);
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
        Ok(module)
    }
}

/// The effect of each function that the module calls by name.
fn effects(module: &Module<Ssa>) -> FxHashMap<Symbol, Effect> {
    let mut effects = FxHashMap::default();
    for outside in &module.globals.externs {
        let reads = module.globals.on_c_library && READERS.contains(&outside.symbol.as_str());
        effects.insert(outside.symbol, if reads { Effect::ReadOnly } else { Effect::Any });
    }
    let mut callers: FxHashMap<Symbol, Vec<Symbol>> = FxHashMap::default();
    let hidden = module.globals.symbols_with(Attribute::NoIpa);
    for function in &module.functions {
        let mut own = if hidden.contains(&function.symbol) { Effect::Any } else { Effect::Pure };
        for inst in function.insts() {
            match plain_callee(inst) {
                Some(callee) => callers.entry(callee).or_default().push(function.symbol),
                None => own = own.max(inst.effect()),
            }
        }
        effects.insert(function.symbol, own);
    }

    // A function comes back here only when its effect grows, which it can do twice.
    let mut pending: Vec<Symbol> = callers.keys().copied().collect();
    while let Some(callee) = pending.pop() {
        let effect = effects[&callee];
        for &caller in callers.get(&callee).into_iter().flatten() {
            if effects[&caller] < effect {
                effects.insert(caller, effect);
                pending.push(caller);
            }
        }
    }
    effects
}

/// Whom it calls by name, with scalars alone. To pass an aggregate is itself to copy memory.
fn plain_callee(inst: &Inst) -> Option<Symbol> {
    match inst.kind {
        InstKind::Call { callee: Callee::Direct { symbol }, passing: None, .. } => Some(symbol),
        _ => None,
    }
}
