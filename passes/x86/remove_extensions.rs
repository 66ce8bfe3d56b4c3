//! Redundant extension elimination: deletes an extension whose high bits are already zero, and
//! shortens instructions to 32 bits where that gives the same result.
//!
//!     and eax, 127                and eax, 127
//!     movsxd rax, eax      =>
//!     xor rcx, rcx                xor ecx, ecx
//!
//! Whenever the processor writes 32 bits of a register, it clears the other 32. The earlier x86
//! languages do not promise that, so that a value can move to a slot of its own size. From
//! `x86-framed` on no value moves any more, and this pass may rely on it. An instruction on 32 bits
//! also needs no REX prefix for its size.
//!
//! A forward dataflow analysis finds how many low bits of each register may be set. See Kawahito,
//! Komatsu and Nakatani, "Effective Sign Extension Elimination", 2002.

use crate::analysis::BlockId;
use crate::framework::Context;
use crate::lang::x86::InstKind::{Binary, Extend, Lea, Mov, MulImm, Shift, Test, Unary};
use crate::lang::x86::Operand::{Imm, Reg};
use crate::lang::x86::Size::{Byte, Dword, Qword};
use crate::lang::x86::{self, BinaryOp, Convention, Framed, Function, InstKind, Operand, ShiftOp};

/// For each register, how many of its low bits may be set. All the others are known to be zero.
#[derive(Clone, Copy, PartialEq)]
struct Widths([u8; x86::Reg::COUNT]);

const UNKNOWN: u8 = 64;

#[sic::pass(by_functions, known_as("redundant extension elimination", "REE"))]
pub fn remove_extensions(Framed(mut function): Framed, cx: &Context) -> Framed {
    let (convention, mut removed) = (function.convention(), 0);
    let at_starts = widths_at_starts(&function);
    for (block, widths) in function.blocks.iter_mut().zip(at_starts) {
        let Some(mut widths) = widths else { continue };
        block.insts.retain_mut(|inst| {
            let before = widths;
            widths.apply(&inst.kind, convention);
            if let Extend { signed, from, dest: Reg(dest), src: Reg(src), .. } = inst.kind
                && u32::from(before.of(&Reg(src)) + u8::from(signed)) <= from.bits()
            {
                inst.kind = InstKind::mov(Dword, dest, src);
                removed += usize::from(dest == src);
                return dest != src;
            }
            shorten(&mut inst.kind);
            true
        });
    }
    function.frame.zero_extends = true;
    cx.count("extensions removed", removed);
    Framed(function)
}

/// What is known as each reachable block starts. Where paths join, the greatest width counts.
fn widths_at_starts(function: &Function) -> Vec<Option<Widths>> {
    let cfg = function.cfg();
    let mut at_starts = vec![None; cfg.block_count()];
    let mut has_changed = vec![false; cfg.block_count()];
    at_starts[BlockId::ENTRY] = Some(Widths([UNKNOWN; x86::Reg::COUNT]));
    has_changed[BlockId::ENTRY] = true;
    while has_changed.contains(&true) {
        for &id in cfg.reverse_postorder() {
            let (true, Some(mut widths)) = (std::mem::take(&mut has_changed[id]), at_starts[id])
            else {
                continue;
            };
            for inst in &function.blocks[id].insts {
                widths.apply(&inst.kind, function.convention());
            }
            for &next in cfg.successors(id) {
                let known = at_starts[next].unwrap_or(widths);
                let joined = Some(Widths(std::array::from_fn(|at| known.0[at].max(widths.0[at]))));
                has_changed[next] |= joined != at_starts[next];
                at_starts[next] = joined;
            }
        }
    }
    at_starts
}

impl Widths {
    fn of(&self, operand: &Operand) -> u8 {
        match *operand {
            Reg(reg) => self.0[reg as usize],
            Imm(value) => (i64::BITS - value.leading_zeros()) as u8,
            _ => UNKNOWN,
        }
    }

    /// Moves past an instruction.
    fn apply(&mut self, kind: &InstKind, convention: &Convention) {
        match self.result(kind) {
            Some((reg, width)) => self.0[reg as usize] = width,
            None => {
                let (_, written) = kind.real_registers(convention);
                written.iter().for_each(|reg| self.0[reg as usize] = UNKNOWN);
            }
        }
    }

    /// The register that `kind` writes and its new width, if it writes 4 or 8 bytes and no more.
    fn result(&self, kind: &InstKind) -> Option<(x86::Reg, u8)> {
        let (size, dest, width) = match kind {
            Mov { size, dest, src } => (size, dest, self.of(src)),
            Extend { signed, from, size, dest, src } => {
                let (own, most) = (self.of(src), from.bits() as u8);
                (size, dest, if *signed && own >= most { UNKNOWN } else { own.min(most) })
            }
            Binary { size, dest, .. } if kind.is_zeroing() => (size, dest, 0),
            Binary { op: BinaryOp::And, size, dest, src } => {
                (size, dest, self.of(dest).min(self.of(src)))
            }
            Binary { op: BinaryOp::Or | BinaryOp::Xor, size, dest, src } => {
                (size, dest, self.of(dest).max(self.of(src)))
            }
            Shift { op: ShiftOp::Shr, size, dest, count: Imm(count) } => {
                (size, dest, self.of(dest).min(size.bits() as u8).saturating_sub(*count as u8))
            }
            Shift { op: ShiftOp::Shl, size, dest, count: Imm(count) } => {
                (size, dest, self.of(dest) + *count as u8)
            }
            Binary { size, dest, .. }
            | Unary { size, dest, .. }
            | Shift { size, dest, count: Imm(1..), .. }
            | MulImm { size, dest, .. }
            | Lea { size, dest, .. } => (size, dest, UNKNOWN),
            _ => return None,
        };
        let (Dword | Qword, &Reg(reg)) = (size, dest) else { return None };
        Some((reg, width.min(size.bits() as u8)))
    }
}

/// Gives an instruction a smaller size, if that changes neither its result nor the flags.
fn shorten(kind: &mut InstKind) {
    let is_zeroing = kind.is_zeroing();
    match kind {
        Extend { signed: false, from, size: size @ Qword, .. } if *from < Dword => *size = Dword,
        Binary { size: size @ Qword, dest: Reg(_), .. } if is_zeroing => *size = Dword,
        Binary { op: BinaryOp::And, size: size @ Qword, dest: Reg(_), src: Imm(0..) } => {
            *size = Dword;
        }
        Test { size, left: Reg(_), right: Imm(0..=127) } => *size = Byte,
        _ => {}
    }
}
