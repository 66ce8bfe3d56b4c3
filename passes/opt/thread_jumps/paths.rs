//! Finds the paths that are worth a copy.
//!
//! From each edge that leads to a join, the search runs the program symbolically. It works out each
//! variable on the way in terms of the values on that edge, of which the branch facts can be asked.
//! It goes on while the copy stays small, and few of the branches are undecided.

use crate::analysis::{BlockId, Cfg};
use crate::framework::Table;
use crate::lang::tac::{
    Cond, Expr, Facts, Function, Inst, InstKind, Known, Label, Operand, Target, Terminator, Test,
    Var,
};

/// The most blocks on a path.
const MAX_BLOCKS: usize = 10;
/// The most undecided branches on the way to one that is decided.
const MAX_UNDECIDED: usize = 2;
/// The most headers and undecided branches on the way to a state machine's switch.
const MAX_DETOURS: usize = 4;
/// How many times as much may be copied to remove such a switch.
const SWITCH_FACTOR: usize = 4;

/// A block on a path, and how its copy ends.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Step {
    pub block: BlockId,
    pub exit: Exit,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Exit {
    /// It is certain to lead to the target at this position.
    Always(usize),
    /// The branch stays, and the path goes on at this target.
    Sometimes(usize),
    /// It tested a truth value, and now makes the comparison that gave that value.
    Tests(Test),
}

/// What a variable holds, in terms of the values at the start of the path.
#[derive(Clone, Copy)]
enum Value {
    Unchanged,
    Equal(Operand),
    Unknown,
}

pub struct Search<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    facts: &'a Facts<'a>,
    size: usize,
    may_change_loops: bool,
    ids: Table<Label, BlockId>,
    /// Each block's position in reverse postorder.
    ranks: Vec<usize>,
    is_header: Vec<bool>,
    /// The block parameters on which a switch depends, if loops may change.
    states: Vec<Operand>,
    values: Table<Var, Value>,
    path: Vec<Step>,
    best: Vec<Step>,
}

/// What a path has cost so far.
#[derive(Clone, Copy)]
struct Spent {
    insts: usize,
    /// The headers and undecided branches that it has passed.
    detours: usize,
    /// Whether a copy of the path would change the shape of a loop.
    changes_loop: bool,
    /// Whether it may lead to a state machine's switch, for which more is spent.
    may_set_state: bool,
}

impl<'a> Search<'a> {
    pub fn new(
        function: &'a Function,
        cfg: &'a Cfg,
        facts: &'a Facts<'a>,
        size: usize,
        may_change_loops: bool,
    ) -> Self {
        let mut ranks = vec![0; cfg.block_count()];
        cfg.reverse_postorder().iter().enumerate().for_each(|(rank, &id)| ranks[id] = rank);
        let is_header = |id| cfg.predecessors(id).iter().any(|&from| ranks[from] >= ranks[id]);
        let is_header: Vec<bool> = cfg.blocks().map(is_header).collect();

        let mut is_carried = function.vars.table(false);
        for id in cfg.blocks().filter(|&id| may_change_loops && is_header[id]) {
            function.blocks[id].params.iter().for_each(|param| is_carried[param.var] = true);
        }
        let states = function.blocks.iter().filter_map(|block| match block.end {
            Terminator::Switch { value, .. } if is_carried[value.var()?] => Some(value),
            _ => None,
        });
        Search {
            function,
            cfg,
            facts,
            size,
            may_change_loops,
            ids: function.block_ids(),
            ranks,
            is_header,
            states: states.collect(),
            values: function.vars.table(Value::Unchanged),
            path: Vec::new(),
            best: Vec::new(),
        }
    }

    /// Each edge that has a path, as a block and the position of a target, with that path.
    pub fn all_paths(mut self) -> Vec<(BlockId, usize, Vec<Step>)> {
        let mut paths = Vec::new();
        for &from in self.cfg.reverse_postorder() {
            for (edge, target) in self.function.blocks[from].end.targets().enumerate() {
                if self.cfg.predecessors(self.ids[target.label]).len() == 1 {
                    continue;
                }
                let known = self.facts.on_edge(self.function, from, edge);
                let may_set_state = !self.states.is_empty()
                    && target.args.iter().any(|&arg| known.constant(arg).is_some());
                let spent = Spent { insts: 0, detours: 0, changes_loop: false, may_set_state };
                self.enter(target, known, spent);
                if !self.best.is_empty() {
                    paths.push((from, edge, std::mem::take(&mut self.best)));
                }
            }
        }
        paths
    }

    /// Runs the block that `target` leads to, and whatever may follow it.
    fn enter(&mut self, target: &Target, known: Known, mut spent: Spent) {
        let id = self.ids[target.label];
        let block = &self.function.blocks[id];
        let limit = self.size * if spent.may_set_state { SWITCH_FACTOR } else { 1 };
        spent.detours += usize::from(self.is_header[id]);
        spent.changes_loop |= self.is_header[id];
        if !(spent.may_set_state && spent.detours <= MAX_DETOURS || self.is_short(spent))
            || block.insts.len() > 2 * limit
            || self.path.len() == MAX_BLOCKS
            || self.path.iter().any(|step| step.block == id)
            || block.end.targets().next().is_none()
        {
            return;
        }
        let args: Vec<_> = target.args.iter().map(|&arg| self.read(arg)).collect();
        for (param, arg) in block.params.iter().zip(args) {
            self.values[param.var] = arg.map_or(Value::Unknown, Value::Equal);
        }
        spent.insts += block.insts.iter().map(|inst| self.run(inst, known)).sum::<usize>();
        if spent.insts <= limit {
            self.leave(id, known, spent);
        }
        let results = block.insts.iter().filter_map(|inst| Some(inst.result()?.0));
        for var in block.params.iter().map(|param| param.var).chain(results) {
            self.values[var] = Value::Unchanged;
        }
    }

