//! Follows each loaded byte through shifts, masks and extensions, and finds the values that one load
//! could give.

use std::array::from_fn;

use rustc_hash::FxHashMap;

use super::addresses::{Addresses, Base};
use super::wide_type;
use crate::framework::Context;
use crate::lang::tac::{
    Alias, BinaryOp, Builder, Expr, Inst, InstKind, MemoryType, Operand, Ty, UnaryOp, Var,
};

/// Where one byte of a value comes from.
#[derive(Clone, Copy, PartialEq)]
enum Byte {
    Zero,
    /// It is what memory now holds at this base and offset.
    Loaded(Base, i64),
    Unknown,
}

/// The bytes of a value, from the lowest. Those beyond its type count as zero.
type Bytes = [Byte; 8];

/// What is known of the loads since memory last changed.
#[derive(Default)]
struct Loads {
    values: FxHashMap<Var, Bytes>,
    /// An operand that holds the address of each load.
    addresses: FxHashMap<(Base, i64), Operand>,
}

pub fn combine(
    stretch: Vec<Inst>,
    addresses: &Addresses,
    mut out: Builder,
    cx: &Context,
) -> Vec<Inst> {
    let mut loads = Loads::default();
    for inst in stretch {
        match inst.kind {
            _ if inst.has_effect() => loads = Loads::default(),
            InstKind::Load { dest, cell, address, .. } => {
                if let (Some(at), Ty::I32) = (addresses.of(address), cell.ty()) {
                    loads.addresses.insert(at, address);
                    loads.values.insert(dest, loaded(cell, at));
                }
            }
            InstKind::Assign { dest, ty, value } => {
                if let Some(bytes) = loads.evaluate(ty, value) {
                    loads.values.insert(dest, bytes);
                    out.pos = inst.pos;
                    if matches!(value, Expr::Binary { right: Operand::Var(_), .. })
                        && let Some(value) = loads.load_at_once(bytes, ty, &mut out)
                    {
                        out.move_into(dest, ty, value);
                        cx.count("loads combined", 1);
                        continue;
                    }
                }
            }
            _ => {}
        }
        out.insts.push(inst);
    }
    out.insts
}

fn loaded(cell: MemoryType, (base, offset): (Base, i64)) -> Bytes {
    let is_signed = matches!(cell, MemoryType::I8 | MemoryType::I16);
    from_fn(|index| match index {
        _ if index < cell.bytes() => Byte::Loaded(base, offset + index as i64),
        ..4 if is_signed => Byte::Unknown,
        _ => Byte::Zero,
    })
}

impl Loads {
    fn evaluate(&self, ty: Ty, value: Expr) -> Option<Bytes> {
        let read = |operand: Operand| self.values.get(&operand.var()?).copied();
        let bytes: Bytes = match value {
            Expr::Copy { operand }
            | Expr::Unary { op: UnaryOp::ZeroExtend | UnaryOp::Truncate, operand } => {
                read(operand)?
            }
            Expr::Unary { op: UnaryOp::SignExtend, operand } => {
                let bytes = read(operand)?;
                let high = if bytes[3] == Byte::Zero { Byte::Zero } else { Byte::Unknown };
                from_fn(|index| if index < 4 { bytes[index] } else { high })
            }
            Expr::Binary { op, left, right: Operand::Const(constant) } => {
                let bytes = read(left)?;
                let is_whole = constant % 8 == 0 && (0..ty.bits().into()).contains(&constant);
                let by = constant as usize / 8;
                let byte = |index: Option<usize>| index.and_then(|it| bytes.get(it).copied());
                match op {
                    BinaryOp::Shl if is_whole => {
                        from_fn(|index| byte(index.checked_sub(by)).unwrap_or(Byte::Zero))
                    }
                    BinaryOp::Shr if is_whole => {
                        from_fn(|index| byte(Some(index + by)).unwrap_or(Byte::Zero))
                    }
                    BinaryOp::And => from_fn(|index| match constant.to_le_bytes()[index] {
                        0xFF => bytes[index],
                        0 => Byte::Zero,
                        _ => Byte::Unknown,
                    }),
                    _ => return None,
                }
            }
            // These operators agree if, of each pair of bytes, one is zero.
            Expr::Binary { op, left, right }
                if matches!(op.wrapping(), BinaryOp::Or | BinaryOp::Xor | BinaryOp::Add) =>
            {
                let (mut bytes, others) = (read(left)?, read(right)?);
                for (byte, other) in bytes.iter_mut().zip(others) {
                    *byte = match (*byte, other) {
                        (Byte::Zero, only) | (only, Byte::Zero) => only,
                        _ => return None,
                    };
                }
                bytes
            }
            _ => return None,
        };
        Some(from_fn(|index| if index < ty.cell().bytes() { bytes[index] } else { Byte::Zero }))
    }

    /// Computes the value by one load, if its bytes are neighbours in memory with zeros around them.
    fn load_at_once(&self, bytes: Bytes, ty: Ty, out: &mut Builder) -> Option<Operand> {
        let first = bytes.iter().position(|&byte| byte != Byte::Zero)?;
        let last = bytes.iter().rposition(|&byte| byte != Byte::Zero)?;
        let run = &bytes[first..=last];
        let cell = wide_type(run.len())?;
        let Byte::Loaded(base, lowest) = run[0] else { return None };
        let goes_by = |step: i64| {
            (0..).zip(run).all(|(index, &byte)| byte == Byte::Loaded(base, lowest + step * index))
        };
        let is_swapped = goes_by(-1);
        if !is_swapped && !goes_by(1) {
            return None;
        }
        let start = if is_swapped { lowest + 1 - run.len() as i64 } else { lowest };
        let mut value = out.load(cell, *self.addresses.get(&(base, start))?, Alias::Any {});
        // How many bytes up the run now lies.
        let mut position = 0;
        if is_swapped {
            value = out.unary(UnaryOp::SwapBytes, cell.ty(), value);
            position = cell.ty().cell().bytes() - run.len();
        }
        if ty != cell.ty() {
            value = out.unary(UnaryOp::ZeroExtend, ty, value);
        }
        if position != first {
            let op = if position < first { BinaryOp::Shl } else { BinaryOp::Shr };
            value = out.binary(op, ty, value, Operand::Const(8 * position.abs_diff(first) as i64));
        }
        Some(value)
    }
}
