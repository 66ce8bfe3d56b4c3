//! Questions that many optimisations ask of code.

use super::{
    BinaryOp, Callee, Expr, Function, Inst, InstKind, Intrinsic, LaneOp, Operand, PackedOp,
    Terminator, Test, Ty, UnaryOp, Var,
};
use sic_core::analysis::BlockId;
use sic_core::framework::{Numbered, Symbol, Table};

impl Operand {
    /// Whether it comes first in a fixed order: variables by number, then constants.
    #[inline]
    pub fn precedes(self, other: Operand) -> bool {
        let rank = |operand: Operand| operand.var().map_or(usize::MAX, Var::index);
        rank(self) < rank(other)
    }
}

impl Test {
    /// The same test, with its operands the other way round.
    pub fn swapped(self) -> Test {
        Test { cond: self.cond.swapped(), left: self.right, right: self.left, ..self }
    }

    /// The same test, with its operands in the order of [`Operand::precedes`].
    pub fn ordered(self) -> Test {
        if self.right.precedes(self.left) { self.swapped() } else { self }
    }
}

impl BinaryOp {
    /// The operand that changes nothing, for the operators whose operands may be grouped and
    /// ordered at will.
    pub fn identity(self) -> Option<i64> {
        match self {
            BinaryOp::Add | BinaryOp::Or | BinaryOp::Xor => Some(0),
            BinaryOp::Mul => Some(1),
            BinaryOp::And => Some(-1),
            _ => None,
        }
    }
}

impl Expr {
    /// Its result, if it has one and `read` knows the operands that it depends on.
    pub fn evaluate(self, ty: Ty, mut read: impl FnMut(Operand) -> Option<i64>) -> Option<i64> {
        match self {
            Expr::Copy { operand } => read(operand),
            Expr::Unary { op, operand } => op.apply(ty, read(operand)?),
            Expr::Binary { op, left, right } => op.apply(ty, read(left)?, read(right)?),
            Expr::Packed { op, left, right } => {
                let result =
                    op.apply(PackedOp::constant(read(left)?), PackedOp::constant(read(right)?));
                (result == PackedOp::constant(result as i64)).then_some(result as i64)
            }
            Expr::Compare { test } => {
                Some(test.cond.holds(test.ty, read(test.left)?, read(test.right)?).into())
            }
            Expr::Select { condition, then, otherwise } => {
                let chosen = if read(condition)? != 0 { then } else { otherwise };
                read(chosen)
            }
            Expr::Address { .. } | Expr::Outside { .. } | Expr::Object { .. } => None,
        }
    }
}

impl Inst {
    /// The test of a comparison or a check.
    #[inline]
    pub fn test(&self) -> Option<Test> {
        match self.kind {
            InstKind::Assign { value: Expr::Compare { test }, .. }
            | InstKind::Check { test, .. } => Some(test),
            _ => None,
        }
    }

    /// The function that it calls by name.
    #[inline]
    pub fn callee(&self) -> Option<Symbol> {
        match self.kind {
            InstKind::Call { callee: Callee::Direct { symbol }, .. } => Some(symbol),
            _ => None,
        }
    }

    /// The intrinsic that it calls.
    pub fn intrinsic(&self) -> Option<Intrinsic> {
        match self.kind {
            InstKind::Call { callee: Callee::Intrinsic { intrinsic }, .. } => Some(intrinsic),
            _ => None,
        }
    }

    /// The symbol whose address it computes.
    #[inline]
    pub fn symbol(&self) -> Option<Symbol> {
        match self.kind {
            InstKind::Assign {
                value: Expr::Address { symbol } | Expr::Outside { symbol }, ..
            } => Some(symbol),
            _ => None,
        }
    }

    /// Whether it may trap, end the program or never return.
    pub fn may_stop(&self) -> bool {
        matches!(
            self.kind,
            InstKind::Call { .. } | InstKind::Check { .. } | InstKind::CheckDivision { .. }
        )
    }

    /// Whether it can be speculated: run wherever its operands exist, even on paths that did not
    /// run it before, because it cannot trap and has no side effect. It must be [allowed to
    /// wrap](Inst::allow_wrapping) there.
    pub fn can_be_speculated(&self) -> bool {
        match self.kind {
            InstKind::Assign { value: Expr::Binary { op, .. }, .. } => !op.divides(),
            InstKind::Assign { value: Expr::Unary { op, .. }, .. } => !op.is_partial(),
            InstKind::Assign { .. } => true,
            _ => false,
        }
    }

    /// Whether it can be speculated, and takes little time where its result is not wanted.
    pub fn is_cheap(&self) -> bool {
        match self.kind {
            InstKind::Assign {
                value:
                    Expr::Binary { op: BinaryOp::FDiv, .. }
                    | Expr::Packed { op: PackedOp { op: LaneOp::Div, .. }, .. }
                    | Expr::Unary { op: UnaryOp::Sqrt, .. },
                ..
            } => false,
            _ => self.can_be_speculated(),
        }
    }
}

impl Terminator {
    /// The test of a branch.
    #[inline]
    pub fn test(&self) -> Option<Test> {
        match *self {
            Terminator::Branch { test, .. } => Some(test),
            _ => None,
        }
    }
}

impl Function {
    /// Its instructions, in the order of its blocks.
    pub fn insts(&self) -> impl Iterator<Item = &Inst> + Clone {
        self.blocks.iter().flat_map(|block| &block.insts)
    }

    /// The callee of each direct call, in the order of [`Function::insts`].
    pub fn callees(&self) -> impl Iterator<Item = Symbol> + Clone {
        self.insts().filter_map(Inst::callee)
    }

    /// In SSA form, the block that defines each variable.
    pub fn defining_blocks(&self) -> Table<Var, BlockId> {
        let mut blocks = self.vars.table(BlockId::ENTRY);
        for (id, block) in (0..).map(BlockId).zip(&self.blocks) {
            block.params.iter().for_each(|param| blocks[param.var] = id);
            block.insts.iter().filter_map(Inst::result).for_each(|(dest, _)| blocks[dest] = id);
        }
        blocks
    }

    /// The bytes in its stack objects.
    pub fn object_bytes(&self) -> usize {
        self.objects.iter().map(|object| object.bytes as usize).sum()
    }

    /// How many instructions and blocks it has.
    pub fn size(&self) -> usize {
        self.blocks.iter().map(|block| block.insts.len() + 1).sum()
    }
}
