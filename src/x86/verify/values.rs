//! The rules of values: registers and flags are defined wherever they are read.

use rustc_hash::FxHashMap;

use super::{Stage, each_inst};
use crate::InstKind::{Binary, Cmov, Jcc, MulImm, Set};
use crate::{
    BinaryOp, Block, Cond, Convention, Effect, Function, InstKind, Param, Place, Reg, RegSet, Size,
};
use sic_core::analysis::{BlockId, Cfg, Liveness};
use sic_core::framework::{Verdict, Violation};
use sic_core::require;

pub(super) fn verify(function: &Function, stage: Stage) -> Verdict {
    function.blocks.iter().try_for_each(flags)?;
    require!(
        stage >= Stage::Framed || !function.frame.zero_extends,
        "only a function with its prologue may rely on writes of 4 bytes to clear the rest"
    );

    let cfg = function.cfg();
    let given = given_at_entry(function, stage);
    let liveness = function.liveness(&cfg, |index| index < Reg::COUNT);
    for &id in cfg.reverse_postorder() {
        let has_params = stage == Stage::Selected && id == BlockId::ENTRY;
        let params = if has_params { &function.params[..] } else { &[] };
        widths(&function.blocks[id], params, function)?;
        clobbers(function, id, &liveness)?;
    }
    let at_entry = Liveness::at_entry(&cfg, function.register_bound(), function.accesses(Some));
    match at_entry.iter().find(|&&index| !given[index as usize]) {
        Some(&index) => unwritten_read(function, &cfg, index as usize),
        None => Ok(()),
    }
}

/// Whether each register holds a value as the function starts.
fn given_at_entry(function: &Function, stage: Stage) -> Vec<bool> {
    let convention = function.convention();
    let mut regs = function.incoming().registers;
    if function.variadic {
        regs = convention.variadic_registers();
    }
    if stage >= Stage::Framed {
        regs |= convention.callee_saved | Reg::Rsp;
    }
    let places: Vec<Place> = match stage {
        Stage::Selected => function.params.iter().map(|param| param.var.into()).collect(),
        _ => regs.iter().map(Place::Reg).collect(),
    };
    let mut given = vec![false; function.register_bound()];
    places.into_iter().filter_map(Place::index).for_each(|index| given[index] = true);
    given
}

fn each_effect(
    kind: &InstKind,
    convention: &Convention,
    mut check: impl FnMut(Effect) -> Verdict,
) -> Verdict {
    let mut verdict = Ok(());
    kind.effects(convention, |effect| {
        if verdict.is_ok() {
            verdict = check(effect);
        }
    });
    verdict
}

fn flags(block: &Block) -> Verdict {
    // A multiplication sets the overflow flag, but leaves most others undefined.
    let (mut are_set, mut overflow_is_set) = (false, false);
    each_inst(&block.insts, |kind| {
        match kind.flag_effect() {
            Some(Effect::ReadFlags) => {
                let reads_overflow = matches!(
                    kind,
                    Jcc { cond, .. } | Cmov { cond, .. } | Set { cond, .. }
                        if matches!(cond, Cond::Overflow | Cond::NoOverflow)
                );
                require!(
                    are_set || (reads_overflow && overflow_is_set),
                    "the flags are not set in this block, or are destroyed since"
                );
                if kind.changes_flags() {
                    (are_set, overflow_is_set) = (false, false);
                }
            }
            Some(effect) => {
                are_set = effect == Effect::WriteFlags;
                overflow_is_set = matches!(kind, Binary { op: BinaryOp::Imul, .. } | MulImm { .. });
            }
            None => {}
        }
        Ok(())
    })
}

/// Checks that no register is read at a larger size than its block last wrote it at.
fn widths(block: &Block, params: &[Param], function: &Function) -> Verdict {
    let mut written: FxHashMap<_, _> = params.iter().map(|it| (it.var.into(), it.size)).collect();
    each_inst(&block.insts, |kind| {
        each_effect(kind, function.convention(), |effect| {
            match effect {
                Effect::Write(place @ Place::Reg(_), Size::Dword)
                    if function.frame.zero_extends =>
                {
                    written.insert(place, Size::Qword);
                }
                Effect::Write(place @ (Place::Reg(_) | Place::Var(_)), size) => {
                    written.insert(place, size);
                }
                Effect::Read(place, size) => {
                    let has = written.get(&place).copied().unwrap_or(size);
                    require!(size <= has, "`{place}` is read as a {size}, but holds only a {has}");
                }
                Effect::Clobber(regs) => {
                    regs.iter().for_each(|reg| _ = written.remove(&reg.into()))
                }
                _ => {}
            }
            Ok(())
        })
    })
}

/// Checks that no caller-saved register is live across a call.
fn clobbers(function: &Function, id: BlockId, liveness: &Liveness) -> Verdict {
    let live_out = liveness.live_out(id).iter();
    let mut live: RegSet =
        live_out.map_while(|&index| Reg::ALL.get(index as usize)).copied().collect();
    each_inst(function.blocks[id].insts.iter().rev(), |kind| {
        let (mut reads, mut writes) = (RegSet::EMPTY, RegSet::EMPTY);
        each_effect(kind, function.convention(), |effect| {
            match effect {
                Effect::Read(Place::Reg(reg), _) => reads |= reg,
                Effect::Write(Place::Reg(reg), _) => writes |= reg,
                Effect::Clobber(regs) => {
                    let lost = live & regs;
                    require!(lost.is_empty(), "the call destroys {lost}, which is read later");
                }
                _ => {}
            }
            Ok(())
        })?;
        live = (live - writes) | reads;
        Ok(())
    })
}

/// Follows the paths on which a register is still unwritten, to point at the read.
fn unwritten_read(function: &Function, cfg: &Cfg, index: usize) -> Verdict {
    let mut seen = vec![false; cfg.block_count()];
    let mut pending = vec![BlockId::ENTRY];
    while let Some(id) = pending.pop() {
        let mut is_written = false;
        each_inst(&function.blocks[id].insts, |kind| {
            each_effect(kind, function.convention(), |effect| {
                match effect {
                    Effect::Read(place, _) if place.index() == Some(index) => {
                        require!(is_written, "`{place}` may be read before it is written");
                    }
                    Effect::Write(place, _) => is_written |= place.index() == Some(index),
                    _ => {}
                }
                Ok(())
            })
        })?;
        if !is_written {
            for &next in cfg.successors(id) {
                if !seen[next] {
                    seen[next] = true;
                    pending.push(next);
                }
            }
        }
    }
    Err(Violation::new("a register may be read before it is written"))
}
