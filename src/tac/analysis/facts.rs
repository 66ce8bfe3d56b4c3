//! Branch facts: the tests that are known to hold at a point, and what follows from them.
//!
//! In SSA form a variable never changes. So a test holds in all the code that is dominated by one
//! side of a branch on it, by a case of a switch, or by a check of it.
//!
//! Each fact is filed under the variables that it speaks of. A fact about `x & 15`, or any other
//! function of one variable, is filed under `x` too. A variable's facts lie in the preorder of the
//! dominator tree, and each has a link to the nearest one that dominates it. To ask what holds at a
//! point is then a binary search and a walk along the links, so questions may come in any order.

mod implication;

use rustc_hash::FxHashSet;

use crate::{
    BinaryOp, Cond, Definitions, Expr, ExternAttributes, Function, InstKind, Operand, Origins,
    Param, Point, Terminator, Test, Ty, Var,
};
use sic_core::analysis::{BlockId, Cfg, Dominators};
use sic_core::framework::Numbered;

/// The most facts about one variable that a question looks at.
const MAX_FACTS: usize = 64;
/// How deep a condition such as `a & (b & c)` is taken apart.
const MAX_DEPTH: u32 = 3;

/// What the branches, switches and checks of a function in SSA form say of its variables.
pub struct Facts<'a> {
    dominators: &'a Dominators,
    pub(crate) definitions: Definitions,
    /// Sorted by variable, and then by where they begin to hold.
    facts: Vec<Fact>,
    /// Where each variable's facts start. They end where the next variable's start.
    starts: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Fact {
    about: Var,
    from: Point,
    test: Test,
    /// The nearest fact about the same variable that holds wherever this one does.
    outer: Option<u32>,
}

/// What is known at one point, or on one edge of the control-flow graph.
#[derive(Clone, Copy)]
pub struct Known<'a> {
    facts: &'a Facts<'a>,
    point: Point,
    edge_test: Option<Test>,
}

impl<'a> Facts<'a> {
    /// Collects the facts. That a new object's address is not null is one of them.
    pub fn new(
        function: &Function,
        cfg: &Cfg,
        dominators: &'a Dominators,
        externs: &ExternAttributes,
    ) -> Self {
        let (definitions, starts) = (Definitions::new(function), Vec::new());
        let mut facts = Facts { dominators, definitions, facts: Vec::new(), starts };
        let made = function.insts().filter_map(|inst| externs.allocation(inst));
        let made: FxHashSet<Operand> = made.map(|(object, _)| object.into()).collect();
        let origins = if made.is_empty() { Origins::default() } else { Origins::new(function) };
        let is_new_object = |param: &&Param| {
            origins.of(param.var).is_some_and(|it| it.values.iter().all(|it| made.contains(it)))
        };
        let mut entry_tests = vec![None; cfg.block_count()];
        for &id in dominators.preorder() {
            if let Some(test) = entry_tests[id] {
                facts.learn(test, (id, 0), MAX_DEPTH);
            }
            let block = &function.blocks[id];
            for param in block.params.iter().filter(is_new_object) {
                facts.learn(Test::new(Cond::Ne, Ty::I64, param.var, 0), (id, 0), 0);
            }
            for (position, inst) in block.insts.iter().enumerate() {
                if let InstKind::Check { test, .. } = inst.kind {
                    facts.learn(test, (id, position + 1), MAX_DEPTH);
                } else if let Some((object, _)) = externs.allocation(inst) {
                    facts.learn(Test::new(Cond::Ne, Ty::I64, object, 0), (id, position + 1), 0);
                }
            }
            for (edge, &next) in cfg.successors(id).iter().enumerate() {
                // A back edge cannot change the operands of a test before its loop.
                let is_entry = |&&from: &&BlockId| !dominators.dominates(next, from);
                if dominators.parent(next) == Some(id)
                    && cfg.predecessors(next).iter().filter(is_entry).nth(1).is_none()
                {
                    entry_tests[next] = block.end.test_on_edge(edge);
                }
            }
        }
        facts.link(function.vars.bound());
        facts
    }

