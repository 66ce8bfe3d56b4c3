//! The rules of operands: which forms and sizes each instruction takes.

use rustc_hash::FxHashSet;

use super::{Stage, each_inst, each_operand};
use crate::InstKind::{
    Binary, Bitcast, Call, Cmov, Cmp, Convert, Extend, Float, Idiv, Invoke, JumpTable, Lea, Mov,
    MulImm, MulWide, Packed, Return, ScanBits, Shift, SpreadSign, Sqrt, SwapBytes, TailInvoke,
    Test, TestBit, Udiv, UmulWide, VaArg, WithCarry,
};
use crate::{
    Address, Area, BinaryOp, Callee, FloatOp, Function, InstKind, MAX_SYMBOL_OFFSET, Operand,
    Place, Reg, SCRATCH, Size,
};
use sic_core::framework::{Symbol, Verdict};
use sic_core::require;

/// How far an address may lie from its part of the frame, so that 32 bits reach it from rsp.
const MAX_FRAME_OFFSET: u32 = 1 << 29;

pub(super) fn verify(function: &Function, symbols: &FxHashSet<Symbol>, stage: Stage) -> Verdict {
    each_inst(function.insts(), |kind| {
        let mut addresses = 0;
        each_operand(kind, |operand, role, size| match operand {
            Operand::Imm(value) => {
                require!(!role.writes(), "an immediate cannot be written to");
                require!(size.holds(*value), "{value} does not fit in a signed {size}");
                Ok(())
            }
            Operand::Mem(address) => {
                addresses += 1;
                require!(addresses == 1, "two operands have addresses");
                require!(
                    stage > Stage::Selected
                        || function.frame.frame_pointer
                        || address.area.is_none_or(|it| it == Area::Local),
                    "there are no arguments on the stack before calls are lowered"
                );
                require!(
                    function.frame.is_dynamic || address.area != Some(Area::Dynamic),
                    "the frame has no dynamic area"
                );
                verify_address(address, symbols)
            }
            Operand::Reg(_) | Operand::Var(_) | Operand::Slot(_) => Ok(()),
        })?;
        sizes(kind)?;
        well_formed(kind)?;
        if stage >= Stage::Patched { encodable(kind) } else { Ok(()) }
    })
}

fn verify_address(address: &Address, symbols: &FxHashSet<Symbol>) -> Verdict {
    let has_places = address.places().next().is_some();
    require!(address.index != Some(Place::Reg(Reg::Rsp)), "rsp cannot be an index");
    require!(!address.scale.is_float(), "a scale is 1, 2, 4 or 8");
    if address.area.is_some() {
        require!(
            address.symbol.is_none() && address.base.is_none(),
            "an address in the frame can have no symbol or base"
        );
        require!(
            address.offset.unsigned_abs() <= MAX_FRAME_OFFSET,
            "the address is more than {MAX_FRAME_OFFSET} bytes from its area"
        );
        return Ok(());
    }
    let Some(symbol) = address.symbol else {
        require!(has_places, "an address needs a symbol, a base or an index");
        return Ok(());
    };
    require!(symbols.contains(&symbol), "`{symbol}` is not declared");
    require!(!has_places, "an address with a symbol can have no base or index");
    require!(
        address.offset.unsigned_abs() <= MAX_SYMBOL_OFFSET,
        "the address is more than {MAX_SYMBOL_OFFSET} bytes from its symbol"
    );
    Ok(())
}

/// Checks that the instruction works on its size: an integer, a float or a vector.
fn sizes(kind: &InstKind) -> Verdict {
    if !matches!(kind, Mov { .. } | Packed { .. } | Bitcast { .. }) {
        each_operand(kind, |_, _, size| {
            require!(size != Size::Oword, "this instruction does not work on vectors");
            Ok(())
        })?;
    }
    match *kind {
        Packed { op, ref src, .. } => {
            require!(op.exists(), "there is no instruction for `{op}`");
            require!(
                !matches!(src, Operand::Mem(_)),
                "the source may be misaligned: move it first"
            );
        }
        Bitcast { from: Size::Qword, size: Size::Oword, .. }
        | Bitcast { from: Size::Oword, size: Size::Qword, .. } => {}
        Mov { .. } | Cmp { .. } | Invoke(_) | TailInvoke(_) | Return { .. } | VaArg { .. } => {}
        Float { size, .. } | Sqrt { size, .. } => {
            require!(size.is_float(), "this instruction works on floats");
        }
        Convert { from, size, .. } => {
            require!(
                from != size && from.max(size).is_float() && from.min(size) >= Size::Dword,
                "no instruction converts a {from} to a {size}"
            );
        }
        Bitcast { from, size, .. } => {
            require!(
                from != size && from.integer() == size.integer(),
                "no instruction moves the bits of a {from} to a {size}"
            );
        }
        SpreadSign { size } => {
            require!(!size.is_float(), "this instruction works on integers");
        }
        _ => each_operand(kind, |_, _, size| {
            require!(!size.is_float(), "this instruction works on integers");
            Ok(())
        })?,
    }
    Ok(())
}

