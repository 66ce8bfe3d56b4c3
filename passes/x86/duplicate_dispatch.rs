//! Gives each case of a switch in a loop its own copy of the dispatch: the code that jumps to the
//! next case.
//!
//!     dispatch:                        dispatch:
//!         jump-table op [a, b]             jump-table op [a, b]
//!     a:  ...                          a:  ...
//!         jmp dispatch          =>         jump-table op [a, b]
//!     b:  ...                          b:  ...
//!         jmp dispatch                     jump-table op [a, b]
//!
//! A bytecode interpreter spends its time in such a loop. This tail duplication turns it into
//! threaded code: an iteration takes one jump rather than two, and the branch predictor can learn
//! what tends to follow each case. See Ertl and Gregg, "The Structure and Performance of Efficient
//! Interpreters", 2003.
//!
//! Run this after `lay-out-blocks` and `align-loops`, because its result is not a natural loop.

use std::mem::take;

use crate::analysis::{BlockId, Cfg, Dominators, Loops};
use crate::framework::Context;
use crate::lang::x86::{Block, Function, InstKind, Patched};

/// The most instructions in one copy.
const MAX_LENGTH: usize = 24;

/// Up to this length, a copy is hardly larger than the jump that it replaces. A longer one is not
/// made after a call, beside which one more jump costs little.
const SHORT: usize = 8;

/// The copies may have this many instructions in all, or else twice as many as their loop. A loop
/// that needs more does so little in each case that it is no interpreter.
const MIN_BUDGET: usize = 256;

/// A path gets no copy if it runs this many times less often than an average case.
const RARITY: f32 = 16.0;

/// Each copy adds a control-flow edge for each entry of the jump table. This limits their total.
const MAX_EDGES: usize = 1 << 17;

#[sic::pass(by_functions, known_as("threaded code"))]
pub fn duplicate_dispatch(Patched(mut function): Patched, cx: &Context) -> Patched {
    let is_table = |block: &Block| matches!(block.last(), Some(InstKind::JumpTable { .. }));
    if !function.blocks.iter().any(is_table) {
        return Patched(function);
    }
    let cfg = function.cfg();
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    let frequencies = function.frequencies(&cfg, &loops);
    let mut loop_lengths = vec![0; loops.all().len()];
    for (id, block) in cfg.blocks().zip(&function.blocks) {
        if let Some(own) = loops.innermost(id) {
            loop_lengths[own.0 as usize] += block.insts.len();
        }
    }
    // The blocks to put after each block.
    let mut copies: Vec<Vec<Block>> = vec![Vec::new(); cfg.block_count()];
    let mut edges_left = MAX_EDGES;
    for table in cfg.blocks().filter(|&id| is_table(&function.blocks[id])).collect::<Vec<_>>() {
        let Some(path) = dispatch(&function, &cfg, &loops, table) else { continue };
        let length: usize = path.iter().map(|&id| function.blocks[id].insts.len()).sum();
        let average = frequencies[table] / cfg.successors(table).len() as f32;
        let deserves_copy = |&id: &BlockId| {
            cfg.successors(id).len() == 1
                && loops.innermost(id) == loops.innermost(table)
                && frequencies[id] * RARITY >= average
                && (length <= SHORT || !function.blocks[id].makes_calls())
        };
        let cases: Vec<_> =
            cfg.predecessors(path[0]).iter().copied().filter(deserves_copy).collect();
        let loop_length = loops.innermost(table).map_or(0, |own| loop_lengths[own.0 as usize]);
        if cases.len() * length > MIN_BUDGET.max(2 * loop_length) {
            continue;
        }
        for case in cases {
            let Some(left) = edges_left.checked_sub(cfg.successors(table).len()) else { break };
            edges_left = left;
            copies[case].extend(copy(&mut function, &path));
            cx.count("dispatches duplicated", 1);
        }
    }

    for (mut block, copy) in take(&mut function.blocks).into_iter().zip(copies) {
        block.retarget(|_| copy.first().map(|first| first.label));
        function.blocks.push(block);
        function.blocks.extend(copy);
    }
    function.drop_unreachable_blocks();
    Patched(function)
}

/// The dispatch: the blocks that lead from where the loop's cases meet to its jump table, if they
/// are short enough to copy.
fn dispatch(function: &Function, cfg: &Cfg, loops: &Loops, table: BlockId) -> Option<Vec<BlockId>> {
    let own_loop = loops.innermost(table)?;
    let (mut path, mut length) = (vec![table], 0);
    loop {
        length += function.blocks[path[0]].insts.len();
        if length > MAX_LENGTH {
            return None;
        }
        let mut inside =
            cfg.predecessors(path[0]).iter().filter(|&&it| loops.innermost(it) == Some(own_loop));
        match (inside.next(), inside.next()) {
            (Some(_), Some(_)) => return Some(path),
            (Some(only), None) if !path.contains(only) => path.insert(0, *only),
            _ => return None,
        }
    }
}

fn copy(function: &mut Function, path: &[BlockId]) -> Vec<Block> {
    let mut blocks: Vec<Block> = path.iter().map(|&id| function.blocks[id].clone()).collect();
    for position in 0..blocks.len() {
        let (old, new) =
            (blocks[position].label, function.labels.fresh_like(blocks[position].label));
        (blocks[position].label, blocks[position].align) = (new, None);
        if let Some(before) = position.checked_sub(1) {
            blocks[before].retarget(|label| (label == old).then_some(new));
        }
    }
    blocks
}
