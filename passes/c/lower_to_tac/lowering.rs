//! What is known while one function is translated, and the steps that many forms share.

use rustc_hash::{FxHashMap, FxHashSet};

use super::frame::Storage;
use super::provenance::Provenance;
use super::scopes::Scopes;
use super::symbols::Symbols;
use crate::framework::Symbol;
use crate::lang::c::{Ident, Layouts, Type, low};
use crate::lang::tac::{BinaryOp, FunctionBuilder, Label, Operand, Test, Ty, UnaryOp, Var};
use crate::symbol;

pub struct Lowering<'a, 'program> {
    pub code: FunctionBuilder<'a>,
    pub layouts: &'a Layouts,
    pub provenance: &'a Provenance,
    pub symbols: &'a mut Symbols<'program>,
    pub storage: FxHashMap<Ident, Storage>,
    pub local_types: FxHashMap<Ident, Type>,
    pub scopes: Scopes,
    pub adds_probes: bool,
    /// Whether a function with a name such as `abs` is sure to be the C library's.
    pub knows_library: bool,
    /// The expressions whose side effects clash, if probes are added.
    pub unsequenced: FxHashSet<*const low::Expr>,
    /// How many loops enclose what is being lowered.
    pub loops: usize,
    /// The functions to call as this one starts, each with the variable for its result.
    pub early_calls: Vec<(Symbol, Var)>,
    /// Under `FENV_ACCESS`, the stack object through which floating-point values pass.
    pub fenv_cell: Option<Var>,
    named_labels: FxHashMap<Ident, Label>,
}

impl<'a, 'program> Lowering<'a, 'program> {
    pub fn new(
        code: FunctionBuilder<'a>,
        layouts: &'a Layouts,
        provenance: &'a Provenance,
        symbols: &'a mut Symbols<'program>,
        adds_probes: bool,
    ) -> Self {
        Lowering {
            code,
            layouts,
            provenance,
            symbols,
            storage: FxHashMap::default(),
            local_types: FxHashMap::default(),
            scopes: Scopes::default(),
            adds_probes,
            knows_library: true,
            unsequenced: FxHashSet::default(),
            loops: 0,
            early_calls: Vec::new(),
            fenv_cell: None,
            named_labels: FxHashMap::default(),
        }
    }

    /// `op operand`, which is worked out now if the operand is a constant.
    pub fn unary(&mut self, op: UnaryOp, ty: Ty, operand: Operand) -> Operand {
        if let Some(result) = self.fenced_unary(op, ty, operand) {
            return result;
        }
        let known = operand.constant().and_then(|value| op.apply(ty, value));
        known.map_or_else(|| self.code.unary(op, ty, operand), Operand::Const)
    }

    /// The same for two operands.
    pub fn binary(&mut self, op: BinaryOp, ty: Ty, left: Operand, right: Operand) -> Operand {
        if let Some(result) = self.fenced_binary(op, ty, [left, right]) {
            return result;
        }
        let known = left.constant().zip(right.constant()).and_then(|(a, b)| op.apply(ty, a, b));
        known.map_or_else(|| self.code.binary(op, ty, left, right), Operand::Const)
    }

    /// `left op constant`, where a constant of 0 would change nothing.
    pub fn adjusted(&mut self, op: BinaryOp, ty: Ty, left: Operand, constant: i64) -> Operand {
        if constant == 0 { left } else { self.binary(op, ty, left, Operand::Const(constant)) }
    }

    /// The block that a label of the program stands for.
    pub fn named_label(&mut self, name: Ident) -> Label {
        *self.named_labels.entry(name).or_insert_with(|| self.code.label(name.text()))
    }

    /// A branch, or a jump if the test's outcome is known.
    pub fn fork(&mut self, test: Test, then: Label, otherwise: Label) {
        match test.outcome() {
            Some(holds) => self.code.jump(if holds { then } else { otherwise }),
            None => self.code.branch(test, then, otherwise),
        }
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
            [symbol!("then"), symbol!("else"), symbol!("join")].map(|it| self.code.label(it));
        let result = self.code.vars().temporary();
        choose(self, then, otherwise);
        for label in [then, otherwise] {
            self.code.start(label);
            let value = arm(self, label == then);
            ty.into_iter().for_each(|ty| self.code.move_into(result, ty, value));
            self.code.jump(end);
        }
        self.code.start(end);
        result.into()
    }
}
