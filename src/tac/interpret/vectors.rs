//! Runs the instructions on vectors.
//!
//! A vector's low half lies where any other value does, and its high half in a table on the side.
//! So code that has no vectors does not pay for them.

use super::{Machine, Outcome};
use crate::runtime::Bits;
use crate::{Alias, Expr, Operand, PackedOp, Param, Ty, UnaryOp, Var};
use sic_core::framework::Numbered;

/// The low half, and the high.
type Halves = [Bits; 2];

impl Machine<'_, '_> {
    fn halves(&self, operand: Operand) -> Halves {
        let high = operand.var().map(|var| self.high_halves[self.frame.base + var.index()]);
        [self.read(operand), high.unwrap_or(self.read(operand))]
    }

    fn write_halves(&mut self, var: Var, [low, high]: Halves) {
        self.high_halves.resize(self.values.len(), Bits::default());
        self.high_halves[self.frame.base + var.index()] = high;
        self.write(var, Ty::V128, low);
    }

    #[cold]
    pub(super) fn assign_vector(&mut self, dest: Var, value: &Expr) {
        let halves = match *value {
            Expr::Copy { operand } => self.halves(operand),
            Expr::Unary { op: UnaryOp::Splat, operand } => [self.read(operand); 2],
            Expr::Packed { op, left, right } => packed(op, [left, right].map(|it| self.halves(it))),
            _ => unreachable!("nothing else gives a vector"),
        };
        self.write_halves(dest, halves);
    }

    #[cold]
    pub(super) fn load_vector(&mut self, dest: Var, address: Operand, alias: Alias) -> Outcome {
        let (start, class) = (self.address(address)?, self.class(alias));
        let mut halves = Halves::default();
        for (address, half) in [start, start.wrapping_add(8)].into_iter().zip(&mut halves) {
            let loaded = self.memory.load_bits(address, 8, class);
            *half = loaded.map_err(|wild| self.bad_access(address, wild))?;
        }
        self.write_halves(dest, halves);
        Ok(())
    }

    #[cold]
    pub(super) fn store_vector(
        &mut self,
        address: Operand,
        value: Operand,
        alias: Alias,
    ) -> Outcome {
        let (start, class) = (self.address(address)?, self.class(alias));
        for (address, half) in [start, start.wrapping_add(8)].into_iter().zip(self.halves(value)) {
            let stored = self.memory.store_bits(address, 8, half, class);
            stored.map_err(|wild| self.bad_access(address, wild))?;
        }
        Ok(())
    }

    /// Gives a jump's vectors to their parameters. Its arguments must be in flight already.
    #[cold]
    pub(super) fn pass_vectors(&mut self, params: &[Param], args: &[Operand]) {
        let vectors = params.iter().zip(args).filter(|(param, _)| param.ty == Ty::V128);
        let passed: Vec<_> = vectors.map(|(param, &arg)| (param.var, self.halves(arg))).collect();
        passed.into_iter().for_each(|(var, halves)| self.write_halves(var, halves));
    }
}

fn packed(op: PackedOp, operands: [Halves; 2]) -> Halves {
    let joined = |low: u64, high: u64| u128::from(high) << 64 | u128::from(low);
    let values = operands.map(|[low, high]| joined(low.value, high.value));
    let undefined = operands.map(|[low, high]| joined(low.undefined, high.undefined));
    let (value, undefined) = (op.apply(values[0], values[1]), op.undefined(values, undefined));
    [0, 64].map(|at| Bits { value: (value >> at) as u64, undefined: (undefined >> at) as u64 })
}
