//! Drops a comparison whose outcome the flags already hold.
//!
//! Arithmetic leaves in the flags whether its result is zero or negative, and two conditional moves
//! often ask the same question. After a comparison with 0, "less" becomes "sign": arithmetic gets
//! that right even when it overflows, and a `cmov` that reads just one flag is quicker on AMD's Zen 5.
//!
//! Run this after `apply-peepholes`, which turns `cmp r, 0` into `test r, r`.

use crate::framework::{Context, FunctionPass};
use crate::lang::x86::InstKind::{Binary, Cmov, Cmp, Jcc, Set, Test, Unary};
use crate::lang::x86::{Cond, Convention, Effect, Inst, InstKind, Operand, Patched, RegSet};

/// How many instructions back the flags may have been set.
const MAX_DISTANCE: usize = 16;

#[sic::pass]
pub struct ReuseFlags;

impl FunctionPass for ReuseFlags {
    const NAME: &str = "reuse-flags";
    type Input = Patched;
    type Output = Patched;

    fn run(&self, Patched(mut function): Patched, cx: &Context) -> Patched {
        let (convention, mut dropped) = (function.convention(), 0);
        for block in &mut function.blocks {
            let mut position = 0;
            let repeats = repeats(&mut block.insts, convention);
            block.insts.retain(|_| {
                position += 1;
                repeats.binary_search(&(position - 1)).is_err()
            });
            dropped += repeats.len();
        }
        cx.count("comparisons dropped", dropped);
        Patched(function)
    }
}

/// The positions of the comparisons that are not needed.
fn repeats(insts: &mut [Inst], convention: &Convention) -> Vec<usize> {
    let (mut repeats, mut last_setter) = (Vec::new(), None);
    for position in 0..insts.len() {
        let (earlier, rest) = insts.split_at_mut(position);
        let [Inst { kind, .. }, later @ ..] = rest else { break };
        if !changes_flags(kind) {
            continue;
        }
        let is_with_zero = matches!(kind, Test { left, right, .. } if left == right);
        let asks_little = is_with_zero && ask_for_sign(later);
        let is_repeat = last_setter.is_some_and(|setter: usize| {
            let setter_kind = &earlier[setter].kind;
            position - setter <= MAX_DISTANCE
                && (setter_kind == kind || (asks_little && computes(setter_kind, kind)))
                && compares_the_same(kind, &earlier[setter + 1..], convention)
        });
        match is_repeat {
            true => repeats.push(position),
            false => last_setter = Some(position),
        }
    }
    repeats
}

fn changes_flags(kind: &InstKind) -> bool {
    matches!(kind.flag_effect(), Some(Effect::WriteFlags | Effect::ClobberFlags))
}

/// Rewrites the conditions that follow a comparison with 0. Says if zero and sign settle them all.
fn ask_for_sign(later: &mut [Inst]) -> bool {
    let mut settled = true;
    for inst in later.iter_mut().take_while(|inst| !changes_flags(&inst.kind)) {
        if let Jcc { cond, .. } | Cmov { cond, .. } | Set { cond, .. } = &mut inst.kind {
            match cond {
                Cond::Lt => *cond = Cond::Sign,
                Cond::Ge => *cond = Cond::NoSign,
                Cond::Eq | Cond::Ne | Cond::Sign | Cond::NoSign => {}
                _ => settled = false,
            }
        }
    }
    settled
}

/// Whether `setter` leaves the flags of the value that `test` looks at.
fn computes(setter: &InstKind, test: &InstKind) -> bool {
    match (setter, test) {
        (Binary { size, dest, .. } | Unary { size, dest, .. }, Test { size: tested, left, .. }) => {
            (size, dest) == (tested, left) && setter.flag_effect() == Some(Effect::WriteFlags)
        }
        _ => false,
    }
}

/// Whether `kind` compares only constants, and registers that nothing in `between` has changed.
fn compares_the_same(kind: &InstKind, between: &[Inst], convention: &Convention) -> bool {
    let (Cmp { left, right, .. } | Test { left, right, .. }) = kind else { return false };
    let written = |inst: &Inst| inst.kind.real_registers(convention).1;
    let written = between.iter().fold(RegSet::EMPTY, |all, inst| all | written(inst));
    [left, right].into_iter().all(|operand| match *operand {
        Operand::Reg(reg) => !written.contains(reg),
        _ => operand.is_imm(),
    })
}
