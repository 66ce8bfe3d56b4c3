//! Interprocedural constant propagation: gives a private function the constants that all its
//! callers pass.
//!
//!     fn f(x, m):                fn f(x, unused):
//!         return x % m     =>        m = 7
//!                                    return x % m
//!     f(a, 7) + f(b, 7)          f(a, 7) + f(b, 7)
//!
//! A size or a modulus then folds as if it were written in place, with no copy of the function. So
//! does the address of a table, or of a function to call back. A recursive call that passes a
//! parameter on unchanged does not count as another value. The calls stay as they are. See
//! Callahan, Cooper, Kennedy and Torczon, "Interprocedural Constant Propagation", 1986.
//!
//! A callee can be a constant too. A call through a known address first becomes a direct one, which
//! shows the function one more of its callers, and can be inlined.
//!
//! If the callers differ, or are not all in sight, a call may get its own copy of the function. That
//! is done only for a constant divisor, which saves the most.

mod callees;
mod clones;

use rustc_hash::FxHashMap;

use crate::framework::{Context, Error, Module, Symbol};
use crate::lang::tac::{
    Arg, Attribute, Callee, Definitions, Expr, Function, Inst, InstKind, Operand, Ssa,
};

#[sic::pass(known_as(
    "IPCP",
    "interprocedural constant propagation",
    "devirtualisation",
    "devirtualization"
))]
pub fn propagate_arguments(
    mut module: Module<Ssa>,
    cx: &mut Context,
) -> Result<Module<Ssa>, Error> {
    callees::make_direct(&mut module, cx);
    propagate(&mut module, cx);
    cx.count("functions cloned", clones::for_constant_divisors(&mut module));
    Ok(module)
}

fn propagate(module: &mut Module<Ssa>, cx: &Context) {
    let private = module.functions.iter().filter(|it| !it.exported && it.passing.is_plain());
    let mut given: Arguments =
        private.map(|it| (it.symbol, vec![Given::Never; it.params.len()])).collect();
    // Whoever has a function's address may pass anything.
    let taken = module.functions.iter().flat_map(|it| it.insts()).filter_map(Inst::symbol);
    let hidden = [Attribute::Used, Attribute::NoIpa].map(|it| module.globals.symbols_with(it));
    for symbol in taken.chain(module.globals.held_symbols()).chain(hidden.into_iter().flatten()) {
        given.remove(&symbol);
    }
    if given.is_empty() {
        return;
    }
    module.functions.iter().for_each(|caller| note_calls(caller, &mut given));

    for Ssa(function) in &mut module.functions {
        let is_constant = |given: &Given| matches!(given, Given::Always(_));
        let given = given.remove(&function.symbol).filter(|it| it.iter().any(is_constant));
        let Some(given) = given else { continue };
        let (mut start, reads) = (Vec::new(), function.use_counts());
        for (param, given) in function.params.iter_mut().zip(given) {
            if let (Given::Always(value), 1..) = (given, reads[param.var]) {
                start.push(Inst::assign(param.var, param.ty, value, function.pos));
                param.var = function.vars.fresh_like(param.var);
            }
        }
        cx.count("arguments propagated", start.len());
        function.blocks[0].insts.splice(..0, start);
    }
}

/// What the calls so far pass for one parameter.
#[derive(Clone, Copy, PartialEq)]
enum Given {
    Never,
    Always(Expr),
    Various,
}

type Arguments = FxHashMap<Symbol, Vec<Given>>;

fn note_calls(caller: &Function, given: &mut Arguments) {
    let definitions = Definitions::new(caller);
    for inst in caller.insts() {
        let InstKind::Call { callee: Callee::Direct { symbol }, ref args, .. } = inst.kind else {
            continue;
        };
        let params = given.get_mut(&symbol).into_iter().flatten();
        for (position, (known, &Arg { value, .. })) in params.zip(args).enumerate() {
            let new = match (value, definitions.of(value)) {
                _ if symbol == caller.symbol && value == caller.params[position].var.into() => {
                    continue;
                }
                (Operand::Const(_), _) => Given::Always(Expr::Copy { operand: value }),
                (_, Some(address @ Expr::Address { .. })) => Given::Always(address),
                _ => Given::Various,
            };
            *known = if *known == Given::Never || *known == new { new } else { Given::Various };
        }
    }
}
