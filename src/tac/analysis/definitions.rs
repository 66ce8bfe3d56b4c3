//! Use-def chains: the expression that defines each variable of a function in SSA form.

use crate::{BinaryOp, Expr, Function, InstKind, Operand, Var};
use sic_core::framework::{Symbol, Table};

/// The computation behind each variable of a function in SSA form.
pub struct Definitions {
    /// Each variable's position in `values`, or one beyond them. Most variables are long gone, and
    /// a table of the expressions themselves would be slow to clear.
    positions: Table<Var, u32>,
    values: Vec<Expr>,
}

impl Definitions {
    /// Finds the definitions in `function`.
    pub fn new(function: &Function) -> Definitions {
        let mut positions = function.vars.table(u32::MAX);
        let mut values = Vec::with_capacity(function.size());
        for inst in function.insts() {
            if let InstKind::Assign { dest, value, .. } = inst.kind {
                positions[dest] = values.len() as u32;
                values.push(value);
            }
        }
        Definitions { positions, values }
    }

    /// The computation that gives `operand` its value.
    #[inline]
    pub fn of(&self, operand: Operand) -> Option<Expr> {
        self.values.get(*self.positions.get(operand.var()?)? as usize).copied()
    }

    /// A value as a base and a constant offset, which may be 0.
    pub fn base_and_offset(&self, address: Operand) -> (Operand, i64) {
        match self.of(address) {
            Some(Expr::Binary {
                op: BinaryOp::Add | BinaryOp::AddNoWrap,
                left,
                right: Operand::Const(offset),
            }) => (left, offset),
            _ => (address, 0),
        }
    }

    /// The symbol whose address `operand` is.
    pub fn symbol(&self, operand: Operand) -> Option<Symbol> {
        match self.of(operand)? {
            Expr::Address { symbol } => Some(symbol),
            _ => None,
        }
    }
}
