//! Use-def chains: the expression that defines each variable of a function in SSA form.

use crate::{BinaryOp, Expr, Function, InstKind, Operand, Var};
use sic_core::framework::{Symbol, Table};

/// The computation behind each variable of a function in SSA form.
pub struct Definitions(Table<Var, Option<Expr>>);

impl Definitions {
    /// Finds the definitions in `function`.
    pub fn new(function: &Function) -> Definitions {
        let mut definitions = function.vars.table(None);
        for inst in function.insts() {
            if let InstKind::Assign { dest, value, .. } = inst.kind {
                definitions[dest] = Some(value);
            }
        }
        Definitions(definitions)
    }

    /// The computation that gives `operand` its value.
    #[inline]
    pub fn of(&self, operand: Operand) -> Option<Expr> {
        *self.0.get(operand.var()?)?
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
