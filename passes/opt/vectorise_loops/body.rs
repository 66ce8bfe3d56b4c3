//! Copies the blocks of the old loop, with vectors for its varying values.

use std::mem::{replace, take};

use rustc_hash::FxHashMap;

use super::shape::Evolution;
use super::writer::Writer;
use crate::lang::tac::Operand::Const;
use crate::lang::tac::Ty::{I64, V128};
use crate::lang::tac::{
    BinaryOp, Block, Expr, Inst, InstKind, Label, MemoryType, Operand, Param, Target, Terminator,
};

/// The new label of each block of the old loop.
pub type Labels = FxHashMap<Label, Label>;

impl Writer<'_> {
    /// The copy of a block. That of the header still lacks its parameters, and the latch its end.
    pub fn block(&mut self, old: &Block, labels: &Labels) -> Option<Block> {
        self.truths.clear();
        let mut params = Vec::new();
        for &Param { var, ty } in old.params.iter().filter(|_| old.label != self.old.entry.label) {
            let is_varying = self.old.evolution(var.into()) == Evolution::Varying;
            let (ty, parts) = if is_varying { (V128, self.parts()) } else { (ty, 1) };
            for part in 0..parts {
                let copy = self.vars.fresh_like(var);
                params.push(Param { var: copy, ty });
                self.names.insert((var, part), copy.into());
            }
        }
        // Taking one part all the way to a store needs fewer registers than taking all in step.
        for segment in old.insts.split_inclusive(|it| matches!(it.kind, InstKind::Store { .. })) {
            for part in 0..self.parts() {
                self.part = part;
                segment.iter().try_for_each(|inst| self.inst(inst))?;
            }
        }
        self.pos = old.end_pos;
        let end = match &old.end {
            _ if old.label == self.old.latch.label => Terminator::Unreachable {},
            Terminator::Jump { target } => {
                Terminator::Jump { target: self.target(target, labels)? }
            }
            Terminator::Branch { test, then, otherwise } => Terminator::Branch {
                test: self.uniform_test(*test)?,
                then: self.target(then, labels)?,
                otherwise: self.target(otherwise, labels)?,
            },
            _ => return None,
        };
        Some(Block {
            params,
            insts: take(&mut self.code),
            ..Block::empty(labels[&old.label], end, old.end_pos)
        })
    }

    fn target(&mut self, old: &Target, labels: &Labels) -> Option<Target> {
        let mut args = Vec::new();
        for (param, &arg) in self.old.block(old.label).params.iter().zip(&old.args) {
            if self.old.evolution(param.var.into()) != Evolution::Varying {
                args.push(self.scalar(arg, param.ty));
                continue;
            }
            for part in 0..self.parts() {
                self.part = part;
                args.push(self.vector(arg, param.ty)?);
            }
        }
        Some(Target { label: labels[&old.label], args })
    }

    fn inst(&mut self, inst: &Inst) -> Option<()> {
        self.pos = inst.pos;
        let result = inst.result().map(|(dest, _)| self.old.evolution(dest.into()));
        match (&inst.kind, result) {
            // These two are worked out where they are used.
            (_, Some(Evolution::Affine(_)))
            | (InstKind::Assign { value: Expr::Compare { .. }, .. }, Some(Evolution::Varying)) => {}
            (_, Some(Evolution::Strided(_))) | (InstKind::Check { .. }, _) if self.part > 0 => {}
            (_, Some(Evolution::Strided(_))) => self.copy(inst)?,
            (&InstKind::Assign { dest, ty, value }, _) => {
                let vector =
                    self.short_product(dest, value, ty).or_else(|| self.compute(value, ty))?;
                self.names.insert((dest, self.part), vector);
            }
            (&InstKind::Load { dest: old, address, alias, .. }, _) if self.old.interleave > 1 => {
                let (dest, address) = (self.vars.fresh_like(old), self.lowest(address));
                self.push(InstKind::Load { dest, cell: MemoryType::V128, address, alias });
                self.names.insert((old, self.part), dest.into());
            }
            (&InstKind::Store { cell, address, value, alias }, _) if self.old.interleave > 1 => {
                let (value, address) = (self.vector(value, cell.ty())?, self.lowest(address));
                self.push(InstKind::Store { cell: MemoryType::V128, address, value, alias });
            }
            (&InstKind::Load { dest: old, cell, address, alias }, _) => {
                if self.part == 0 {
                    let (dest, address) = (self.vars.fresh_like(old), self.lowest(address));
                    self.push(InstKind::Load { dest, cell: MemoryType::V128, address, alias });
                    self.loaded.insert(old, dest.into());
                }
                let vector = self.take_part(self.loaded[&old], cell);
                self.names.insert((old, self.part), vector);
            }
            (&InstKind::Store { cell, address, value, alias }, _) => {
                let vector = self.vector(value, cell.ty())?;
                self.stored = self.put_part(self.stored, vector);
                if self.part + 1 == self.parts() {
                    let (value, address) =
                        (replace(&mut self.stored, Const(0)), self.lowest(address));
                    self.push(InstKind::Store { cell: MemoryType::V128, address, value, alias });
                }
            }
            (&InstKind::Check { test, error }, _) if !self.is_guarded(test) => {
                let test = self.uniform_test(test)?;
                self.push(InstKind::Check { test, error });
            }
            _ => {}
        }
        Some(())
    }

    /// Runs an instruction for the first of the iterations alone.
    fn copy(&mut self, inst: &Inst) -> Option<()> {
        let (mut copy, (old, mut ty)) = (inst.clone(), inst.result()?);
        // Only an operand with a stride needs its type, and no other operator changes that.
        if let InstKind::Assign { value: Expr::Unary { op, .. }, .. } = inst.kind {
            ty = op.operand_ty(ty)?;
        }
        copy.operands_mut(|operand| *operand = self.scalar(*operand, ty));
        let dest = self.vars.fresh_like(old);
        *copy.dest_mut()? = dest;
        self.names.insert((old, 0), dest.into());
        self.push(copy.kind);
        Some(())
    }

    /// The address of the vector that holds the current part of an access.
    fn lowest(&mut self, address: Operand) -> Operand {
        let (first, others) = (self.scalar(address, I64), self.old.width() - 1);
        let offset =
            if self.old.direction > 0 { 0 } else { -others * self.old.element_bytes as i64 };
        let earlier_vectors = self.part % self.old.interleave;
        let offset = offset + (earlier_vectors * MemoryType::V128.bytes()) as i64;
        self.binary(BinaryOp::Add, I64, first, Const(offset))
    }
}
