//! Walks each block, and passes each instruction to the method that selects x86 instructions for
//! it.

use super::History;
use super::patterns::plain;
use crate::framework::{Pos, Supply, Table};
use crate::lang::tac::{self, Expr};
use crate::lang::x86::{
    Address, Arg, BinaryOp, Block, Convention, Frame, Inst, InstKind, Label, Operand, Place, Size,
    Var,
};

pub struct Selector<'a> {
    pub history: History<'a>,
    pub vars: Supply<Var>,
    pub labels: Supply<Label>,
    pub function: &'a tac::Function,
    pub convention: &'static Convention,
    pub frame: Frame,
    /// The bytes of the frame through which numbers leave the x87, once one has.
    pub x87_scratch: Option<Address>,
    /// Whether each block only says that control never gets there.
    pub is_unreachable: Table<Label, bool>,
    /// The code of all the blocks, end to end.
    code: Vec<Emitted>,
    /// Where each block starts in that.
    starts: Vec<(Label, usize)>,
    pos: Pos,
    purpose: Option<Var>,
}

struct Emitted {
    inst: Inst,
    /// The variable that it helps to compute, if it does nothing else and nothing else writes it.
    purpose: Option<Var>,
    is_needed: bool,
}

impl Emitted {
    /// Visits the variables that it needs from other instructions, and its own temporaries.
    fn inputs(&self, mut visit: impl FnMut(Var)) {
        self.inst.kind.places(|place| match place {
            Place::Var(var) if Some(var) != self.purpose => visit(var),
            _ => {}
        });
    }
}

impl<'a> Selector<'a> {
    pub fn new(
        function: &'a tac::Function,
        convention: &'static Convention,
        history: History<'a>,
        frame: Frame,
    ) -> Self {
        let (vars, labels) = (function.vars.clone(), function.labels.clone());
        let starts = Vec::with_capacity(function.blocks.len());
        let code = Vec::with_capacity(2 * function.size() + starts.capacity());
        let mut is_unreachable = labels.table(false);
        for block in function.blocks.iter().filter(|block| block.insts.is_empty()) {
            is_unreachable[block.label] = block.end == tac::Terminator::Unreachable {};
        }
        Selector {
            history,
            vars,
            labels,
            function,
            convention,
            frame,
            x87_scratch: None,
            is_unreachable,
            code,
            starts,
            pos: Pos::NONE,
            purpose: None,
        }
    }

    pub fn block(&mut self, block: &'a tac::Block) {
        self.history.start_block();
        self.open(block.label);
        let checked = self.checked_operation(block);
        let taken_with_end = if checked.is_some() { 2 } else { 0 };
        let mut insts = block.insts[..block.insts.len() - taken_with_end].iter().peekable();
        while let Some(inst) = insts.next() {
            if let Some(product) = insts.peek().and_then(|next| self.whole_product(inst, next)) {
                (self.pos, self.purpose) = (inst.pos, None);
                self.multiply_once(product);
                [inst].into_iter().chain(insts.next()).for_each(|inst| self.history.record(inst));
                continue;
            }
            let dest = inst.result().map(|(dest, _)| dest);
            self.purpose =
                dest.filter(|&it| !inst.has_effect() && self.history.is_written_once(it));
            self.pos = inst.pos;
            self.inst(&inst.kind);
            self.history.record(inst);
        }
        (self.pos, self.purpose) = (block.end_pos, None);
        if let Some(checked) = checked {
            self.branch_on_overflow(checked);
        } else if block.tail_call().is_none() {
            self.terminator(&block.end);
        }
    }

    /// Starts a new block.
    pub fn open(&mut self, label: Label) {
        self.starts.push((label, self.code.len()));
    }

    pub fn take_blocks(&mut self) -> Vec<Block> {
        let block = |(label, start)| {
            let mut insts = Vec::with_capacity(self.code.len() - start);
            insts.extend(self.code.drain(start..).filter(|it| it.is_needed).map(|it| it.inst));
            Block { label, align: None, insts }
        };
        let mut blocks: Vec<Block> = self.starts.drain(..).rev().map(block).collect();
        blocks.reverse();
        blocks
    }

