//! Range analysis: between which bounds the operands of each instruction lie, in SSA form.
//!
//! A walk down the dominator tree computes each result's range from its operands'. Wherever a
//! variable is read, the branch facts that hold there narrow its range (after Harrison, "Compiler
//! Analysis of the Value Ranges for Variables", 1977).
//!
//! A loop's parameter is needed before the back edge to it has been seen. If it starts at zero or
//! above, the walk guesses that it stays so. A jump that breaks a guess costs another walk. A
//! counter that only rises, and never turns negative, also stays at its start or above.

use crate::{
    BinaryOp, Block, Expr, ExternAttributes, Facts, Function, Inst, InstKind, Known, Label,
    Operand, Param, Range, Test, Ty, Var,
};
use sic_core::analysis::{BlockId, Cfg, Dominators};
use sic_core::framework::Table;

/// How many walks may guess. The one after them does not, and so cannot be wrong.
const GUESSING_WALKS: usize = 4;

/// The ranges of a function's operands.
pub struct Ranges {
    operands: Vec<[Range; 2]>,
    blocks: Table<Label, std::ops::Range<usize>>,
}

impl Ranges {
    /// Analyses a function in SSA form.
    pub fn new(function: &Function) -> Ranges {
        let cfg = function.cfg();
        let dominators = Dominators::new(&cfg);
        let facts = Facts::new(function, &cfg, &dominators, &ExternAttributes::default());
        Ranges::from_facts(function, &cfg, &dominators, &facts)
    }

    /// The same, for a caller that has the branch facts already.
    pub fn from_facts(
        function: &Function,
        cfg: &Cfg,
        dominators: &Dominators,
        facts: &Facts,
    ) -> Ranges {
        let ids = function.block_ids();
        let mut is_refuted = function.vars.table(false);
        let mut attempts = (0..).map(|earlier| {
            let walk = Walk {
                function,
                cfg,
                ids: &ids,
                facts,
                defined: function.vars.table(None),
                is_entered: vec![false; cfg.block_count()],
                may_guess: earlier < GUESSING_WALKS,
                is_refuted: &mut is_refuted,
                has_guessed_wrong: false,
            };
            walk.run(dominators)
        });
        attempts.find_map(|ranges| ranges).expect("a walk that does not guess is right")
    }

    /// For each instruction of a block and then for its end, the left and right operand's range.
    /// They mean something for operators, tests and division checks.
    pub fn in_block(&self, label: Label) -> &[[Range; 2]] {
        &self.operands[self.blocks[label].clone()]
    }
}

struct Walk<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    ids: &'a Table<Label, BlockId>,
    facts: &'a Facts<'a>,
    /// Each variable's range where it is defined. For a block still to come, what its parameters
    /// got so far.
    defined: Table<Var, Option<Range>>,
    is_entered: Vec<bool>,
    may_guess: bool,
    /// The parameters for which the guess has proved wrong.
    is_refuted: &'a mut Table<Var, bool>,
    has_guessed_wrong: bool,
}

