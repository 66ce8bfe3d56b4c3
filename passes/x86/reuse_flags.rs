//! Deletes a comparison whose outcome the flags already hold.
//!
//!     sub ecx, 1              sub ecx, 1
//!     test ecx, ecx    =>
//!     jne loop                jne loop
//!
//! Arithmetic sets the flags to say whether its result is zero or negative, and two conditional
//! moves often test the same comparison. After a comparison with 0, the condition "less" becomes
//! "sign". Arithmetic sets the sign flag correctly even when it overflows, and a `cmov` that reads
//! just one flag is quicker on AMD's Zen 5.
//!
//! Run this after `apply-peepholes`, which turns `cmp r, 0` into `test r, r`. This is a peephole
//! optimisation too: see Aho, Lam, Sethi and Ullman, Compilers, chapter 8.

use crate::framework::Context;
use crate::lang::x86::InstKind::{Binary, Cmov, Cmp, Jcc, Set, Test, Unary};
use crate::lang::x86::{Cond, Convention, Effect, Inst, InstKind, Operand, Patched, RegSet};

/// How many instructions back the flags may have been set.
const MAX_DISTANCE: usize = 16;

#[sic::pass(by_functions, known_as("compare elimination", "redundant comparison elimination"))]
pub fn reuse_flags(Patched(mut function): Patched, cx: &Context) -> Patched {
    let (convention, mut dropped) = (function.convention(), 0);
    for block in &mut function.blocks {
        let mut position = 0;
        let redundant = redundant(&mut block.insts, convention);
        block.insts.retain(|_| {
            position += 1;
            redundant.binary_search(&(position - 1)).is_err()
        });
        dropped += redundant.len();
    }
    cx.count("comparisons dropped", dropped);
    Patched(function)
}

/// The positions of the comparisons that are not needed.
fn redundant(insts: &mut [Inst], convention: &Convention) -> Vec<usize> {
    let (mut redundant, mut last_setter) = (Vec::new(), None);
    for position in 0..insts.len() {
        let (earlier, rest) = insts.split_at_mut(position);
        let [Inst { kind, .. }, later @ ..] = rest else { break };
        if !kind.changes_flags() {
            continue;
        }
        let is_with_zero = matches!(kind, Test { left, right, .. } if left == right);
        let needs_only_zero_and_sign = is_with_zero && use_sign_conditions(later);
        let is_redundant = last_setter.is_some_and(|setter: usize| {
            let setter_kind = &earlier[setter].kind;
            position - setter <= MAX_DISTANCE
                && (setter_kind == kind
                    || (needs_only_zero_and_sign && computes(setter_kind, kind)))
                && compares_the_same(kind, &earlier[setter + 1..], convention)
        });
        if is_redundant {
            redundant.push(position);
        } else {
            last_setter = Some(position);
        }
    }
    redundant
}

/// Rewrites the conditions that follow a comparison with 0 to use the sign flag. Returns whether
/// they all now read only the zero and sign flags.
fn use_sign_conditions(later: &mut [Inst]) -> bool {
    let mut settled = true;
    for inst in later {
        if inst.kind.changes_flags() {
            return settled && inst.kind.flag_effect() != Some(Effect::ReadFlags);
        }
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

/// Whether `setter` computes the value that `test` looks at, and sets the flags from it.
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
