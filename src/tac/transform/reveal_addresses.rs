//! Removes the casts with which a front end hides an address's provenance: the object that it comes
//! from.
//!
//! In `tac`, a sum that starts from an object's address stays in that object. C promises that of
//! pointers, but not of the integers that they are converted to: `(uintptr_t)&a + n` may be the
//! address of anything. So its front end sends such a value through a float and back:
//!
//! ```text
//! t.1: f64 = bitcast p
//! t.2: i64 = bitcast t.1
//! ```
//!
//! That changes no bit, and any pass understands it. But [`PointsTo`](crate::PointsTo) does not
//! follow it, so the object escapes and `t.2` may point anywhere. The optimiser must leave the pair
//! alone.

use crate::{Expr, Function, Inst, InstKind, Operand, Ty, UnaryOp, Var};

impl Function {
    /// Takes out each pair that hides an address. This is for after the optimiser.
    pub fn reveal_addresses(&mut self) {
        if !self.insts().any(|inst| bitcast(inst, Ty::I64).is_some()) {
            return;
        }
        let reads = self.use_counts();
        for block in &mut self.blocks {
            for inst in std::mem::take(&mut block.insts) {
                let previous = block.insts.last().and_then(|it| bitcast(it, Ty::F64));
                match (previous, bitcast(&inst, Ty::I64)) {
                    (Some((float, operand)), Some((dest, source))) if source == float.into() => {
                        if reads[float] == 1 {
                            block.insts.pop();
                        }
                        // Without a copy between them, a load can be folded into its reader.
                        match block.insts.last_mut().and_then(Inst::dest_mut) {
                            Some(last) if operand == (*last).into() && reads[*last] == 1 => {
                                *last = dest
                            }
                            _ => {
                                let copy = Expr::Copy { operand };
                                block.insts.push(Inst::assign(dest, Ty::I64, copy, inst.pos));
                            }
                        }
                    }
                    _ => block.insts.push(inst),
                }
            }
        }
    }
}

/// The destination and the operand of a `Bitcast` to the type `to`.
fn bitcast(inst: &Inst, to: Ty) -> Option<(Var, Operand)> {
    match inst.kind {
        InstKind::Assign { dest, ty, value: Expr::Unary { op: UnaryOp::Bitcast, operand } } => {
            (ty == to).then_some((dest, operand))
        }
        _ => None,
    }
}
