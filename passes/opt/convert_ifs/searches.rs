//! Recognises the branch of a search, as in `if (a[i] < a[least]) least = i` or
//! `if (text[i] == word[k]) k++`.
//!
//! With a select, each iteration's load of `a[least]` must wait for the last iteration's
//! comparison. With a branch the processor overlaps the iterations, and predicts well: of `n`
//! random elements only about `ln n` are the least so far. Likewise, few letters match.
//!
//! A binary search or a heap also loads through the index that it chooses. But it computes the new
//! index from the old one, by a comparison that goes each way equally often. There a select is
//! better.

use rustc_hash::FxHashSet;

use crate::analysis::Cfg;
use crate::lang::tac::{Block, Cond, Definitions, Expr, Function, Inst, Operand, Target};

/// How many operators deep a value is followed.
const MAX_DEPTH: u32 = 6;

pub struct Searches {
    definitions: Definitions,
    /// The parameters of loops whose next value comes from a join, unlike a counter's.
    carried: FxHashSet<Operand>,
}

impl Searches {
    pub fn new(function: &Function, cfg: &Cfg) -> Searches {
        let mut is_param = function.vars.table(false);
        function.blocks.iter().flat_map(|it| &it.params).for_each(|it| is_param[it.var] = true);
        let (mut is_seen, mut carried) = (vec![false; cfg.block_count()], FxHashSet::default());
        for &id in cfg.reverse_postorder() {
            is_seen[id] = true;
            let jumps = function.blocks[id].end.targets().zip(cfg.successors(id));
            for (jump, &header) in jumps.filter(|&(_, &to)| is_seen[to]) {
                let pairs = function.blocks[header].params.iter().zip(&jump.args);
                let chosen = pairs.filter(|(_, arg)| arg.var().is_some_and(|var| is_param[var]));
                carried.extend(chosen.map(|(param, _)| Operand::Var(param.var)));
            }
        }
        Searches { definitions: Definitions::new(function), carried }
    }

    /// Whether `block` reads memory at a place that one exit keeps and the other replaces.
    pub fn is_step(&self, block: &Block, [then, otherwise]: [&Target; 2]) -> bool {
        let is_match = block.end.test().is_some_and(|it| matches!(it.cond, Cond::Eq | Cond::Ne));
        let pairs = then.args.iter().zip(&otherwise.args);
        pairs.flat_map(|(&a, &b)| [(a, b), (b, a)]).any(|(kept, new)| {
            let mut accesses = block.insts.iter().filter_map(Inst::access);
            let is_sought = match self.is_made_from(new, kept, MAX_DEPTH) {
                true => is_match && new != kept && kept.var().is_some(),
                false => self.carried.contains(&kept),
            };
            is_sought && accesses.any(|it| self.is_made_from(it.address, kept, MAX_DEPTH))
        })
    }

    fn is_made_from(&self, value: Operand, source: Operand, depth: u32) -> bool {
        let follow = |part| self.is_made_from(part, source, depth - 1);
        match self.definitions.of(value) {
            _ if value == source => true,
            _ if depth == 0 => false,
            Some(Expr::Copy { operand } | Expr::Unary { operand, .. }) => follow(operand),
            Some(Expr::Binary { left, right, .. }) => follow(left) || follow(right),
            _ => false,
        }
    }
}