    /// What is known just before the instruction at `point`, or before the end of its block.
    pub fn at(&self, point: Point) -> Known<'_> {
        Known { facts: self, point, edge_test: None }
    }

    /// What is known as `block` is left for the successor at position `edge`.
    pub fn on_edge(&self, function: &Function, block: BlockId, edge: usize) -> Known<'_> {
        let point = (block, function.blocks[block].insts.len());
        Known { facts: self, point, edge_test: function.blocks[block].end.test_on_edge(edge) }
    }

    fn learn(&mut self, test: Test, from: Point, depth: u32) {
        for test in [test, test.swapped()] {
            for about in self.subjects(test) {
                self.facts.push(Fact { about, from, test, outer: None });
            }
        }
        if depth == 0 || test.right != Operand::Const(0) {
            return;
        }
        match (self.definitions.of(test.left), test.cond) {
            (Some(Expr::Compare { test }), Cond::Ne) => self.learn(test, from, depth - 1),
            (Some(Expr::Compare { test }), Cond::Eq) => self.learn(test.negated(), from, depth - 1),
            (Some(Expr::Binary { op: BinaryOp::And, left, right }), Cond::Ne)
            | (Some(Expr::Binary { op: BinaryOp::Or, left, right }), Cond::Eq) => {
                self.learn(Test { left, ..test }, from, depth - 1);
                self.learn(Test { left: right, ..test }, from, depth - 1);
            }
            _ => {}
        }
    }

    /// The variables under which a test is filed for its left side.
    fn subjects(&self, test: Test) -> impl Iterator<Item = Var> + use<> {
        let input = self.definitions.of(test.left).and_then(only_input);
        test.left.var().into_iter().chain(input)
    }

    /// Groups the facts by variable with a counting sort, and links each to the one above it.
    fn link(&mut self, vars: usize) {
        self.starts = vec![0; vars + 1];
        self.facts.iter().for_each(|fact| self.starts[fact.about.index()] += 1);
        (0..vars).for_each(|var| self.starts[var + 1] += self.starts[var]);
        for fact in self.facts.clone().into_iter().rev() {
            let start = &mut self.starts[fact.about.index()];
            *start -= 1;
            self.facts[*start as usize] = fact;
        }
        for index in 1..self.facts.len() {
            if self.facts[index - 1].about == self.facts[index].about {
                self.facts[index].outer = self.holding(index as u32 - 1, self.facts[index].from.0);
            }
        }
    }

    fn chain(&self, first: Option<u32>) -> impl Iterator<Item = u32> {
        std::iter::successors(first, |&index| self.facts[index as usize].outer).take(MAX_FACTS)
    }

    /// The nearest fact that holds in `block`, given the last one before it in preorder.
    fn holding(&self, last: u32, block: BlockId) -> Option<u32> {
        let holds = |&at: &u32| self.dominators.dominates(self.facts[at as usize].from.0, block);
        self.chain(Some(last)).find(holds)
    }
}

impl Known<'_> {
    /// The tests that hold, nearest first, whose left side is `var` or a function of it alone.
    fn related_tests(self, var: Var) -> impl Iterator<Item = Test> {
        let Known { facts, point, edge_test } = self;
        let (start, end) = (facts.starts[var.index()], facts.starts[var.index() + 1]);
        let order = |(block, position): Point| (facts.dominators.rank(block), position);
        let own = &facts.facts[start as usize..end as usize];
        let earlier = own.partition_point(|fact| order(fact.from) <= order(point)) as u32;
        let nearest = earlier.checked_sub(1).and_then(|last| facts.holding(start + last, point.0));

        let sides = edge_test.into_iter().flat_map(|test| [test, test.swapped()]);
        sides
            .filter(move |&test| facts.subjects(test).any(|about| about == var))
            .chain(facts.chain(nearest).map(|index| facts.facts[index as usize].test))
    }

    /// The tests that hold and have `var` on their left, nearest first.
    pub fn tests_of(self, var: Var) -> impl Iterator<Item = Test> {
        self.related_tests(var).filter(move |test| test.left == var.into())
    }

    /// A variable that already holds `value`, and of which some test is known.
    pub fn tested_variable(self, ty: Ty, value: Expr) -> Option<Operand> {
        let holds_it = |test: &Test| test.ty == ty && self.definition(test.left) == Some(value);
        self.related_tests(only_input(value)?).find(holds_it).map(|test| test.left)
    }

    /// The computation that gives `operand` its value.
    pub fn definition(self, operand: Operand) -> Option<Expr> {
        self.facts.definitions.of(operand)
    }
}

/// The variable on which alone `value` depends.
fn only_input(value: Expr) -> Option<Var> {
    match value {
        Expr::Unary { operand, .. }
        | Expr::Binary { left: operand, right: Operand::Const(_), .. } => operand.var(),
        _ => None,
    }
}

impl Terminator {
    /// The test that holds if it leads to the target at position `edge`.
    pub fn test_on_edge(&self, edge: usize) -> Option<Test> {
        match *self {
            Terminator::Branch { test, .. } => Some(if edge == 0 { test } else { test.negated() }),
            Terminator::Switch { value, ty, ref cases, .. } => {
                cases.get(edge).map(|&(case, _)| Test::new(Cond::Eq, ty, value, case))
            }
            _ => None,
        }
    }
}
