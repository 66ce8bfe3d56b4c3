//! The function that is being written, and how instructions and blocks are added to it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::frame::Storage;
use super::provenance::Provenance;
use super::scopes::Scopes;
use super::symbols::Symbols;
use crate::framework::{Pos, Supply, Symbol};
use crate::lang::c::{Ident, Layouts, Type, low};
use crate::lang::tac::{
    BinaryOp, Block, Expr, Inst, InstKind, Label, Object, Operand, Terminator, Test, Ty, UnaryOp,
    Var,
};
use crate::symbol;

pub struct Builder<'a, 'program> {
    pub layouts: &'a Layouts,
    pub provenance: &'a Provenance,
    pub symbols: &'a mut Symbols<'program>,
    pub storage: FxHashMap<Ident, Storage>,
    pub local_types: FxHashMap<Ident, Type>,
    pub objects: Vec<Object>,
    pub scopes: Scopes,
    pub adds_probes: bool,
    /// The expressions whose side effects clash, if probes are added.
    pub unsequenced: FxHashSet<*const low::Expr>,
    pub vars: Supply<Var>,
    pub labels: Supply<Label>,
    pub blocks: Vec<Block>,
    /// The source location that new instructions come from.
    pub pos: Pos,
    /// How many loops enclose what is being lowered.
    pub loops: usize,
    /// The functions to call as this one starts, each with the variable for its result.
    pub early_calls: Vec<(Symbol, Var)>,
    /// Under `FENV_ACCESS`, the stack object through which floating-point values pass.
    pub fenv_cell: Option<Var>,
    named_labels: FxHashMap<Ident, Label>,
    /// The block that `insts` belongs to. There is none after a jump, until the next label.
    current: Option<Label>,
    insts: Vec<Inst>,
    /// The latest temporary that is written only once.
    newest: Option<Var>,
}

impl<'a, 'program> Builder<'a, 'program> {
    pub fn new(
        layouts: &'a Layouts,
        provenance: &'a Provenance,
        symbols: &'a mut Symbols<'program>,
        adds_probes: bool,
    ) -> Self {
        let mut labels = Supply::default();
        Builder {
            layouts,
            provenance,
            symbols,
            storage: FxHashMap::default(),
            local_types: FxHashMap::default(),
            objects: Vec::new(),
            scopes: Scopes::default(),
            adds_probes,
            unsequenced: FxHashSet::default(),
            vars: Supply::default(),
            current: Some(labels.fresh(symbol!("entry"))),
            labels,
            blocks: Vec::new(),
            pos: Pos::NONE,
            loops: 0,
            early_calls: Vec::new(),
            fenv_cell: None,
            named_labels: FxHashMap::default(),
            insts: Vec::new(),
            newest: None,
        }
    }

    /// Adds an instruction, unless no path leads here.
    pub fn emit(&mut self, kind: InstKind) {
        if self.current.is_some() {
            self.insts.push(Inst { kind, pos: self.pos });
        }
    }

    /// Adds an instruction that writes a new temporary.
    pub fn define(&mut self, kind: impl FnOnce(Var) -> InstKind) -> Operand {
        let dest = self.vars.temporary();
        self.newest = Some(dest);
        self.emit(kind(dest));
        dest.into()
    }

    pub fn compute(&mut self, ty: Ty, value: Expr) -> Operand {
        self.define(|dest| InstKind::Assign { dest, ty, value })
    }

    pub fn unary(&mut self, op: UnaryOp, ty: Ty, operand: Operand) -> Operand {
        if let Some(result) = self.fenced_unary(op, ty, operand) {
            return result;
        }
        let known = operand.constant().and_then(|value| op.apply(ty, value));
        known.map_or_else(|| self.compute(ty, Expr::Unary { op, operand }), Operand::Const)
    }

    pub fn binary(&mut self, op: BinaryOp, ty: Ty, left: Operand, right: Operand) -> Operand {
        if let Some(result) = self.fenced_binary(op, ty, [left, right]) {
            return result;
        }
        let known = left.constant().zip(right.constant()).and_then(|(a, b)| op.apply(ty, a, b));
        known.map_or_else(|| self.compute(ty, Expr::Binary { op, left, right }), Operand::Const)
    }

    /// `left op constant`, where a constant of 0 would change nothing.
    pub fn adjusted(&mut self, op: BinaryOp, ty: Ty, left: Operand, constant: i64) -> Operand {
        if constant == 0 { left } else { self.binary(op, ty, left, Operand::Const(constant)) }
    }

    /// Gives `dest` the value of `operand`, which must not be used again.
    pub fn assign(&mut self, dest: Var, ty: Ty, operand: Operand) {
        let newest = self.newest.filter(|&newest| operand == newest.into());
        match self.insts.last_mut().and_then(Inst::dest_mut) {
            Some(last) if Some(*last) == newest => *last = dest,
            _ => self.emit(InstKind::Assign { dest, ty, value: Expr::Copy { operand } }),
        }
    }

    pub fn label(&mut self, name: Symbol) -> Label {
        self.labels.fresh(name)
    }

    /// The block that a label of the program stands for.
    pub fn named_label(&mut self, name: Ident) -> Label {
        *self.named_labels.entry(name).or_insert_with(|| self.labels.fresh(name.text()))
    }

    /// Starts a block, which the current one falls through to.
    pub fn start(&mut self, label: Label) {
        self.jump(label);
        self.current = Some(label);
    }

    pub fn jump(&mut self, label: Label) {
        self.close(Terminator::Jump { target: label.into() });
    }

    pub fn fork(&mut self, test: Test, then: Label, otherwise: Label) {
        match test.outcome() {
            Some(holds) => self.jump(if holds { then } else { otherwise }),
            None => self.close(Terminator::Branch {
                test,
                then: then.into(),
                otherwise: otherwise.into(),
            }),
        }
    }

    /// Ends the current block, if there is one.
    pub fn close(&mut self, end: Terminator) {
        let Some(label) = self.current.take() else { return };
        let insts = std::mem::take(&mut self.insts);
        self.blocks.push(Block { label, params: Vec::new(), insts, end, end_pos: self.pos });
    }

    /// The value of one `arm` or the other, which is told whether it is for the first label that
    /// `choose` is given. It means nothing if there is no `ty`.
    pub fn either(
        &mut self,
        ty: Option<Ty>,
        choose: impl FnOnce(&mut Self, Label, Label),
        mut arm: impl FnMut(&mut Self, bool) -> Operand,
    ) -> Operand {
        let [then, otherwise, end] =
            [symbol!("then"), symbol!("else"), symbol!("join")].map(|it| self.label(it));
        let result = self.vars.temporary();
        choose(self, then, otherwise);
        for label in [then, otherwise] {
            self.start(label);
            let value = arm(self, label == then);
            ty.into_iter().for_each(|ty| self.assign(result, ty, value));
            self.jump(end);
        }
        self.start(end);
        result.into()
    }
}
