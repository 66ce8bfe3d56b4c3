//! The cases of a `switch`, among which gcc allows ranges such as `case 'a' ... 'z':`.
//!
//! A short range becomes one arm for each value, so that it can go into a jump table. A long one
//! becomes a test before the `switch`:
//!
//!     switch (n) {                   =>    t = n;
//!     case 0 ... 1000000: …                if (t >= 0 && t <= 1000000) goto case.1;
//!     }                                    dispatch (t) [] { case.1: … }

use super::{Checked, Checker, written};
use crate::framework::{Diagnostic, Span};
use crate::lang::c::typed::{Arm, Block, Expr, ExprKind, Stmt, StmtKind};
use crate::lang::c::{BinaryOp, Ident, LogicalOp, Type, Warning};

/// A range of more values than this is long.
const MOST_ARMS: i128 = 256;

/// A `case`, which takes the values from `first` to `last`.
struct Case {
    first: i128,
    last: i128,
    label: Ident,
    span: Span,
}

impl Checker<'_> {
    /// The first and the last value of a range, or a single constant twice.
    pub(super) fn bounds(&mut self, expr: written::Expr) -> Checked<(i128, i128)> {
        match expr.kind {
            written::ExprKind::Range { first, last } => {
                Ok((self.constant(*first)?, self.constant(*last)?))
            }
            _ => self.constant(expr).map(|value| (value, value)),
        }
    }

    /// Checks a `switch` that has a range among its `arms`.
    pub(super) fn dispatch_on_ranges(
        &mut self,
        value: Expr,
        body: Block,
        written: Vec<written::Arm>,
    ) -> Checked<StmtKind> {
        let (ty, mut arms, mut cases) = (value.ty.promoted(), Vec::new(), Vec::new());
        for written::Arm { value, label, span } in written {
            match value {
                Some(value) => cases.extend(self.case(value, ty, label, span)?),
                None => arms.push(Arm { value: None, label, span }),
            }
        }
        self.refuse_overlaps(&mut cases)?;
        let (short, long): (Vec<_>, Vec<_>) =
            cases.into_iter().partition(|it| it.last.saturating_sub(it.first) < MOST_ARMS);
        for Case { first, last, label, span } in short {
            arms.extend((first..=last).map(|it| Arm {
                value: Some(Expr::exact(it, ty, span)),
                label,
                span,
            }));
        }
        if long.is_empty() {
            return Ok(StmtKind::Dispatch { value, body, arms });
        }
        let (span, local) = (value.span, self.additions.local(ty, value.span));
        let mut kinds = vec![StmtKind::Eval { value: local.clone().assigned(value) }];
        kinds.extend(long.iter().map(|case| test(&local, case)));
        kinds.push(StmtKind::Dispatch { value: local, body, arms });
        let body = kinds.into_iter().map(|kind| Stmt { kind, span }).collect();
        Ok(StmtKind::Scope { body, locals: Vec::new() })
    }

    /// A `case` with its values converted to `ty`, unless it has none.
    fn case(
        &mut self,
        value: written::Expr,
        ty: Type,
        label: Ident,
        span: Span,
    ) -> Checked<Option<Case>> {
        let (first, last) = self.bounds(value)?;
        let [first, last] =
            [first, last].map(|it| self.integer_value(&Expr::exact(it, ty, span)).unwrap_or(it));
        // The upper half of the values of `unsigned __int128` appear negative, and so out of order.
        let is_signed = ty.as_integer().is_some_and(|which| which.is_signed());
        let message = "a range that crosses the middle of `unsigned __int128` is not supported";
        self.require(is_signed || (first < 0) == (last < 0), span, message)?;
        if first > last {
            self.warner.warn(Warning::UNNAMED, span, "this range is empty");
        }
        Ok((first <= last).then_some(Case { first, last, label, span }))
    }

    fn refuse_overlaps(&mut self, cases: &mut [Case]) -> Checked<()> {
        cases.sort_by_key(|case| case.first);
        let Some([lower, upper]) = cases.windows(2).find(|pair| pair[0].last >= pair[1].first)
        else {
            return Ok(());
        };
        let mistake = Diagnostic::error(format!("this `switch` has two cases for {}", upper.first));
        Err(self.report(mistake.label(upper.span, "").related(lower.span, "the other is here")))
    }
}

pub fn is_range(arm: &written::Arm) -> bool {
    matches!(arm.value, Some(written::Expr { kind: written::ExprKind::Range { .. }, .. }))
}

/// Jumps to `case` if it takes `value`.
fn test(value: &Expr, &Case { first, last, label, span }: &Case) -> StmtKind {
    let [left, right] = [(BinaryOp::Ge, first), (BinaryOp::Le, last)].map(|(op, bound)| {
        Box::new(Expr {
            ty: Type::INT,
            ..value.clone().combined(op, Expr::exact(bound, value.ty, span))
        })
    });
    let cond =
        Expr { kind: ExprKind::Logical { op: LogicalOp::And, left, right }, ty: Type::INT, span };
    StmtKind::If {
        cond,
        then: vec![Stmt { kind: StmtKind::Goto { label }, span }],
        otherwise: Vec::new(),
    }
}
