//! Selects the packed instructions of SSE2 for vectors.

use super::Selector;
use super::patterns::plain;
use crate::lang::tac::{self, MemoryType};
use crate::lang::x86::Size::{Oword, Qword};
use crate::lang::x86::{InstKind, LaneOp, Operand, PackedOp, Var};

impl Selector<'_> {
    /// A load is never folded into the second operand, because its address would have to be
    /// aligned.
    pub fn packed(
        &mut self,
        op: PackedOp,
        dest: Var,
        mut left: tac::Operand,
        mut right: tac::Operand,
    ) {
        let is_accumulator =
            |it: tac::Operand| it.var().is_some_and(|var| self.history.flows_to(dest, var));
        // The one that is overwritten should be the one that nothing else needs.
        let is_last_use = |it: tac::Operand| {
            self.history.is_single_use(it) && self.history.definition(it).is_some()
        };
        if op.commutes()
            && !is_accumulator(left)
            && (is_accumulator(right) || (is_last_use(right) && !is_last_use(left)))
        {
            (left, right) = (right, left);
        }
        let work = if right == dest.into() { self.vars.temporary() } else { dest };
        self.mov(Oword, work, self.history.source(left));
        self.emit(InstKind::Packed { op, dest: work.into(), src: plain(right) });
        self.mov(Oword, dest, work);
    }

    pub fn splat(&mut self, dest: Var, half: tac::Operand) {
        let (dest, src) = (Operand::from(dest), plain(half));
        if src.is_imm() {
            return self.mov(Oword, dest, src);
        }
        self.emit(InstKind::Bitcast { from: Qword, size: Oword, dest: dest.clone(), src });
        self.emit(InstKind::Packed {
            op: LaneOp::Lows.on(MemoryType::I64),
            src: dest.clone(),
            dest,
        });
    }

    pub fn low_half(&mut self, dest: Var, vector: tac::Operand) {
        self.emit(InstKind::Bitcast {
            from: Oword,
            size: Qword,
            dest: dest.into(),
            src: plain(vector),
        });
    }
}
