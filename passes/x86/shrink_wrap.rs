//! Lets a function's early ways out do without its frame.
//!
//! A recursive function often returns at once, having pushed six registers for nothing. It needs
//! them even there, because the allocator has moved the arguments to where they will outlive the
//! calls. So this pass copies the blocks that lead from the entry to a return with no call. The copy
//! uses spare caller-saved registers for the saved ones and the slots, and moves the values to
//! their real homes only on its way to the rest of the function. `insert-prologues` then builds the
//! frame there (Chow, "Minimizing Register Usage Penalty at Procedure Calls", 1988).
//!
//! Run this after `lay-out-blocks`, which would not know a loop that the copy enters halfway.

mod stand_ins;

use std::collections::VecDeque;

use stand_ins::{Content, StandIn};

use crate::analysis::{BlockId, Cfg, Liveness};
use crate::framework::{Context, FunctionPass, Supply};
use crate::lang::x86::*;
use crate::symbol;

/// How many instructions it tries to copy, and how many fewer if the spare registers run out.
const BUDGETS: [usize; 3] = [40, 20, 10];

#[sic::pass]
pub struct ShrinkWrap;

impl FunctionPass for ShrinkWrap {
    const NAME: &str = "shrink-wrap";
    type Input = Patched;
    type Output = Patched;

    fn run(&self, Patched(mut function): Patched, cx: &Context) -> Patched {
        if function.frame.saved.is_empty() || function.convention().has_rigid_frames {
            return Patched(function);
        }
        let cfg = function.cfg();
        let mut regions =
            BUDGETS.iter().map_while(|&budget| early_ways_out(&function, &cfg, budget));
        if let Some((blocks, labels)) = regions.find_map(|it| copy(&function, &cfg, &it)) {
            function.blocks.splice(0..0, blocks);
            function.labels = labels;
            function.drop_unreachable_blocks();
            cx.count("functions shrink-wrapped", 1);
        }
        Patched(function)
    }
}

/// The blocks near the entry that lie on a way to a return with no call, if there is such a way.
fn early_ways_out(function: &Function, cfg: &Cfg, mut budget: usize) -> Option<Vec<BlockId>> {
    let (mut near, mut pending) = (Vec::new(), VecDeque::from([BlockId::ENTRY]));
    while let Some(id) = pending.pop_front() {
        let insts = &function.blocks[id].insts;
        if !near.contains(&id) && insts.len() <= budget && insts.iter().all(can_be_copied) {
            budget -= insts.len();
            near.push(id);
            pending.extend(cfg.successors(id));
        }
    }
    let returns = |&id: &BlockId| function.blocks[id].last().is_some_and(InstKind::leaves);
    let mut region: Vec<BlockId> = near.iter().copied().filter(returns).collect();
    while let Some(&id) = near.iter().find(|id| {
        !region.contains(id) && cfg.successors(**id).iter().any(|next| region.contains(next))
    }) {
        region.push(id);
    }
    region.sort();
    (!region.is_empty()).then_some(region)
}

fn can_be_copied(Inst { kind, .. }: &Inst) -> bool {
    let mut can = !matches!(kind, InstKind::Call { .. } | InstKind::JumpTable { .. });
    kind.operands(|operand, _, _| {
        can &= !operand.is_in_frame()
            || matches!(operand, Operand::Slot(Slot { area: Area::Local, .. }));
    });
    can
}

/// The copy of a region, then the blocks that lead from it to the rest, and the labels with theirs.
fn copy(function: &Function, cfg: &Cfg, region: &[BlockId]) -> Option<(Vec<Block>, Supply<Label>)> {
    let liveness = function.liveness(cfg, |_| true);
    let stand_ins = stand_ins::choose(function, region, &liveness)?;
    let contents = stand_ins::contents(function, cfg, region, &stand_ins);

    let mut labels = function.labels.clone();
    let original = |id: BlockId| &function.blocks[id];
    let copied: Vec<Label> =
        region.iter().map(|&id| labels.fresh_like(original(id).label)).collect();
    let (mut blocks, mut bridges) = (Vec::new(), Vec::new());
    for ((&id, &label), contents) in region.iter().zip(&copied).zip(&contents) {
        let is_loop_top = cfg.predecessors(id).iter().any(|it| *it >= id && region.contains(it));
        let align = original(id).align.filter(|_| is_loop_top || id == BlockId::ENTRY);
        let mut block = Block { label, align, insts: original(id).insts.clone() };
        block.insts.retain_mut(|inst| {
            inst.kind.map_places(|place| {
                stand_ins.iter().find(|it| it.home == place).map_or(place, |it| it.reg.into())
            });
            !inst.kind.is_self_move()
        });
        let targets = block.insts.iter_mut().flat_map(|inst| inst.kind.targets_mut());
        for (target, &next) in targets.zip(cfg.successors(id)) {
            if let Some(position) = region.iter().position(|&id| id == next) {
                *target = copied[position];
                continue;
            }
            let mut kinds = moves_home(&stand_ins, contents, &liveness, next)?;
            kinds.push(InstKind::jump(*target));
            *target = labels.fresh(symbol!("frame"));
            bridges.push((next, Block::of(*target, kinds, original(next).pos())));
        }
        blocks.push(block);
    }
    // The last may fall through to its target.
    bridges.sort_by_key(|&(next, _)| std::cmp::Reverse(next));
    blocks.extend(bridges.into_iter().map(|(_, bridge)| bridge));
    Some((blocks, labels))
}

/// The moves that put each value where the block `next` expects it.
fn moves_home(
    stand_ins: &[StandIn],
    contents: &[Content],
    liveness: &Liveness,
    next: BlockId,
) -> Option<Vec<InstKind>> {
    let is_live = |index: usize| liveness.live_in(next).contains(&(index as u32));
    let mut moves = Vec::new();
    for (&StandIn { home, reg }, &content) in stand_ins.iter().zip(contents) {
        match content {
            _ if !home.index().is_none_or(is_live) => {}
            Content::Value(size) => moves.push(InstKind::mov(size, home, reg)),
            Content::Nothing => {}
            Content::Unknown => return None,
        }
    }
    Some(moves)
}
