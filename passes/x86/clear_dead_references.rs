//! Overwrites each address that will not be read again, so that the collector cannot follow it.
//!
//! The collector takes any word on the stack for a reference. Where every value has a slot of its
//! own, a temporary that once held the first node of a queue would keep all that came after it.
//!
//! A program that makes no objects is left as it is, and so is code that no call follows.

use rayon::prelude::*;

use crate::analysis::{BlockId, Cfg, Liveness};
use crate::framework::{Context, Error, Module, Pass};
use crate::lang::runtime::allocates;
use crate::lang::x86::allocation::excess;
use crate::lang::x86::{Effect, Function, Inst, InstKind, Lowered, Operand, Place, Size, Var};

#[sic::pass]
pub struct ClearDeadReferences;

impl Pass for ClearDeadReferences {
    const NAME: &str = "clear-dead-references";
    type Input = Module<Lowered>;
    type Output = Module<Lowered>;

    fn run(&self, mut module: Module<Lowered>, _: &mut Context) -> Result<Module<Lowered>, Error> {
        if module.globals.externs.iter().any(|it| allocates(it.symbol)) {
            let callers = module.functions.par_iter_mut().filter(|function| function.makes_calls());
            callers.for_each(|function| clear(function));
        }
        Ok(module)
    }
}

fn clear(function: &mut Function) {
    let (mut suspects, cfg) = (possible_addresses(function), function.cfg());
    for var in excess(function, &cfg, suspects.iter().flatten().map(|&var| (var, 1.0))) {
        Place::Var(var).index().into_iter().for_each(|index| suspects[index] = None);
    }
    let liveness = function.liveness(&cfg, |index| suspects[index].is_some());
    let convention = function.convention();
    let mut is_live = vec![false; suspects.len()];
    let (mut reads, mut writes) = (Vec::new(), Vec::new());
    for id in cfg.blocks() {
        let clearing = |index: usize, beside: &Inst| {
            suspects[index]
                .map(|var| InstKind::mov(Size::Qword, var, Operand::Imm(0)).at(beside.pos))
        };
        liveness.live_out(id).iter().for_each(|&index| is_live[index as usize] = true);
        let mut call_may_follow = !cfg.successors(id).is_empty();
        let mut backwards = Vec::with_capacity(2 * function.blocks[id].insts.len());
        for inst in std::mem::take(&mut function.blocks[id].insts).into_iter().rev() {
            reads.clear();
            writes.clear();
            inst.kind.effects(convention, |effect| match effect {
                Effect::Read(place, _) => reads.extend(place.index()),
                Effect::Write(place, _) => writes.extend(place.index()),
                _ => {}
            });
            for &index in reads.iter().chain(&writes) {
                if !std::mem::replace(&mut is_live[index], true) && call_may_follow {
                    backwards.extend(clearing(index, &inst).filter(|_| !inst.kind.ends_block()));
                }
            }
            writes.iter().for_each(|&index| is_live[index] = false);
            reads.iter().for_each(|&index| is_live[index] = true);
            call_may_follow |= matches!(inst.kind, InstKind::Call { .. });
            backwards.push(inst);
        }
        if let Some(first) = backwards.last().filter(|_| call_may_follow).cloned() {
            let dying = dying_on_the_way_in(id, &cfg, &liveness);
            backwards
                .extend(dying.filter(|&it| !is_live[it]).filter_map(|it| clearing(it, &first)));
        }
        liveness.live_in(id).iter().for_each(|&index| is_live[index as usize] = false);
        backwards.reverse();
        function.blocks[id].insts = backwards;
    }
}

/// What is live as any predecessor ends, for the sake of this block or of another.
fn dying_on_the_way_in(id: BlockId, cfg: &Cfg, liveness: &Liveness) -> impl Iterator<Item = usize> {
    let ends = cfg.predecessors(id).iter().flat_map(|&from| liveness.live_out(from));
    let mut indices: Vec<usize> = ends.map(|&index| index as usize).collect();
    indices.sort_unstable();
    indices.dedup();
    indices.into_iter()
}

/// By [index](Place::index), the variables that get a whole word other than a constant or a number
/// that was widened.
fn possible_addresses(function: &Function) -> Vec<Option<Var>> {
    let mut suspects = vec![None; function.register_bound()];
    for inst in function.insts() {
        if let InstKind::Mov { size: Size::Qword, dest: Operand::Var(var), src }
        | InstKind::Lea { size: Size::Qword, dest: Operand::Var(var), src }
        | InstKind::Cmov { size: Size::Qword, dest: Operand::Var(var), src, .. }
        | InstKind::Binary { size: Size::Qword, dest: Operand::Var(var), src, .. } = &inst.kind
            && !src.is_imm()
            && let Some(index) = Place::Var(*var).index()
        {
            suspects[index] = Some(*var);
        }
    }
    suspects
}