/// Checks the rules that hold in every stage.
fn well_formed(kind: &InstKind) -> Verdict {
    if let Lea { size, .. }
    | Binary { op: BinaryOp::Imul, size, .. }
    | MulImm { size, .. }
    | MulWide { size, .. }
    | SpreadSign { size }
    | Idiv { size, .. }
    | UmulWide { size, .. }
    | Udiv { size, .. }
    | WithCarry { size, .. }
    | ScanBits { size, .. }
    | SwapBytes { size, .. }
    | TestBit { size, .. }
    | Cmov { size, .. } = kind
    {
        require!(*size >= Size::Dword, "this instruction has size 4 or 8");
    }
    match kind {
        Extend { from, size, .. } => {
            require!(from < size, "an extension must widen its operand");
        }
        InstKind::X87 { op, memory } => {
            require!(
                op.has_memory() == memory.is_some()
                    && matches!(memory, None | Some(Operand::Mem(_))),
                "a load or a store of the x87 has an address, and no other instruction of it does"
            );
        }
        Lea { src, .. } => {
            require!(matches!(src, Operand::Mem(_)), "`lea` needs an address");
        }
        InstKind::Locked { dest, .. } => {
            require!(matches!(dest, Operand::Mem(_)), "an atomic operation needs an address");
        }
        Shift { size, count: Operand::Imm(count), .. } => {
            let bits = i64::from(size.bits());
            require!((0..bits).contains(count), "the count is not between 0 and {}", bits - 1);
        }
        Shift { count, .. } => {
            require!(*count == Operand::Reg(Reg::Rcx), "a count is an immediate or in rcx");
        }
        // In memory these read 16 aligned bytes, which only a constant is sure to have.
        Float { op: FloatOp::And | FloatOp::Xor, dest, src, .. } => {
            require!(
                src.is_imm() || (src == dest && matches!(src, Operand::Reg(_))),
                "the bits of a float are combined only with an immediate, or with their own register"
            );
        }
        JumpTable { index, .. } => {
            require!(
                matches!(*index, Operand::Reg(reg) if reg != SCRATCH && reg != Reg::Rsp),
                "the index of a table is a real register, other than rsp and {SCRATCH}"
            );
        }
        // One scratch register cannot hold both.
        Cmp { size, left, right } | Test { size, left, right } if !size.is_float() => {
            require!(
                !(left.is_imm() && right.is_wide_imm()),
                "an immediate cannot be compared with one beyond 32 bits"
            );
        }
        _ => {}
    }
    Ok(())
}

/// Checks that the processor has an encoding for the instruction.
fn encodable(kind: &InstKind) -> Verdict {
    let mut in_memory = 0;
    each_operand(kind, |operand, _, size| {
        in_memory += usize::from(operand.is_in_memory() || (operand.is_imm() && size.is_float()));
        require!(in_memory <= 1, "two operands are in memory");
        if let Operand::Mem(address) = operand {
            require!(address.is_encodable(), "the base and index of an address must be registers");
        }
        require!(
            !operand.is_wide_imm()
                || size.is_float()
                || matches!(kind, Mov { dest: Operand::Reg(_), .. }),
            "only a move to a register takes an immediate beyond 32 bits"
        );
        Ok(())
    })?;
    if let Extend { dest, .. }
    | Lea { dest, .. }
    | Binary { op: BinaryOp::Imul, dest, .. }
    | MulImm { dest, .. }
    | Float { dest, .. }
    | Packed { dest, .. }
    | Sqrt { dest, .. }
    | Convert { dest, .. }
    | ScanBits { dest, .. }
    | SwapBytes { dest, .. }
    | Cmov { dest, .. } = kind
    {
        require!(!dest.is_in_memory(), "this instruction can only write to a register");
    }
    if let Extend { src, .. }
    | MulImm { src, .. }
    | MulWide { src, .. }
    | Idiv { src, .. }
    | UmulWide { src, .. }
    | Udiv { src, .. }
    | Convert { from: Size::Dword | Size::Qword, src, .. }
    | ScanBits { src, .. }
    | Cmov { src, .. }
    | Cmp { left: src, .. }
    | Test { left: src, .. }
    | Call { callee: Callee::Indirect { address: src }, .. } = kind
    {
        require!(!src.is_imm(), "this instruction takes no immediate in place of `{src}`");
    }
    match kind {
        Bitcast { dest, src, .. } | TestBit { bits: dest, position: src, .. } => {
            require!(
                matches!((dest, src), (Operand::Reg(_), Operand::Reg(_))),
                "this instruction works on registers alone"
            );
        }
        Cmp { size, left, .. } if size.is_float() => {
            require!(!left.is_in_memory(), "the first of two floats must be in a register");
        }
        _ => {}
    }
    Ok(())
}
