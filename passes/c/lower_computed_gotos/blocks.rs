//! Decides which blocks of a function get a `switch`, and which labels each of those can reach.

use rustc_hash::FxHashMap;

use crate::lang::c::supported::{self, Block, Expr, ExprKind, Function, Stmt, StmtKind, Visit};
use crate::lang::c::{Additions, Ident};

/// A function's blocks, in the order in which they start.
pub struct Blocks(Vec<Node>);

/// The `switch` at the end of a block.
pub struct Dispatch {
    pub label: Ident,
    /// The labels in the block, each with its number.
    pub targets: Vec<(i64, Ident)>,
    /// The label of the `switch` for all other numbers.
    pub outer: Option<Ident>,
}

#[derive(Default)]
struct Node {
    parent: Option<usize>,
    /// Whether it is a statement expression, which no jump may enter.
    is_closed: bool,
    has_jump: bool,
    /// The labels at any depth inside it whose addresses are taken, and that it can jump to.
    targets: Vec<(i64, Ident)>,
    /// The block whose `switch` its jumps use.
    host: usize,
    /// The label of its own `switch`, if it has one, and of the next one further out.
    label: Option<Ident>,
    outer: Option<Ident>,
}

impl Blocks {
    pub fn new(function: &Function, additions: &mut Additions) -> Blocks {
        let numbers = function.addressed_labels.iter().copied().zip(1..).collect();
        let mut survey =
            Survey { numbers, nodes: Vec::new(), current: None, next_is_closed: false };
        survey.visit_block(&function.body);
        let mut blocks = Blocks(survey.nodes);
        blocks.choose_hosts();
        for position in 0..blocks.0.len() {
            if blocks.0[position].has_jump {
                blocks.need(blocks.0[position].host, additions);
            }
        }
        blocks
    }

    /// A block uses the `switch` of an inner block that has all its targets. Any other uses the same
    /// one as its parent, unless it is a statement expression with targets.
    fn choose_hosts(&mut self) {
        let nodes = &mut self.0;
        for position in (0..nodes.len()).rev() {
            let Node { parent: Some(parent), is_closed: false, host, .. } = nodes[position] else {
                continue;
            };
            let count = nodes[position].targets.len();
            if count > 0 && count == nodes[parent].targets.len() {
                nodes[parent].host = host;
            }
        }
        for position in 0..nodes.len() {
            let needs_own = nodes[position].is_closed && !nodes[position].targets.is_empty();
            if let Some(parent) = nodes[position].parent.filter(|_| !needs_own) {
                nodes[position].host = nodes[parent].host;
            }
        }
    }

    /// Gives `host` a `switch`, and the blocks around it too if they have other targets.
    fn need(&mut self, host: usize, additions: &mut Additions) -> Ident {
        if let Some(label) = self.0[host].label {
            return label;
        }
        let label = *self.0[host].label.insert(additions.name());
        let around = std::iter::successors(self.0[host].parent, |&it| self.0[it].parent);
        let outer = around.map(|it| self.0[it].host).find(|&it| it != host);
        self.0[host].outer = outer.map(|outer| self.need(outer, additions));
        label
    }

    /// Where a computed `goto` in the block at `position` goes first.
    pub fn entry(&self, position: usize) -> Ident {
        self.0[self.0[position].host].label.expect("a block that has a jump has a `switch` for it")
    }

    /// Whether a computed `goto` from the block at `position` may leave it and come back in.
    pub fn is_reentered(&self, position: usize) -> bool {
        self.0[position].host < position && !self.0[position].targets.is_empty()
    }

    pub fn take_dispatch(&mut self, position: usize) -> Option<Dispatch> {
        let Node { label, outer, targets, .. } = &mut self.0[position];
        Some(Dispatch { label: (*label)?, targets: std::mem::take(targets), outer: *outer })
    }
}

struct Survey {
    numbers: FxHashMap<Ident, i64>,
    nodes: Vec<Node>,
    current: Option<usize>,
    next_is_closed: bool,
}

impl Visit<'_> for Survey {
    fn visit_block(&mut self, block: &Block) {
        let (host, is_closed) = (self.nodes.len(), std::mem::take(&mut self.next_is_closed));
        let parent = self.current.replace(host);
        self.nodes.push(Node { parent, is_closed, host, ..Node::default() });
        block.iter().for_each(|stmt| self.visit_stmt(stmt));
        if let Some(parent) = parent.filter(|_| !is_closed) {
            let inner = self.nodes[host].targets.clone();
            self.nodes[parent].targets.extend(inner);
        }
        self.current = parent;
    }

    fn visit_stmt(&mut self, stmt: &Stmt) {
        let node = &mut self.nodes[self.current.expect("a statement is in a block")];
        match stmt.kind {
            StmtKind::Label { label } => {
                node.targets.extend(self.numbers.get(&label).map(|&it| (it, label)))
            }
            StmtKind::ComputedGoto { .. } => node.has_jump = true,
            _ => {}
        }
        supported::walk_stmt(self, stmt);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        self.next_is_closed = matches!(expr.kind, ExprKind::Statements { .. });
        supported::walk_expr(self, expr);
    }
}
