//! Replaces one or two neighbouring instructions by a cheaper one.
//!
//! These patterns show only once registers are known. Some replacements treat the flags differently,
//! so each block is walked backwards, knowing whether anything later reads them.

use crate::framework::{Context, FunctionPass};
use crate::lang::tac::MemoryType;
use crate::lang::x86::InstKind::{Binary, Cmp, Convert, Float, Lea, Mov, Shift, Sqrt, Test};
use crate::lang::x86::Operand::{Imm, Reg};
use crate::lang::x86::{
    self, Address, BinaryOp, Effect, FloatOp, Inst, InstKind, Patched, ShiftOp, Size,
};

#[sic::pass]
pub struct ApplyPeepholes;

impl FunctionPass for ApplyPeepholes {
    const NAME: &str = "apply-peepholes";
    type Input = Patched;
    type Output = Patched;

    fn run(&self, Patched(mut function): Patched, _: &Context) -> Patched {
        for block in &mut function.blocks {
            block.insts.retain(|inst| !inst.kind.is_self_move());
            block.insts.dedup_by(|second, first| reuse_value(&first.kind, &mut second.kind));

            let mut reversed: Vec<Inst> = Vec::with_capacity(block.insts.len());
            let mut flags_are_live = false;
            while let Some(mut inst) = block.insts.pop() {
                if !flags_are_live
                    && let Some(before) = block.insts.last()
                    && let Some(merged) = three_address(&before.kind, &inst.kind)
                {
                    block.insts.pop();
                    inst.kind = merged;
                } else if let Some(shorter) = shorter(&inst.kind, flags_are_live) {
                    inst.kind = shorter;
                }
                if let Some(effect) = inst.kind.flag_effect() {
                    flags_are_live = effect == Effect::ReadFlags;
                }
                let fresh_start = fresh_start(&inst.kind).map(|kind| kind.at(inst.pos));
                reversed.push(inst);
                if fresh_start.as_ref().map(|it| &it.kind) != block.insts.last().map(|it| &it.kind)
                {
                    reversed.extend(fresh_start);
                }
            }
            reversed.reverse();
            block.insts = reversed;
        }
        Patched(function)
    }
}

/// After `mov a, b`, a move from `a` can read the register `b`. Returns whether it is needless.
fn reuse_value(first: &InstKind, second: &mut InstKind) -> bool {
    let Mov { size, dest: copy, src: original } = first else { return false };
    let Mov { size: next_size, dest, src } = second else { return false };
    // The first move could change what an address means.
    if size != next_size || src != copy || copy.place().is_none() || original.place().is_none() {
        return false;
    }
    if copy.is_in_memory() {
        *src = original.clone();
    }
    dest == original
}

/// `mov d, a` and then `add d, b` is `lea d, [a+b]`, but for the flags.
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

/// These write only a part of a vector register, and so wait for the rest, unless it is cleared.
fn fresh_start(kind: &InstKind) -> Option<InstKind> {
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