    fn leave(&mut self, block: BlockId, known: Known, spent: Spent) {
        let end = &self.function.blocks[block].end;
        // A second latch would hide a loop's counters.
        let keeps_loops = |&next: &BlockId| {
            self.may_change_loops || spent.insts == 0 || self.ranks[next] > self.ranks[block]
        };
        let is_short = self.is_short(spent);
        let successors = self.cfg.successors(block);

        if let Some(edge) = known.certain_edge(end, |operand| self.read(operand)) {
            let pays = successors.len() > 1
                && !self.is_better_as_select(block)
                && ((is_short && keeps_loops(&successors[edge])) || self.tests_state(end));
            self.follow(Step { block, exit: Exit::Always(edge) }, pays, known, spent);
        } else if let Some(test) = end.test() {
            if let Some(direct) = self.comparison_behind(test, known)
                && is_short
                && successors.iter().all(keeps_loops)
            {
                self.follow(Step { block, exit: Exit::Tests(direct) }, true, known, spent);
            }
            let is_latch = successors.iter().any(|&next| self.ranks[next] <= self.ranks[block]);
            let changes_loop = spent.changes_loop || is_latch;
            let spent =
                Spent { insts: spent.insts + 1, detours: spent.detours + 1, changes_loop, ..spent };
            for edge in 0..2 {
                self.follow(Step { block, exit: Exit::Sometimes(edge) }, false, known, spent);
            }
        }
    }

    /// Whether a path is cheap enough to be copied for the sake of any branch.
    fn is_short(&self, spent: Spent) -> bool {
        !spent.changes_loop && spent.detours <= MAX_UNDECIDED && spent.insts <= self.size
    }

    /// Extends the path by `step`, keeps it if it `pays` and is the longest yet, and goes on.
    fn follow(&mut self, step: Step, pays: bool, known: Known, spent: Spent) {
        self.path.push(step);
        if pays && self.path.len() > self.best.len() {
            self.best.clone_from(&self.path);
        }
        let end = &self.function.blocks[step.block].end;
        if let Exit::Always(edge) | Exit::Sometimes(edge) = step.exit {
            self.enter(end.target(edge), known, spent);
        }
        self.path.pop();
    }

    /// Whether `block` only chooses between two values, by a test of something that the path has not
    /// set. If-conversion will remove that branch from every path. A copy would remove it from this
    /// one alone, and would keep it on the others, since their arms would then be shared.
    fn is_better_as_select(&self, block: BlockId) -> bool {
        let Some(test) = self.function.blocks[block].end.test() else { return false };
        let after_arm = |&arm: &BlockId| {
            let insts = &self.function.blocks[arm].insts;
            let is_small = insts.len() <= 1 && insts.iter().all(Inst::is_cheap);
            match (self.cfg.predecessors(arm), self.cfg.successors(arm)) {
                ([_], &[next]) if is_small => next,
                _ => arm,
            }
        };
        let successors = self.cfg.successors(block);
        !test.ty.is_float()
            && after_arm(&successors[0]) == after_arm(&successors[1])
            && [test.left, test.right].into_iter().all(|it| self.read(it) == Some(it))
    }

    fn tests_state(&self, end: &Terminator) -> bool {
        match *end {
            Terminator::Switch { value, .. }
            | Terminator::Branch { test: Test { left: value, .. }, .. } => {
                self.states.contains(&value)
            }
            _ => false,
        }
    }

    /// The comparison that `test` amounts to, if it tests a truth value that came in as an argument.
    fn comparison_behind(&self, test: Test, known: Known) -> Option<Test> {
        let value = self.read(test.left).filter(|&value| value != test.left)?;
        match (known.definition(value)?, test.cond, test.right) {
            (Expr::Compare { test: inner }, Cond::Eq | Cond::Ne, Operand::Const(it @ (0 | 1))) => {
                Some(if test.cond.holds(test.ty, 1, it) { inner } else { inner.negated() })
            }
            _ => None,
        }
    }

    fn read(&self, operand: Operand) -> Option<Operand> {
        match operand.var().map(|var| self.values[var]) {
            None | Some(Value::Unchanged) => Some(operand),
            Some(Value::Equal(operand)) => Some(operand),
            Some(Value::Unknown) => None,
        }
    }

    /// Notes the result of an instruction, and gives the size of what will be left of its copy.
    fn run(&mut self, inst: &Inst, known: Known) -> usize {
        let result = self.result(inst, known);
        if let Some((dest, _)) = inst.result() {
            self.values[dest] = result.map_or(Value::Unknown, Value::Equal);
        }
        match &inst.kind {
            InstKind::Call { args, .. } => 1 + args.len(),
            _ => usize::from(result.is_none()),
        }
    }

    fn result(&self, inst: &Inst, known: Known) -> Option<Operand> {
        let InstKind::Assign { ty, mut value, .. } = inst.kind else { return None };
        match &mut value {
            Expr::Copy { operand } => return self.read(*operand),
            Expr::Compare { test } => {
                (test.left, test.right) = (self.read(test.left)?, self.read(test.right)?);
                return known.outcome(*test).map(|holds| Operand::Const(holds.into()));
            }
            Expr::Unary { operand, .. } => *operand = self.read(*operand)?,
            Expr::Binary { left, right, .. } => {
                (*left, *right) = (self.read(*left)?, self.read(*right)?);
            }
            _ => return None,
        }
        let constant = value.evaluate(ty, |operand| known.constant(operand));
        constant.map(Operand::Const).or_else(|| known.tested_variable(ty, value))
    }
}
