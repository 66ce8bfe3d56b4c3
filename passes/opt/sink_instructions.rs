//! Code sinking: moves a computation down towards the uses of its result.
//!
//!         t = a * b                      if (c) goto other
//!         if (c) goto other      =>      t = a * b
//!         return t                       return t
//!
//! The other side then does not compute it, and needs no register for it. An instruction moves only
//! into a block with one predecessor, so it never enters a loop or runs more often than before. It
//! does not move past a call, which its operands would then have to survive.
//!
//! The exception is an instruction whose uses are all in one block of a loop that runs less often than
//! the loop is entered, as one case of a large switch does. `hoist-invariants` took it from there, and
//! it goes back.
//!
//! The increment of a loop's counter goes further, right down to its first use, if all its uses are
//! in one block of the same loop. In `next = p + 1; store [p], x`, which is what `*p++ = x` gives,
//! `p` and `next` are live together. Once the increment is last, they can share a register.
//!
//! Value numbering and `sink-addresses` leave many such computations behind, so this pass comes
//! late. It is a simple form of partial dead code elimination (Knoop, Rüthing and Steffen, "Partial
//! Dead Code Elimination", 1994).

mod increments;

use std::mem::take;

use increments::Increment;

use crate::analysis::{BlockId, Cfg, Dominators, Frequencies, Loops};
use crate::framework::{Context, Table};
use crate::lang::tac::{Inst, InstKind, Operand, Ssa, Var};

/// How many branches an instruction may move past.
const MAX_STEPS: usize = 8;

#[sic::pass(
    by_functions,
    known_as("code sinking", "increment sinking", "partial dead code elimination")
)]
pub fn sink_instructions(Ssa(mut function): Ssa, cx: &Context) -> Ssa {
    let cfg = function.cfg();
    if !cfg.blocks().all(|id| cfg.is_reachable(id)) {
        return Ssa(function);
    }
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    let has_loops = !loops.all().is_empty();
    let mut is_param = function.vars.table(false);
    function.blocks.iter().flat_map(|it| &it.params).for_each(|param| is_param[param.var] = true);
    let mut uses = Uses {
        cfg: &cfg,
        dominators: &dominators,
        loops: &loops,
        frequencies: has_loops.then(|| function.frequencies(&cfg, &loops)),
        has_call: function.blocks.iter().map(|it| it.insts.iter().any(is_call)).collect(),
        spans: function.vars.table(None),
    };
    // What moves to the start of each block, last first.
    let mut arrivals: Vec<Vec<Inst>> = vec![Vec::new(); cfg.block_count()];
    // The increments that move to their first use.
    let mut waiting = function.vars.table(None);

    // In this order every use of a variable has found its place before the definition is reached.
    for &id in dominators.preorder().iter().rev() {
        let block = &mut function.blocks[id];
        block.end.operands(|operand| uses.add(operand, id));
        let (mut kept, mut precedes_call) = (Vec::with_capacity(block.insts.len()), false);
        for inst in take(&mut block.insts).into_iter().rev() {
            precedes_call |= is_call(&inst);
            let place = match inst.kind {
                InstKind::Assign { dest, .. } => match uses.rare_user(dest, id) {
                    Some(user) if reads_one_variable_at_most(&inst) => user,
                    _ if precedes_call => id,
                    _ => uses.past_branches(dest, id),
                },
                _ => id,
            };
            if has_loops
                && let Some(Increment { dest, counter, .. }) = Increment::of(&inst)
                && is_param[counter]
                && let Some(user) = uses.sole_user(dest)
                && loops.innermost(user) == loops.innermost(place)
            {
                uses.add(&counter.into(), user);
                waiting[dest] = Some(inst);
                continue;
            }
            inst.operands(|operand| uses.add(operand, place));
            if place == id { kept.push(inst) } else { arrivals[place].push(inst) }
        }
        kept.reverse();
        block.insts = kept;
    }
    let mut release = |operand: &Operand, out: &mut Vec<Inst>| {
        out.extend(operand.var().and_then(|var| waiting[var].take()));
    };
    for (block, arrivals) in function.blocks.iter_mut().zip(arrivals) {
        cx.count("instructions sunk", arrivals.len());
        for inst in arrivals.into_iter().rev().chain(take(&mut block.insts)) {
            inst.operands(|operand| release(operand, &mut block.insts));
            block.insts.push(inst);
        }
        block.end.operands(|operand| release(operand, &mut block.insts));
    }
    if has_loops {
        increments::read_new_values(&mut function, &cfg);
    }
    Ssa(function)
}

fn is_call(inst: &Inst) -> bool {
    matches!(inst.kind, InstKind::Call { .. })
}

/// Whether moving it later makes no more variables live than before.
fn reads_one_variable_at_most(inst: &Inst) -> bool {
    let mut count = 0;
    inst.operands(|operand| count += usize::from(operand.var().is_some()));
    count <= 1
}

/// Where each variable is used, and so where its definition may go.
struct Uses<'a> {
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    loops: &'a Loops,
    /// How often each block runs. They are estimated only if there is a loop.
    frequencies: Option<Frequencies>,
    has_call: Vec<bool>,
    /// The first and the last block with a use, in a preorder of the dominator tree. A block that
    /// dominates these two dominates all the uses.
    spans: Table<Var, Option<[BlockId; 2]>>,
}

impl Uses<'_> {
    fn add(&mut self, operand: &Operand, block: BlockId) {
        let Some(var) = operand.var() else { return };
        let rank = |id: &BlockId| self.dominators.rank(*id);
        let [first, last] = self.spans[var].unwrap_or([block; 2]);
        self.spans[var] = Some([
            std::cmp::min_by_key(first, block, rank),
            std::cmp::max_by_key(last, block, rank),
        ]);
    }

    /// The block that has all the uses of `var`, if one has.
    fn sole_user(&self, var: Var) -> Option<BlockId> {
        self.spans[var].and_then(|[first, last]| (first == last).then_some(first))
    }

    /// That block, if it lies in a deeper loop than `block` and yet runs much less often.
    fn rare_user(&self, var: Var, block: BlockId) -> Option<BlockId> {
        let frequencies = self.frequencies.as_ref()?;
        self.sole_user(var).filter(|&user| {
            self.loops.depth(user) > self.loops.depth(block)
                && frequencies[user] < frequencies[block] / 2.0
        })
    }

    /// The furthest block that the definition of `var` can reach from `block` through branches.
    fn past_branches(&self, var: Var, mut block: BlockId) -> BlockId {
        for _ in 0..MAX_STEPS {
            let Some(next) = self.sole_successor(var, block) else { break };
            block = next;
            if self.has_call[block] {
                break;
            }
        }
        block
    }

    /// The successor of `block` that has no other predecessor, and dominates all uses of `var`.
    fn sole_successor(&self, var: Var, block: BlockId) -> Option<BlockId> {
        let span = self.spans[var].filter(|&[first, _]| first != block)?;
        self.cfg.successors(block).iter().copied().find(|&next| {
            span.iter().all(|&user| self.dominators.dominates(next, user))
                && self.cfg.predecessors(next).len() == 1
        })
    }
}
