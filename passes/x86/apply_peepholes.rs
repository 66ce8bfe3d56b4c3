//! Peephole optimisation: replaces one or two neighbouring instructions by a cheaper one.
//!
//!     mov eax, edi            lea eax, [rdi+rsi]
//!     add eax, esi     =>
//!     mov ecx, 0              xor ecx, ecx
//!     cmp edx, 0              test edx, edx
//!
//! These patterns appear only once registers are allocated. Some replacements affect the flags
//! differently, so each block is walked backwards, tracking whether the flags are live. See
//! McKeeman, "Peephole Optimization", 1965, and Aho, Lam, Sethi and Ullman, Compilers, chapter 8.

use crate::lang::tac::MemoryType;
use crate::lang::x86::InstKind::{Binary, Cmp, Convert, Float, Lea, Mov, Shift, Sqrt, Test};
use crate::lang::x86::Operand::{Imm, Reg};
use crate::lang::x86::{
    self, Address, BinaryOp, Effect, FloatOp, Inst, InstKind, Patched, ShiftOp, Size,
};

#[sic::pass(by_functions, known_as("peephole optimisation", "peephole optimization"))]
pub fn apply_peepholes(Patched(mut function): Patched) -> Patched {
    for block in &mut function.blocks {
        block.insts.retain(|inst| !inst.kind.is_self_move());
        block.insts.dedup_by(|second, first| reuse_value(&first.kind, &mut second.kind));

        let mut reversed: Vec<Inst> = Vec::with_capacity(block.insts.len());
        let mut flags_are_live = false;
        while let Some(mut inst) = block.insts.pop() {
            if !flags_are_live
                && let Some(before) = block.insts.last()
                && let Some(merged) = three_address(&before.kind, &inst.kind)
                    .or_else(|| scaled_sum(&before.kind, &inst.kind))
            {
                block.insts.pop();
                inst.kind = merged;
            } else if let Some(shorter) = shorter(&inst.kind, flags_are_live) {
                inst.kind = shorter;
            }
            if let Some(effect) = inst.kind.flag_effect() {
                flags_are_live = effect == Effect::ReadFlags;
            }
            let zeroing = break_dependency(&inst.kind).map(|kind| kind.at(inst.pos));
            reversed.push(inst);
            if zeroing.as_ref().map(|it| &it.kind) != block.insts.last().map(|it| &it.kind) {
                reversed.extend(zeroing);
            }
        }
        reversed.reverse();
        block.insts = reversed;
    }
    Patched(function)
}

/// After `mov a, b`, a move from the slot `a` can read the register `b` instead. Returns whether
/// the second move is redundant, because it only copies the value back to `b`.
fn reuse_value(first: &InstKind, second: &mut InstKind) -> bool {
    let Mov { size, dest: copy, src: original } = first else { return false };
    let Mov { size: next_size, dest, src } = second else { return false };
    // Only registers and slots qualify, because the first move could change a register in an
    // address.
    if size != next_size || src != copy || copy.place().is_none() || original.place().is_none() {
        return false;
    }
    if copy.is_in_memory() {
        *src = original.clone();
    }
    dest == original
}

/// `mov d, a` followed by `add d, b` is the same as `lea d, [a+b]`, except that `lea` sets no
/// flags.
fn three_address(first: &InstKind, second: &InstKind) -> Option<InstKind> {
    let &Mov { size, dest: Reg(dest), src: Reg(source) } = first else { return None };
    let works_on_copy = |own_size: Size, own_dest| (own_size, own_dest) == (size, dest);
    let indexed = |index: x86::Reg| Address {
        index: Some(if index == dest { source } else { index }.into()),
        ..Address::at(source, 0)
    };
    let address = match *second {
        Binary { op, size, dest: Reg(dest), ref src } if works_on_copy(size, dest) => {
            match (op, src) {
                (BinaryOp::Add, &Reg(other)) => indexed(other),
                (BinaryOp::Add, &Imm(value)) => Address::at(source, value.try_into().ok()?),
                (BinaryOp::Sub, &Imm(value)) => Address::at(source, (-value).try_into().ok()?),
                _ => return None,
            }
        }
        Shift { op: ShiftOp::Shl, size, dest: Reg(dest), count: Imm(1) }
            if works_on_copy(size, dest) =>
        {
            indexed(source)
        }
        _ => return None,
    };
    (size >= Size::Dword).then(|| Lea { size, dest: dest.into(), src: address.into() })
}

/// `shl d, 3` followed by `add d, b` is the same as `lea d, [b+d*8]`, except for the flags.
fn scaled_sum(first: &InstKind, second: &InstKind) -> Option<InstKind> {
    let &Shift { op: ShiftOp::Shl, size, dest: Reg(dest), count: Imm(count @ 1..=3) } = first
    else {
        return None;
    };
    let &Binary { src: Reg(base), .. } = second else { return None };
    let scale = Size::new(1 << count)?;
    let address = Address { index: Some(dest.into()), scale, ..Address::at(base, 0) };
    let adds = *second == InstKind::binary(BinaryOp::Add, size, dest, base) && base != dest;
    (adds && size >= Size::Dword).then(|| Lea { size, dest: dest.into(), src: address.into() })
}

/// An instruction with the same effect and a shorter encoding, if there is one.
fn shorter(kind: &InstKind, flags_are_live: bool) -> Option<InstKind> {
    match *kind {
        Mov { size, dest: Reg(reg), src: Imm(0) } if size.is_float() => Some(zero(reg, size)),
        Mov { size, dest: Reg(reg), src: Imm(0) } if !flags_are_live => {
            Some(InstKind::binary(BinaryOp::Xor, size, reg, reg))
        }
        Cmp { size, left: Reg(reg), right: Imm(0) } if !size.is_float() => {
            Some(Test { size, left: reg.into(), right: reg.into() })
        }
        _ => None,
    }
}

/// Conversions and square roots write only a part of a vector register, so they wait for whatever
/// wrote the rest: a false dependency. This returns the instruction that breaks it, by zeroing the
/// register first.
fn break_dependency(kind: &InstKind) -> Option<InstKind> {
    match *kind {
        Convert { size, dest: Reg(reg), ref src, .. } | Sqrt { size, dest: Reg(reg), ref src }
            if size.is_float() && *src != Reg(reg) =>
        {
            Some(zero(reg, size))
        }
        _ => None,
    }
}

fn zero(reg: x86::Reg, size: Size) -> InstKind {
    let (dest, src) = (reg.into(), reg.into());
    match size {
        Size::Oword => InstKind::Packed { op: x86::LaneOp::Xor.on(MemoryType::I64), dest, src },
        _ => Float { op: FloatOp::Xor, size, dest, src },
    }
}
