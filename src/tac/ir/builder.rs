//! Writing a run of new instructions.

use super::{Alias, BinaryOp, Expr, Inst, InstKind, MemoryType, Operand, Ty, UnaryOp, Var};
use sic_core::framework::{Pos, Supply};

/// Gathers instructions, and names their results.
pub struct Builder<'a> {
    /// The instructions so far.
    pub insts: Vec<Inst>,
    /// The place in the source that new ones come from.
    pub pos: Pos,
    vars: &'a mut Supply<Var>,
}

impl<'a> Builder<'a> {
    /// Starts with no instructions.
    pub fn new(vars: &'a mut Supply<Var>) -> Self {
        Builder { insts: Vec::new(), pos: Pos::NONE, vars }
    }

    /// Computes `value` into a new temporary.
    pub fn value(&mut self, ty: Ty, value: Expr) -> Operand {
        let dest = self.vars.temporary();
        self.insts.push(Inst::assign(dest, ty, value, self.pos));
        dest.into()
    }

    /// Adds an instruction.
    pub fn push(&mut self, kind: InstKind) {
        self.insts.push(Inst { kind, pos: self.pos });
    }

    /// Loads into a new temporary.
    pub fn load(&mut self, cell: MemoryType, address: Operand, alias: Alias) -> Operand {
        let dest = self.vars.temporary();
        self.push(InstKind::Load { dest, cell, address, alias });
        dest.into()
    }

    /// Computes `op operand` into a new temporary.
    pub fn unary(&mut self, op: UnaryOp, ty: Ty, operand: Operand) -> Operand {
        self.value(ty, Expr::Unary { op, operand })
    }

    /// Computes `left op right` into a new temporary.
    pub fn binary(&mut self, op: BinaryOp, ty: Ty, left: Operand, right: Operand) -> Operand {
        self.value(ty, Expr::Binary { op, left, right })
    }
}
