//! Matches a rule's pattern against an expression, and evaluates its conditions.
//!
//! An operand matches an operator in the pattern if its definition does. Where operators commute,
//! each combination of orders is tried in turn.

use super::rule::{Form, MAX_PATTERN_TERMS, Query, Rule, TermId, Type};
use super::values::Values;
use crate::lang::tac::Operand::Const;
use crate::lang::tac::{Expr, Operand, Test, Ty};

/// What each term of a pattern has matched. The fields of type `u64` are sets of terms.
pub struct Bindings<'a> {
    pub rule: &'a Rule,
    operands: [Option<Operand>; MAX_PATTERN_TERMS],
    /// The terms whose operands are matched the other way round.
    swapped: u64,
    /// The terms whose type has been seen, and of those the ones that are `I64`.
    typed: u64,
    wide: u64,
}

impl<'a> Bindings<'a> {
    /// How `rule` applies to an expression of type `ty`, if it does.
    pub fn find(rule: &'a Rule, ty: Ty, value: Expr, values: &mut Values) -> Option<Bindings<'a>> {
        let mut swapped = 0;
        loop {
            let mut bindings =
                Bindings { rule, operands: [None; MAX_PATTERN_TERMS], swapped, typed: 0, wide: 0 };
            if bindings.has_type(rule.pattern, ty)
                && bindings.matches_expr(rule.pattern, ty, value, values)
                && rule
                    .conditions
                    .iter()
                    .all(|&it| bindings.evaluate(it, values).is_some_and(|it| it != 0))
            {
                return Some(bindings);
            }
            // This counts through the subsets of a set.
            swapped = swapped.wrapping_sub(rule.swappable) & rule.swappable;
            if swapped == 0 {
                return None;
            }
        }
    }

    /// What a term has matched, if it is a part of the pattern.
    pub fn operand(&self, term: TermId) -> Option<Operand> {
        *self.operands.get(term)?
    }

    pub fn ty(&self, term: TermId) -> Ty {
        match self.rule.terms[term].ty {
            Type::Fixed(ty) => ty,
            Type::Like(other) if self.wide >> other & 1 == 1 => Ty::I64,
            Type::Like(_) => Ty::I32,
        }
    }

    fn has_type(&mut self, term: TermId, ty: Ty) -> bool {
        if let Type::Like(other) = self.rule.terms[term].ty
            && self.typed >> other & 1 == 0
        {
            self.typed |= 1 << other;
            self.wide |= u64::from(ty == Ty::I64) << other;
        }
        self.ty(term) == ty
    }

    fn matches(&mut self, id: TermId, ty: Ty, operand: Operand, values: &mut Values) -> bool {
        let term = &self.rule.terms[id];
        if !self.has_type(id, ty) {
            return false;
        } else if let Some(earlier) = self.operand(id) {
            return earlier == operand;
        }
        let is_match = match (term.form, operand) {
            _ if term.is_sole && !values.is_read_once(operand) => false,
            (form, _) if form.is_truth_name() => {
                matches!(values.definition(operand), Some(Expr::Compare { .. }))
            }
            (Form::Name(_), _) => !term.is_constant || operand.var().is_none(),
            (_, Const(value)) => term.is_constant && self.evaluate(id, values) == Some(value),
            _ => values.definition(operand).is_some_and(|it| self.matches_expr(id, ty, it, values)),
        };
        self.operands[id] = Some(operand);
        is_match
    }

    fn matches_expr(&mut self, id: TermId, ty: Ty, value: Expr, values: &mut Values) -> bool {
        let is_swapped = self.swapped >> id & 1 == 1;
        match (self.rule.terms[id].form, value) {
            (Form::Unary(wanted, a), Expr::Unary { op, operand }) if op == wanted => {
                op.operand_ty(ty).is_some_and(|from| self.matches(a, from, operand, values))
            }
            (Form::Binary(wanted, a, b), Expr::Binary { op, left, right })
                if op == wanted || op.wrapping() == wanted =>
            {
                let (left, right) = if is_swapped { (right, left) } else { (left, right) };
                let is_too_far = |count| !(0..ty.bits().into()).contains(&count);
                !(self.rule.is_constant_shift(id) && right.constant().is_none_or(is_too_far))
                    && self.matches(a, ty, left, values)
                    && self.matches(b, op.right_ty(ty), right, values)
            }
            (Form::Compare(wanted, a, b), Expr::Compare { test }) => {
                let Test { cond, ty, left, right } = if is_swapped { test.swapped() } else { test };
                cond == wanted
                    && self.matches(a, ty, left, values)
                    && self.matches(b, ty, right, values)
            }
            (Form::Select(a, b, c), Expr::Select { condition, then, otherwise }) => {
                self.matches(a, Ty::I32, condition, values)
                    && self.matches(b, ty, then, values)
                    && self.matches(c, ty, otherwise, values)
            }
            _ => false,
        }
    }

    /// The expression for a term that has an operator, given a way to get its operands.
    pub fn expr(
        &self,
        term: TermId,
        mut get: impl FnMut(TermId) -> Option<Operand>,
    ) -> Option<Expr> {
        Some(match self.rule.terms[term].form {
            Form::Unary(op, a) => Expr::Unary { op, operand: get(a)? },
            Form::Binary(op, a, b) => Expr::Binary { op, left: get(a)?, right: get(b)? },
            Form::Compare(cond, a, b) => {
                Expr::Compare { test: Test::new(cond, self.ty(a), get(a)?, get(b)?) }
            }
            Form::Select(a, b, c) => {
                Expr::Select { condition: get(a)?, then: get(b)?, otherwise: get(c)? }
            }
            _ => return None,
        })
    }

    /// The value of a constant term. It has none if it divides by zero, for example.
    pub fn evaluate(&self, term: TermId, values: &mut Values) -> Option<i64> {
        let ty = self.ty(term);
        Some(ty.wrap(match self.rule.terms[term].form {
            Form::Name(_) => self.operand(term)?.constant()?,
            Form::Number(number) => number,
            Form::Bits => self.ty(self.rule.measured()).bits().into(),
            Form::Min => ty.min(),
            Form::Call(Query::Min, of) => values.known(ty, self.operand(of)?).min,
            Form::Call(Query::Max, of) => values.known(ty, self.operand(of)?).max,
            Form::Call(Query::Possible, of) => values.known(ty, self.operand(of)?).possible,
            Form::Call(Query::Certain, of) => values.known(ty, self.operand(of)?).certain,
            Form::Call(Query::Inverse, of) => inverse(self.evaluate(of, values)?)?,
            Form::Call(Query::Resize, of) => self.evaluate(of, values)?,
            Form::Unary(op, a) => op.apply(ty, self.evaluate(a, values)?)?,
            Form::Binary(op, a, b) => {
                op.apply(ty, self.evaluate(a, values)?, self.evaluate(b, values)?)?
            }
            Form::Compare(cond, a, b) => {
                let (left, right) = (self.evaluate(a, values)?, self.evaluate(b, values)?);
                cond.holds(self.ty(a), left, right).into()
            }
            Form::Select(a, b, c) => {
                let [a, b, c] = [a, b, c].map(|it| self.evaluate(it, values));
                b.zip(c).zip(a).map(|((b, c), a)| if a != 0 { b } else { c })?
            }
        }))
    }
}

/// The inverse of an odd number modulo `2^64`. It is its own in the low three bits, and each step
/// of Newton's method doubles the bits that are right.
fn inverse(odd: i64) -> Option<i64> {
    let step = |guess: i64, _| guess.wrapping_mul(2i64.wrapping_sub(odd.wrapping_mul(guess)));
    (odd & 1 == 1).then(|| (0..5).fold(odd, step))
}
