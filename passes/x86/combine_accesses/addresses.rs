//! Finds the addresses that differ only by a constant.
//!
//! Each address is split into a base and an offset. Two bases that are computed in the same way get
//! the same number, as in local value numbering.

use rustc_hash::FxHashMap;

use crate::lang::tac::{BinaryOp, Expr, Inst, InstKind, Operand, Ty, Var};

/// The number of a value that is not a constant.
pub type Base = usize;

/// How a base is computed.
#[derive(PartialEq, Eq, Hash)]
enum Term {
    Sum(Base, Base),
    Other(Expr),
}

#[derive(Default)]
pub struct Addresses {
    numbers: FxHashMap<Term, Base>,
    parts: FxHashMap<Var, (Base, i64)>,
}

impl Addresses {
    pub fn new(stretch: &[Inst]) -> Addresses {
        let mut all = Addresses::default();
        for inst in stretch {
            match inst.kind {
                InstKind::Assign { dest, ty: Ty::I64, value } => {
                    let parts = all.split(value);
                    all.parts.insert(dest, parts);
                }
                InstKind::Load { address, .. } | InstKind::Store { address, .. } => {
                    all.split(Expr::Copy { operand: address });
                }
                _ => {}
            }
        }
        all
    }

    /// The base and the offset of an address that the stretch accesses.
    pub fn of(&self, address: Operand) -> Option<(Base, i64)> {
        // Leave room to add the size of an access.
        self.parts.get(&address.var()?).copied().filter(|&(_, it)| i32::try_from(it).is_ok())
    }

    fn split(&mut self, value: Expr) -> (Base, i64) {
        match value {
            Expr::Copy { operand: Operand::Var(var) } => self.variable(var),
            Expr::Binary { op, left: Operand::Var(left), right }
                if op.wrapping() == BinaryOp::Add =>
            {
                let (base, offset) = self.variable(left);
                match right {
                    Operand::Const(more) => (base, offset.wrapping_add(more)),
                    Operand::Var(right) => {
                        let (other, more) = self.variable(right);
                        let sum = Term::Sum(base.min(other), base.max(other));
                        (self.number(sum), offset.wrapping_add(more))
                    }
                }
            }
            _ => (self.number(Term::Other(value)), 0),
        }
    }

    fn variable(&mut self, var: Var) -> (Base, i64) {
        if let Some(&parts) = self.parts.get(&var) {
            return parts;
        }
        let parts = (self.number(Term::Other(Expr::Copy { operand: var.into() })), 0);
        self.parts.insert(var, parts);
        parts
    }

    fn number(&mut self, term: Term) -> Base {
        let next = self.numbers.len();
        *self.numbers.entry(term).or_insert(next)
    }
}
