//! Global value numbering (GVN): reuses a value that a dominating instruction has already computed.
//!
//!     x = a + b             x = a + b
//!     y = b + a             store [p], x
//!     store [p], y    =>    return x
//!     z = load [p]
//!     return z
//!
//! This is common subexpression elimination (CSE) over the dominator tree, with a hash table from
//! each expression to the first variable that held it. A division that has been checked once is not
//! checked again.
//!
//! A load reuses what was last loaded from its address or stored there, if alias analysis shows
//! that no write in between clobbers it. A call that `mark-calls` has marked is reused in the
//! same way, and other calls are left alone. See Briggs, Cooper and Simpson, "Value Numbering",
//! 1997.

mod memory;

use indexmap::IndexMap;
use indexmap::map::Entry;
use memory::Memory;
use rustc_hash::FxBuildHasher;

use crate::analysis::{BlockId, Dominators};
use crate::framework::Context;
use crate::lang::tac::{AliasAnalysis, Expr, ExternAttributes, Inst, InstKind, Operand, Ssa, Ty};

#[sic::pass(
    by_functions,
    known_as(
        "GVN",
        "global value numbering",
        "CSE",
        "common subexpression elimination",
        "redundant load elimination",
        "store-to-load forwarding"
    )
)]
pub fn number_values(Ssa(mut function): Ssa, cx: &Context) -> Ssa {
    let cfg = function.cfg();
    let dominators = Dominators::new(&cfg);
    let reads = |inst: &Inst| matches!(inst.kind, InstKind::Load { .. }) || inst.is_marked_call();
    let mut memory = function.insts().any(reads).then(|| {
        Memory::new(
            &function,
            AliasAnalysis::new(&function, &cfg, &dominators, ExternAttributes::of(cx)),
        )
    });
    // For each redundant variable, its leader: the first value that is equal to it.
    let mut leaders = function.vars.table(None);
    // The walk never returns below a block that it has left, so entries may be overwritten.
    // This map scatters only the entries' numbers, so even a huge function's stays in the
    // cache.
    let mut seen: IndexMap<ValueKey, (BlockId, Option<Operand>), _> =
        IndexMap::with_capacity_and_hasher(function.size(), FxBuildHasher);
    let mut reused = 0;

    for &id in dominators.preorder() {
        if let Some(memory) = &mut memory {
            memory.enter(id, &dominators);
        }
        let (block, mut position) = (&mut function.blocks[id], 0);
        block.insts.retain_mut(|inst| {
            inst.operands_mut(|operand| operand.substitute(&leaders));
            if let Some(memory) = &mut memory {
                memory.visit(inst, (id, position), &dominators);
            }
            position += 1;

            let dest = inst.result().map(|(dest, _)| dest);
            let first = match (&inst.kind, ValueKey::of(&inst.kind)) {
                (&InstKind::Assign { value: Expr::Copy { operand }, .. }, _) => Some(operand),
                (_, None) => return true,
                (_, Some(key)) => match seen.entry(key) {
                    Entry::Occupied(it) if dominators.dominates(it.get().0, id) => it.get().1,
                    entry => {
                        entry.insert_entry((id, dest.map(Operand::Var)));
                        return true;
                    }
                },
            };
            if let Some(dest) = dest {
                leaders[dest] = first;
            }
            reused += 1;
            false
        });
        block.end.operands_mut(|operand| operand.substitute(&leaders));
    }
    cx.count("values reused", reused);
    Ssa(function)
}

/// The key of the value table: what an instruction computes, in a canonical form.
#[derive(PartialEq, Eq, Hash)]
enum ValueKey {
    Compute(Ty, Expr),
    CheckDivision(Ty, Operand, Operand),
}

impl ValueKey {
    fn of(inst: &InstKind) -> Option<ValueKey> {
        match *inst {
            InstKind::Assign { ty, value, .. } => Some(ValueKey::Compute(ty, ordered(value))),
            InstKind::CheckDivision { ty, dividend, divisor } => {
                Some(ValueKey::CheckDivision(ty, dividend, divisor))
            }
            _ => None,
        }
    }
}

/// Makes `a + b` and `b + a` look the same, whether or not they may wrap.
fn ordered(value: Expr) -> Expr {
    match value {
        Expr::Binary { op, left, right } if op.commutes() && right.precedes(left) => {
            Expr::Binary { op: op.wrapping(), left: right, right: left }
        }
        Expr::Binary { op, left, right } => Expr::Binary { op: op.wrapping(), left, right },
        Expr::Compare { test } => Expr::Compare { test: test.ordered() },
        _ => value,
    }
}
