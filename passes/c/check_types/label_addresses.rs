//! gcc's labels as values: `&&label` and `goto *address`.
//!
//! The address of a label is only its number among those of its function, from 1 up, as a `void *`.
//! So it is a constant like any other, which a static table may hold, and so is the difference of two.

use rustc_hash::FxHashMap;

use super::{Checked, Checker, written};
use crate::framework::Span;
use crate::lang::c::typed::{Expr, StmtKind};
use crate::lang::c::{Ident, Type};

/// What the current function has done with labels so far.
#[derive(Default)]
pub struct AddressedLabels {
    in_order: Vec<Ident>,
    numbers: FxHashMap<Ident, usize>,
    first_jump: Option<Span>,
}

impl Checker<'_> {
    pub(super) fn label_address(&mut self, label: Ident, span: Span) -> Checked<Expr> {
        self.require(self.frame.is_some(), span, "a label has an address only in its function")?;
        let AddressedLabels { in_order, numbers, .. } = &mut self.addressed_labels;
        let number = *numbers.entry(label).or_insert_with(|| {
            in_order.push(label);
            in_order.len()
        });
        Ok(Expr::int(number as i64, Type::VOID.pointer(), span))
    }

    pub(super) fn computed_goto(&mut self, address: written::Expr) -> Checked<StmtKind> {
        let address = self.value(address)?;
        if !address.ty.value().is_pointer() {
            return Err(self.wanted("a pointer", &address));
        }
        self.addressed_labels.first_jump.get_or_insert(address.span);
        Ok(StmtKind::ComputedGoto { address })
    }

    /// The labels of the function that has just ended, in the order of their numbers.
    pub(super) fn take_addressed_labels(&mut self) -> Vec<Ident> {
        let AddressedLabels { in_order, first_jump, .. } =
            std::mem::take(&mut self.addressed_labels);
        if let Some(span) = first_jump.filter(|_| in_order.is_empty()) {
            self.fail(
                span,
                "this `goto` leads nowhere, as its function takes the address of no label",
            );
        }
        in_order
    }
}