impl Walk<'_> {
    fn run(mut self, dominators: &Dominators) -> Option<Ranges> {
        let mut operands = Vec::with_capacity(self.function.size());
        let mut blocks = self.function.labels.table(0..0);
        for &id in dominators.preorder() {
            self.enter(id);
            let (block, start) = (&self.function.blocks[id], operands.len());
            for (position, inst) in block.insts.iter().enumerate() {
                operands.push(self.inst(inst, self.facts.at((id, position))));
            }
            operands.push(self.tested(block.end.test(), self.facts.at((id, block.insts.len()))));
            self.leave(id);
            blocks[block.label] = start..operands.len();
        }
        (!self.has_guessed_wrong).then_some(Ranges { operands, blocks })
    }

    fn defined_range(&self, ty: Ty, operand: Operand) -> Range {
        operand.var().and_then(|var| self.defined[var]).unwrap_or(Range::of(ty, operand))
    }

    /// The range of `operand` where these facts are `known`. What it is compared with is narrowed
    /// too, so `i < n` and `n < 10` together give `i < 9`.
    fn range(&self, ty: Ty, operand: Operand, known: Known) -> Range {
        let narrowed = |it: Operand, range_of: &dyn Fn(Operand) -> Range| {
            let range = self.defined_range(ty, it);
            it.var().map_or(range, |var| known.narrowed(var, ty, range, range_of))
        };
        narrowed(operand, &|other| narrowed(other, &|third| self.defined_range(ty, third)))
    }

    fn enter(&mut self, id: BlockId) {
        if self.cfg.predecessors(id).iter().any(|&from| !self.is_entered[from]) {
            for (position, &Param { var, ty }) in self.function.blocks[id].params.iter().enumerate()
            {
                let start = self.defined_range(ty, var.into()).min;
                let guess = self.may_guess && !self.is_refuted[var] && start >= 0;
                self.is_refuted[var] |= !guess;
                let min = if start > 0 && self.only_rises(id, position) { start } else { 0 };
                self.defined[var] = guess.then_some(Range { min, ..Range::full(ty) });
            }
        }
        self.is_entered[id] = true;
    }

    /// Whether each jump that is still to come gives a parameter its own value or more, if it does
    /// not wrap.
    fn only_rises(&self, id: BlockId, position: usize) -> bool {
        let Block { label, ref params, .. } = self.function.blocks[id];
        let later = self.cfg.distinct_predecessors(id).filter(|&from| !self.is_entered[from]);
        let jumps = later.flat_map(|from| self.function.blocks[from].end.targets());
        jumps.filter(|jump| jump.label == label).all(|jump| {
            let (base, step) = self.facts.definitions.base_and_offset(jump.args[position]);
            base == params[position].var.into() && step >= 0
        })
    }

    fn inst(&mut self, inst: &Inst, known: Known) -> [Range; 2] {
        let range = |ty, operand| self.range(ty, operand, known);
        let operands = match inst.kind {
            InstKind::Assign { ty, value: Expr::Binary { op, left, right }, .. } => {
                [range(ty, left), range(op.right_ty(ty), right)]
            }
            InstKind::Assign { ty, value: Expr::Unary { op, operand }, .. } => {
                [range(op.operand_ty(ty).unwrap_or(ty), operand); 2]
            }
            InstKind::Assign { ty, value: Expr::Copy { operand }, .. } => [range(ty, operand); 2],
            InstKind::Assign { ty, value: Expr::Select { then, otherwise, .. }, .. } => {
                [range(ty, then), range(ty, otherwise)]
            }
            InstKind::CheckDivision { ty, dividend, divisor } => {
                [range(ty, dividend), range(ty, divisor)]
            }
            _ => self.tested(inst.test(), known),
        };
        match inst.kind {
            InstKind::Assign { dest, ty, value } => {
                self.defined[dest] = Some(result(ty, value, operands));
            }
            InstKind::Load { dest, cell, .. } => {
                self.defined[dest] = Some(Range::of_memory_type(cell));
            }
            _ => {}
        }
        operands
    }

    fn tested(&self, test: Option<Test>, known: Known) -> [Range; 2] {
        match test {
            Some(Test { ty, left, right, .. }) => [left, right].map(|it| self.range(ty, it, known)),
            None => [Range::full(Ty::I64); 2],
        }
    }

    /// Passes the ranges of the arguments on to the parameters of each successor.
    fn leave(&mut self, id: BlockId) {
        let function = self.function;
        for (edge, target) in function.blocks[id].end.targets().enumerate() {
            let (next, known) = (self.ids[target.label], self.facts.on_edge(function, id, edge));
            for (&Param { var, ty }, &arg) in function.blocks[next].params.iter().zip(&target.args)
            {
                let range = self.range(ty, arg, known);
                if !self.is_entered[next] {
                    self.defined[var] = Some(self.defined[var].map_or(range, |it| it.union(range)));
                } else if range.min < 0 && !self.is_refuted[var] {
                    (self.is_refuted[var], self.has_guessed_wrong) = (true, true);
                }
            }
        }
    }
}

/// The range of `value`, given those of its operands.
fn result(ty: Ty, value: Expr, [left, right]: [Range; 2]) -> Range {
    match value {
        Expr::Copy { .. } => left,
        Expr::Unary { op, .. } => Range::unary(op, ty, left),
        Expr::Binary { op, left: a, right: b } if a == b && op.wrapping() == BinaryOp::Mul => {
            left.squared(op, ty)
        }
        Expr::Binary { op, .. } => Range::binary(op, ty, left, right),
        Expr::Compare { .. } => Range::new(0, 1),
        Expr::Select { .. } => left.union(right),
        Expr::Packed { .. } | Expr::Address { .. } | Expr::Outside { .. } | Expr::Object { .. } => {
            Range::full(ty)
        }
    }
}
