//! Ends the live range of a counter at an increment that cannot sink.
//!
//!     next = p + 1           next = p + 1
//!     store [next], x  =>    store [next], x
//!     q = p + 3              q = next + 2
//!
//! The code after the increment reads the new value instead of the old, so the two can share a
//! register.

use crate::analysis::Cfg;
use crate::lang::tac::{BinaryOp, Expr, Function, Inst, InstKind, Var};

/// How many of the latest increments are remembered. More counters would not be in registers.
const MAX_COUNTERS: usize = 8;

/// Rewrites each `counter + constant` that follows the counter's increment without a join between.
pub fn read_new_values(function: &mut Function, cfg: &Cfg) {
    // For a variable that a jump passes on, the parameter that receives it.
    let mut receivers = function.vars.table(None);
    let ids = function.block_ids();
    for target in function.blocks.iter().flat_map(|block| block.end.targets()) {
        for (arg, param) in target.args.iter().zip(&function.blocks[ids[target.label]].params) {
            arg.var().into_iter().for_each(|var| receivers[var] = Some(param.var));
        }
    }
    let mut at_end: Vec<Vec<Increment>> = vec![Vec::new(); cfg.block_count()];
    for &id in cfg.reverse_postorder() {
        let mut done = match *cfg.predecessors(id) {
            [only] => at_end[only].clone(),
            _ => Vec::new(),
        };
        for inst in &mut function.blocks[id].insts {
            // A call may collect garbage, and only the old value is sure to point into its object.
            if matches!(inst.kind, InstKind::Call { .. }) {
                done.clear();
            }
            let Some(sum) = Increment::of(inst) else { continue };
            if receivers[sum.dest] == Some(sum.counter) {
                done.retain(|earlier| earlier.counter != sum.counter);
                done.insert(0, sum);
                done.truncate(MAX_COUNTERS);
            } else if let Some(earlier) = done.iter().find(|it| it.counter == sum.counter)
                && let InstKind::Assign { ty, value, .. } = &mut inst.kind
            {
                let right = ty.wrap(sum.amount.wrapping_sub(earlier.amount)).into();
                *value = Expr::Binary { op: BinaryOp::Add, left: earlier.dest.into(), right };
            }
        }
        at_end[id] = done;
    }
}

/// The instruction `dest = counter + amount`.
#[derive(Clone, Copy)]
pub struct Increment {
    pub dest: Var,
    pub counter: Var,
    amount: i64,
}

impl Increment {
    pub fn of(inst: &Inst) -> Option<Increment> {
        let InstKind::Assign {
            dest, value: Expr::Binary { op: BinaryOp::Add, left, right }, ..
        } = inst.kind
        else {
            return None;
        };
        Some(Increment { dest, counter: left.var()?, amount: right.constant()? })
    }
}
