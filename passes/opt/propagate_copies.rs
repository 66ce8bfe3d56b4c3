//! Copy propagation: reads the original in place of each copy.
//!
//!     b = a        =>    c = a + 1
//!     c = b + 1
//!
//! A block parameter is a copy too if every jump gives it the same value, or the parameter itself.
//! That is the trivial phi function of Braun and others, "Simple and Efficient Construction of
//! Static Single Assignment Form", 2013.

use crate::framework::Table;
use crate::lang::tac::{Expr, Function, InstKind, Operand, Ssa, Var};

#[sic::pass(by_functions, known_as("copy propagation", "trivial phi elimination"))]
pub fn propagate_copies(Ssa(mut function): Ssa) -> Ssa {
    let mut originals = Originals(function.vars.table(None));
    let mut has_copies = false;
    for block in &mut function.blocks {
        block.insts.retain(|inst| match inst.kind {
            InstKind::Assign { dest, value: Expr::Copy { operand }, .. } => {
                originals.0[dest] = Some(operand);
                has_copies = true;
                false
            }
            _ => true,
        });
    }
    if has_trivial_param(&function, &mut originals) {
        find_trivial_params(&function, &mut originals);
        function.retain_params(|var| originals.0[var].is_none());
    } else if !has_copies {
        return Ssa(function);
    }
    for block in &mut function.blocks {
        block.operands_mut(|operand| *operand = originals.find(*operand));
    }
    Ssa(function)
}

/// What each copy is a copy of.
struct Originals(Table<Var, Option<Operand>>);

impl Originals {
    /// Follows copies of copies to their start, and compresses the path for the next time.
    fn find(&mut self, mut operand: Operand) -> Operand {
        while let Operand::Var(var) = operand
            && let Some(source) = self.0[var]
        {
            operand = source.var().and_then(|source| self.0[source]).unwrap_or(source);
            self.0[var] = Some(operand);
        }
        operand
    }
}

/// Whether some parameter gets only one value. Most functions have none, and this is quick to see.
fn has_trivial_param(function: &Function, originals: &mut Originals) -> bool {
    let mut candidates: usize = function.blocks.iter().map(|block| block.params.len()).sum();
    if candidates == 0 {
        return false;
    }
    // The first value that each parameter gets, and the parameter itself once it has had a second.
    let (ids, mut firsts) = (function.block_ids(), function.vars.table(None));
    for target in function.blocks.iter().flat_map(|block| block.end.targets()) {
        for (param, &arg) in function.blocks[ids[target.label]].params.iter().zip(&target.args) {
            let (itself, arg) = (Operand::Var(param.var), originals.find(arg));
            if arg != itself && ![arg, itself].contains(firsts[param.var].get_or_insert(arg)) {
                firsts[param.var] = Some(itself);
                candidates -= 1;
            }
        }
    }
    candidates > 0
}

fn find_trivial_params(function: &Function, originals: &mut Originals) {
    let (cfg, arguments) = (function.cfg(), function.arguments());
    // Going forwards settles joins that follow each other, and coming back settles nested loops.
    let order = cfg.reverse_postorder();
    for &id in order.iter().chain(order.iter().rev()) {
        for (position, param) in function.blocks[id].params.iter().enumerate() {
            if originals.0[param.var].is_none() {
                let args = arguments[function.blocks[id].label].iter().map(|args| args[position]);
                let mut others =
                    args.map(|arg| originals.find(arg)).filter(|&arg| arg != param.var.into());
                if let Some(first) = others.next()
                    && others.all(|arg| arg == first)
                {
                    originals.0[param.var] = Some(first);
                }
            }
        }
    }
}
