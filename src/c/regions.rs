//! The regions that some statements govern, and which of them a jump enters or leaves.
//!
//! The region of an `Introduce` or a `Defer` runs from that statement to the end of its block:
//!
//! ```text
//! { defer a;               region 0
//!   { defer b; one: }      regions 0 and 1
//!   two: }                 region 0
//! ```
//!
//! Regions are numbered in the order of the text. They nest, so those inside one have the numbers
//! that follow its own, and the innermost region at a place tells all that the place is in.

use rustc_hash::FxHashMap;

use super::Ident;
use super::typed::{self, Block, Expr, ExprKind, Function, Stmt, StmtKind, Visit};
use sic_core::framework::Span;

/// The regions of one function.
pub struct Regions {
    starts_region: fn(&StmtKind) -> bool,
    /// For each region, its statement's span and the number after that of the last one inside it.
    regions: Vec<(Span, usize)>,
    /// The innermost region at each label that is in any.
    labels: FxHashMap<Ident, usize>,
    /// Each jump's label and span, and the innermost region that it starts from.
    jumps: Vec<(Ident, Span, Option<usize>)>,
    /// The regions that the walk is in.
    open: Vec<usize>,
}

impl Regions {
    pub fn new(function: &Function, starts_region: fn(&StmtKind) -> bool) -> Regions {
        let (regions, labels, jumps, open) = Default::default();
        let mut found = Regions { starts_region, regions, labels, jumps, open };
        found.visit_function(function);
        found
    }

    pub fn is_empty(&self) -> bool {
        self.regions.is_empty()
    }

    /// Whether `label` lies in the region that has this number.
    pub fn holds(&self, region: usize, label: Ident) -> bool {
        self.encloses(region, self.labels.get(&label).copied())
    }

    /// The span of each jump into a region from outside it, with that of the region's statement.
    pub fn entering_jumps(&self) -> impl Iterator<Item = (Span, Span)> {
        self.jumps.iter().filter_map(|&(label, span, from)| {
            let region = *self.labels.get(&label)?;
            (!self.encloses(region, from)).then_some((span, self.regions[region].0))
        })
    }

    fn encloses(&self, outer: usize, inner: Option<usize>) -> bool {
        inner.is_some_and(|inner| (outer..self.regions[outer].1).contains(&inner))
    }

    /// Walks a block, and then the value that it ends with if it is a statement expression.
    fn walk(&mut self, block: &[Stmt], value: Option<&Expr>) {
        let outer = self.open.len();
        block.iter().for_each(|stmt| self.visit_stmt(stmt));
        value.into_iter().for_each(|value| self.visit_expr(value));
        let end = self.regions.len();
        self.open.drain(outer..).for_each(|region| self.regions[region].1 = end);
    }
}

impl Visit<'_> for Regions {
    fn visit_block(&mut self, block: &Block) {
        self.walk(block, None);
    }

    fn visit_stmt(&mut self, stmt: &Stmt) {
        typed::walk_stmt(self, stmt);
        let here = self.open.last().copied();
        match &stmt.kind {
            StmtKind::Label { label } => self.labels.extend(here.map(|here| (*label, here))),
            StmtKind::Goto { label } => self.jumps.push((*label, stmt.span, here)),
            StmtKind::Dispatch { arms, .. } => {
                self.jumps.extend(arms.iter().map(|arm| (arm.label, arm.span, here)));
            }
            kind if (self.starts_region)(kind) => {
                self.open.push(self.regions.len());
                self.regions.push((stmt.span, 0));
            }
            _ => {}
        }
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Statements { body, value, .. } => self.walk(body, value.as_deref()),
            _ => typed::walk_expr(self, expr),
        }
    }
}
