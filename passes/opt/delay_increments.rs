//! Sinks the increment of a loop's counter down to its first use.
//!
//!     next = p + 1             store [p], x
//!     store [p], x       =>    next = p + 1
//!     goto loop(next)          goto loop(next)
//!
//! On the left, which is what `*p++ = x` gives, the live ranges of `p` and `next` overlap. They
//! then need two registers, and a copy in every iteration. On the right the register allocator can
//! coalesce them. A block parameter plus a constant moves only if all its uses are in one block of
//! the same loop.
//!
//! Where the increment cannot wait, the code after it reads the new value instead of the old: with
//! `next = p + 1`, a later `p + 3` becomes `next + 2`. That also ends the live range of `p`.

use std::mem::take;

use crate::analysis::{BlockId, Cfg, Dominators, Loops};
use crate::framework::Table;
use crate::lang::tac::{BinaryOp, Expr, Function, Inst, InstKind, Operand, Ssa, Var};

/// How many of the latest increments are remembered. More counters would not be in registers.
const MAX_COUNTERS: usize = 8;

#[sic::pass(by_functions, known_as("increment sinking"))]
pub fn delay_increments(Ssa(mut function): Ssa) -> Ssa {
    let cfg = function.cfg();
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    if loops.all().is_empty() {
        return Ssa(function);
    }
    let mut readers = function.vars.table(Readers::None);
    let mut is_param = function.vars.table(false);
    for (id, block) in cfg.blocks().zip(&function.blocks) {
        block.params.iter().for_each(|param| is_param[param.var] = true);
        block.operands(|operand| operand.var().into_iter().for_each(|var| readers[var].add(id)));
    }

    let mut waiting = function.vars.table(None);
    for (id, block) in cfg.blocks().zip(&mut function.blocks) {
        block.insts.retain(|inst| {
            if let Some(Increment { dest, counter, .. }) = Increment::of(inst)
                && let Readers::In(reader) = readers[dest]
                && is_param[counter]
                && loops.innermost(reader) == loops.innermost(id)
            {
                waiting[dest] = Some(inst.clone());
                return false;
            }
            true
        });
    }
    for block in &mut function.blocks {
        for inst in take(&mut block.insts) {
            inst.operands(|operand| release(operand, &mut waiting, &mut block.insts));
            block.insts.push(inst);
        }
        block.end.operands(|operand| release(operand, &mut waiting, &mut block.insts));
    }
    read_new_values(&mut function, &cfg);
    Ssa(function)
}

/// Rewrites each `counter + constant` that follows the counter's increment without a join between.
fn read_new_values(function: &mut Function, cfg: &Cfg) {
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

/// The blocks that read a variable.
#[derive(Clone, Copy, PartialEq)]
enum Readers {
    None,
    In(BlockId),
    Several,
}

impl Readers {
    fn add(&mut self, block: BlockId) {
        let is_only = [Readers::None, Readers::In(block)].contains(self);
        *self = if is_only { Readers::In(block) } else { Readers::Several };
    }
}

/// The instruction `dest = counter + amount`.
#[derive(Clone, Copy)]
struct Increment {
    dest: Var,
    counter: Var,
    amount: i64,
}

impl Increment {
    fn of(inst: &Inst) -> Option<Increment> {
        let InstKind::Assign {
            dest, value: Expr::Binary { op: BinaryOp::Add, left, right }, ..
        } = inst.kind
        else {
            return None;
        };
        Some(Increment { dest, counter: left.var()?, amount: right.constant()? })
    }
}

fn release(operand: &Operand, waiting: &mut Table<Var, Option<Inst>>, out: &mut Vec<Inst>) {
    out.extend(operand.var().and_then(|var| waiting[var].take()));
}
