//! Takes apart the expressions that compute with an `__int128`.

use super::arithmetic::compare_halves;
use super::types::members;
use super::{Halves, Lowering, WORD, in_order, use_as};
use crate::lang::c::supported::{Expr, ExprKind};
use crate::lang::c::{BinaryOp, Type};

/// Whether `expr` does something that a record cannot do. Calls and lvalues stay as they are.
pub fn needs_halves(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Convert { operand }
        | ExprKind::Binary { left: operand, .. }
        | ExprKind::Update { value: operand, .. } => operand.ty.is_int128() || expr.ty.is_int128(),
        ExprKind::Int { .. }
        | ExprKind::Int128 { .. }
        | ExprKind::Unary { .. }
        | ExprKind::Assign { .. }
        | ExprKind::Conditional { .. } => expr.ty.is_int128(),
        _ => false,
    }
}

/// Whether `expr` is a signed number of 64 bits or fewer that has been widened.
fn is_sign_extended(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Convert { operand } => {
            operand.ty.as_integer().is_some_and(|it| it.is_signed() && it.width() <= 64)
        }
        _ => expr.as_int().is_some(),
    }
}

impl Lowering {
    /// Lowers an expression that [needs halves](needs_halves).
    pub fn by_halves(&mut self, expr: Expr) -> Expr {
        if expr.ty.is_int128() {
            let record = self.additions.local(self.types.record, expr.span);
            let value = self.halves(expr);
            self.assign(members(record.clone()), value);
            return record;
        }
        match expr.kind {
            ExprKind::Convert { operand } => self.narrow(*operand, expr.ty.bare()),
            ExprKind::Binary { op, left, right } => {
                let ty = left.ty;
                compare_halves(op, ty, self.halves(*left), self.halves(*right))
            }
            ExprKind::Update { op, target, value, postfix } => {
                let assignment = self.expand_update(op, *target, *value, postfix);
                self.lowered(assignment)
            }
            _ => unreachable!("no other form makes a narrower value of an `__int128`"),
        }
    }

    /// Adds the steps that evaluate an expression of 128 bits.
    pub fn halves(&mut self, expr: Expr) -> Halves {
        let Expr { ty, span, .. } = expr;
        if let Some(value) = expr.as_exact() {
            return Halves::constant(value, span);
        }
        match expr.kind {
            ExprKind::Convert { operand } if operand.ty.is_int128() => self.halves(*operand),
            ExprKind::Convert { operand } => self.widen(*operand, ty),
            ExprKind::Unary { op, operand } => {
                let operand = self.halves(*operand);
                self.unary(op, operand)
            }
            ExprKind::Binary { op, left, right } => {
                let are_narrow = is_sign_extended(&left) && is_sign_extended(&right);
                let (left, right) = (self.halves(*left), self.halves(*right));
                match op {
                    BinaryOp::Mul if are_narrow => self.product(left.low, right.low, true),
                    _ => self.binary(op, ty, left, right, span),
                }
            }
            ExprKind::Assign { target, value } => {
                let (target, value) = (self.members_of(*target), self.halves(*value));
                self.assign(target, value.clone());
                value
            }
            ExprKind::Update { op, target, value, postfix } => {
                let assignment = self.expand_update(op, *target, *value, postfix);
                self.halves(assignment)
            }
            ExprKind::Comma { mut left, right } => {
                use_as(&mut left, Type::VOID);
                let step = self.lowered(*left);
                self.steps.push(step);
                self.halves(*right)
            }
            ExprKind::Conditional { cond, then, otherwise } => {
                self.either(*cond, [*then, *otherwise])
            }
            kind => {
                let Halves { low, high } = self.members_of(Expr { kind, ty, span });
                self.keep_halves(low, high)
            }
        }
    }

    fn assign(&mut self, target: Halves, value: Halves) {
        self.steps.extend([target.low.assigned(value.low), target.high.assigned(value.high)]);
    }

    /// The steps of each choice stay inside it, since only one of them is evaluated.
    fn either(&mut self, mut cond: Expr, choices: [Expr; 2]) -> Halves {
        let span = cond.span;
        let [low, high] = [(); 2].map(|()| self.additions.local(WORD, span));
        use_as(&mut cond, Type::BOOL);
        let cond = Box::new(self.lowered(cond));
        let [then, otherwise] = choices.map(|choice| {
            Box::new(self.sequence(|this| {
                let value = this.halves(choice);
                low.clone().assigned(value.low).then(high.clone().assigned(value.high))
            }))
        });
        let kind = ExprKind::Conditional { cond, then, otherwise };
        self.steps.push(Expr { kind, ty: WORD, span });
        Halves { low, high }
    }

    /// Adds the steps that find the record that `expr` becomes, and gives its members.
    fn members_of(&mut self, expr: Expr) -> Halves {
        let mut record = self.lowered(expr);
        if !record.is_lvalue() {
            return members(self.keep(record));
        }
        self.steps.extend(self.additions.pin(&mut record));
        members(record)
    }

    /// Writes `target op= value` as a plain assignment, which is still to be lowered.
    fn expand_update(
        &mut self,
        op: BinaryOp,
        mut target: Expr,
        value: Expr,
        postfix: bool,
    ) -> Expr {
        let (ty, common) = (target.ty.bare(), value.ty.bare());
        let mut steps = Vec::from_iter(self.additions.pin(&mut target));
        // A call in `value` may change the target, and must not come between its read and its write.
        let (keep_value, value) = self.additions.save(value);
        let (keep_old, old) = self.additions.save(target.clone());
        let write =
            target.assigned(old.clone().converted(common).combined(op, value).converted(ty));
        steps.extend([keep_value, keep_old, if postfix { write.then(old) } else { write }]);
        in_order(steps)
    }
}
