//! The fields of a promoted object, and the code that reads and writes a part of one.
//!
//! Accesses that overlap, as those of a union do, share one field that covers them all. It is an
//! integer, and a narrower access takes its bits out, or puts them in, with shifts and masks:
//!
//!     x = load i32 [p + 4]      =>      t = field >> 32
//!                                       x = truncate t

use crate::framework::Supply;
use crate::lang::tac::Operand::Const;
use crate::lang::tac::{BinaryOp, Builder, Expr, MemoryType, Operand, Ty, UnaryOp, Var};

/// A part of an object, and the variable that stands for it.
#[derive(Clone, Copy)]
pub struct Field {
    pub offset: i64,
    pub cell: MemoryType,
    pub var: Var,
}

/// The fields for these accesses, in order. There are none if one would be too wide for an integer.
pub fn partition(
    mut accesses: Vec<(i64, MemoryType)>,
    vars: &mut Supply<Var>,
) -> Option<Vec<Field>> {
    accesses.sort_by_key(|&(offset, _)| offset);
    let (mut fields, mut end) = (Vec::new(), 0);
    for (offset, cell) in accesses {
        let overlaps = offset < end;
        end = end.max(offset + cell.bytes() as i64);
        match fields.last_mut().filter(|_| overlaps) {
            None => fields.push((offset, cell)),
            Some(field) if *field == (offset, cell) => {}
            Some((start, whole)) => {
                *whole = match end - *start {
                    1 => MemoryType::U8,
                    2 => MemoryType::U16,
                    3 | 4 => MemoryType::I32,
                    5..=8 => MemoryType::I64,
                    _ => return None,
                }
            }
        }
    }
    let field = |(offset, cell)| Field { offset, cell, var: vars.fresh(crate::symbol!("field")) };
    Some(fields.into_iter().map(field).collect())
}

impl Field {
    /// What a load of `cell` gives, at `offset` in the object.
    pub fn read(self, offset: i64, cell: MemoryType, out: &mut Builder) -> Expr {
        let mut operand = self.var.into();
        if cell == self.cell {
            return Expr::Copy { operand };
        }
        if cell.bytes() == self.cell.bytes() {
            return cell.kept_from(self.cell, operand);
        }
        let (ty, shift) = (self.cell.ty(), 8 * (offset - self.offset));
        if shift > 0 {
            operand = out.binary(BinaryOp::Shr, ty, operand, Const(shift));
        }
        if ty == Ty::I64 {
            operand = out.unary(UnaryOp::Truncate, Ty::I32, operand);
        }
        cell.kept_from(MemoryType::I32, operand)
    }

    /// What the field holds after `value` is stored as `cell`, at `offset` in the object.
    pub fn written(self, offset: i64, cell: MemoryType, value: Operand, out: &mut Builder) -> Expr {
        if cell.bytes() == self.cell.bytes() {
            return self.cell.kept_from(cell, value);
        }
        let (ty, shift) = (self.cell.ty(), 8 * (offset - self.offset));
        let unsigned = match cell.bytes() {
            1 => MemoryType::U8,
            2 => MemoryType::U16,
            _ => MemoryType::I32,
        };
        let mut bits = out.value(Ty::I32, unsigned.kept_from(cell, value));
        if ty == Ty::I64 {
            bits = out.unary(UnaryOp::ZeroExtend, ty, bits);
        }
        if shift > 0 {
            bits = out.binary(BinaryOp::Shl, ty, bits, Const(shift));
        }
        let mask = ((1 << (8 * cell.bytes())) - 1) << shift;
        let others = out.binary(BinaryOp::And, ty, self.var.into(), Const(ty.wrap(!mask)));
        Expr::Binary { op: BinaryOp::Or, left: others, right: bits }
    }
}