    /// Deletes the code that computes a variable, if every use of the variable has folded that code
    /// in.
    pub fn drop_unread(&mut self) {
        let mut reads = self.vars.table(0u32);
        self.code.iter().for_each(|emitted| emitted.inputs(|var| reads[var] += 1));
        // Go backwards, because deleting an instruction can make the definitions of its operands
        // dead.
        for emitted in self.code.iter_mut().rev() {
            emitted.is_needed = emitted.purpose.is_none_or(|var| reads[var] > 0);
            if !emitted.is_needed {
                emitted.inputs(|var| reads[var] -= 1);
            }
        }
    }

    /// Whether the flags are still those of the `add` that computed `sum`, once the code for the
    /// `folded` variables is gone. If so, that `add` is kept even if nothing reads `sum`.
    pub fn keep_flags_of(&mut self, sum: Var, folded: &[Option<Var>]) -> bool {
        let start = self.starts.last().map_or(0, |&(_, start)| start);
        let stays = |it: &&mut Emitted| it.purpose.is_none() || !folded.contains(&it.purpose);
        let mut code = self.code[start..].iter_mut().rev().filter(stays);
        let setter = code.find(|it| it.inst.kind.changes_flags()).filter(|it| {
            it.purpose == Some(sum) && matches!(it.inst.kind, InstKind::Binary { op: BinaryOp::Add, dest: Operand::Var(dest), .. } if dest == sum)
        });
        setter.map(|setter| setter.purpose = None).is_some()
    }

    pub fn emit(&mut self, kind: InstKind) {
        if !kind.is_self_move() {
            let (inst, purpose) = (kind.at(self.pos), self.purpose);
            self.code.push(Emitted { inst, purpose, is_needed: true });
        }
    }

    pub fn mov(&mut self, size: Size, dest: impl Into<Operand>, src: impl Into<Operand>) {
        self.emit(InstKind::mov(size, dest, src));
    }

    /// A new virtual register that holds `value`.
    pub fn temporary(&mut self, size: Size, value: Operand) -> Var {
        let var = self.vars.temporary();
        self.mov(size, var, value);
        var
    }

    fn inst(&mut self, kind: &tac::InstKind) {
        use tac::InstKind::*;
        match *kind {
            Assign { dest, ty, value } => self.assign(dest, ty, value),
            Load { dest, cell, address, .. } => self.load(dest, cell, address),
            Store { cell, address, value, .. } => self.store(cell, address, value),
            CopyBytes { dest, src, bytes } => self.copy(dest, src, bytes),
            ZeroBytes { dest, bytes } => self.clear(dest, bytes),
            Call { result, callee: tac::Callee::Intrinsic { intrinsic }, ref args, .. } => {
                self.intrinsic(intrinsic, result, args);
            }
            Call { callee, ref args, tail: true, .. } => self.tail_call(callee, args),
            Call { result, callee, ref args, ref passing, .. } => {
                self.call(result, callee, args, tac::Passing::of(passing));
            }
            VaStart { list } => self.emit(InstKind::VaStart { list: plain(list) }),
            VaArg { dest, ty, list } => self.next_argument(list, Arg::new(ty.into(), dest)),
            VaArgBytes { dest, ref shape, list } => {
                let result = self.argument(Size::Qword, dest, Some(shape));
                self.next_argument(list, result);
            }
            Check { .. } | CheckDivision { .. } => unreachable!("`tac-bare` has no checks"),
        }
    }

    fn assign(&mut self, dest: Var, ty: tac::Ty, value: Expr) {
        let size = Size::from(ty);
        match value {
            Expr::Copy { operand } => self.mov(size, dest, self.history.source(operand)),
            Expr::Unary { op: tac::UnaryOp::Splat, operand } => self.splat(dest, operand),
            Expr::Unary { op: tac::UnaryOp::LowHalf, operand } => self.low_half(dest, operand),
            Expr::Packed { op, left, right } => self.packed(op, dest, left, right),
            Expr::Unary { op, operand } => self.unary(op, ty, dest, operand),
            Expr::Binary { op, left, right } => self.binary(op, size, dest, left, right),
            Expr::Compare { test } => self.truth(size, dest.into(), test),
            Expr::Select { condition, then, otherwise } if size.is_float() => {
                self.choose_float(size, dest, condition, [then, otherwise]);
            }
            Expr::Select { condition, then, otherwise } => {
                self.choose(size, dest, condition, [then, otherwise].map(plain));
            }
            Expr::Address { symbol } | Expr::Outside { symbol } => {
                self.emit(InstKind::lea(dest, Address::of(symbol)));
            }
            Expr::Object { name } => self.emit(InstKind::lea(dest, self.history.object(name))),
        }
    }
}
