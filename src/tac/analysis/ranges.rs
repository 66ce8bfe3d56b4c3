//! Range analysis: between which bounds the operands of each instruction lie, in SSA form.
//!
//! A walk down the dominator tree computes each result's range from its operands', and narrows a
//! variable's range below each branch or check that tests it (after Harrison, "Compiler Analysis
//! of the Value Ranges for Variables", 1977).
//!
//! A loop's parameter is needed before the back edge to it has been seen. If it starts at zero or
//! above, the walk guesses that it stays so. A jump that breaks a guess costs another walk. A
//! counter that only rises, and never turns negative, also stays at its start or above.

use crate::{
    BinaryOp, Block, Cond, Definitions, Expr, Function, Inst, InstKind, Label, Operand, Param,
    Range, Terminator, Test, Ty, Var,
};
use sic_core::analysis::{BlockId, Cfg, Dominators, UndoLog};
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
        let ids = function.block_ids();
        let definitions = Definitions::new(function);
        let mut is_refuted = function.vars.table(false);
        let mut attempts = (0..).map(|earlier| {
            let walk = Walk {
                function,
                cfg: &cfg,
                ids: &ids,
                definitions: &definitions,
                known: function.vars.table(None),
                masks: function.vars.table(None),
                log: UndoLog::default(),
                is_entered: vec![false; cfg.block_count()],
                may_guess: earlier < GUESSING_WALKS,
                is_refuted: &mut is_refuted,
                has_guessed_wrong: false,
            };
            walk.run(&dominators)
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
    definitions: &'a Definitions,
    /// Each variable's range here. For a block still to come, what its parameters got so far.
    known: Table<Var, Option<Range>>,
    /// The variables that are `x & mask`.
    masks: Table<Var, Option<(Operand, i64)>>,
    log: UndoLog<(Var, Option<Range>)>,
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
            self.log.enter(id, dominators, |(var, earlier)| self.known[var] = earlier);
            self.enter(id, dominators);
            let (block, start) = (&self.function.blocks[id], operands.len());
            operands.extend(block.insts.iter().map(|inst| self.inst(inst, id)));
            operands.push(self.leave(&block.end));
            blocks[block.label] = start..operands.len();
        }
        (!self.has_guessed_wrong).then_some(Ranges { operands, blocks })
    }

    fn range(&self, ty: Ty, operand: Operand) -> Range {
        operand.var().and_then(|var| self.known[var]).unwrap_or(Range::of(ty, operand))
    }

    fn enter(&mut self, id: BlockId, dominators: &Dominators) {
        if self.cfg.predecessors(id).iter().any(|&from| !self.is_entered[from]) {
            for (position, &Param { var, ty }) in self.function.blocks[id].params.iter().enumerate()
            {
                let start = self.range(ty, var.into()).min;
                let guess = self.may_guess && !self.is_refuted[var] && start >= 0;
                self.is_refuted[var] |= !guess;
                let min = if start > 0 && self.only_rises(id, position) { start } else { 0 };
                self.known[var] = guess.then_some(Range { min, ..Range::full(ty) });
            }
        }
        self.is_entered[id] = true;
        if let Some(test) = self.function.test_on_entry(id, self.cfg, dominators) {
            self.assume(test, id);
        }
    }

    /// Whether each jump that is still to come gives a parameter its own value or more, if it does
    /// not wrap.
    fn only_rises(&self, id: BlockId, position: usize) -> bool {
        let Block { label, ref params, .. } = self.function.blocks[id];
        let later = self.cfg.distinct_predecessors(id).filter(|&from| !self.is_entered[from]);
        let jumps = later.flat_map(|from| self.function.blocks[from].end.targets());
        jumps.filter(|jump| jump.label == label).all(|jump| {
            let (base, step) = self.definitions.base_and_offset(jump.args[position]);
            base == params[position].var.into() && step >= 0
        })
    }

    /// The range of `operand` where `test` holds. If it never can, any range will do.
    fn range_if(&self, test: Option<Test>, ty: Ty, operand: Operand) -> Range {
        let range = self.range(ty, operand);
        let sides = test.into_iter().flat_map(|test| [test, test.swapped()]);
        let mut about_it = sides.filter(|test| test.left == operand && test.ty == ty);
        about_it
            .find_map(|test| range.narrowed(test.cond, self.range(ty, test.right)))
            .unwrap_or(range)
    }

    fn assume(&mut self, test: Test, id: BlockId) {
        for operand in [test.left, test.right] {
            self.narrow(operand, self.range_if(Some(test), test.ty, operand), id);
        }
        if let (Cond::Eq, Operand::Var(var), Operand::Const(0)) = (test.cond, test.left, test.right)
            && let Some((masked, mask)) = self.masks[var]
        {
            let range = Range { low_zeros: mask.trailing_ones(), ..self.range(test.ty, masked) };
            self.narrow(masked, range, id);
        }
    }

    fn narrow(&mut self, operand: Operand, range: Range, id: BlockId) {
        if let Operand::Var(var) = operand {
            self.log.push(id, (var, self.known[var].replace(range)));
        }
    }

    fn inst(&mut self, inst: &Inst, id: BlockId) -> [Range; 2] {
        let operands = match inst.kind {
            InstKind::Assign { ty, value: Expr::Binary { op, left, right }, .. } => {
                [self.range(ty, left), self.range(op.right_ty(ty), right)]
            }
            InstKind::Assign { ty, value: Expr::Unary { op, operand }, .. } => {
                [self.range(op.operand_ty(ty).unwrap_or(ty), operand); 2]
            }
            InstKind::CheckDivision { ty, dividend, divisor } => {
                [self.range(ty, dividend), self.range(ty, divisor)]
            }
            _ => self.tested(inst.test()),
        };
        match inst.kind {
            InstKind::Assign { dest, ty, value } => {
                self.known[dest] = Some(self.result(ty, value, operands));
                if let Expr::Binary { op: BinaryOp::And, left, right: Operand::Const(mask) } = value
                {
                    self.masks[dest] = Some((left, mask));
                }
            }
            InstKind::Load { dest, cell, .. } => {
                self.known[dest] = Some(Range::of_memory_type(cell))
            }
            InstKind::Check { test, .. } => self.assume(test, id),
            _ => {}
        }
        operands
    }

    fn tested(&self, test: Option<Test>) -> [Range; 2] {
        match test {
            Some(Test { ty, left, right, .. }) => [self.range(ty, left), self.range(ty, right)],
            None => [Range::full(Ty::I64); 2],
        }
    }

    fn result(&self, ty: Ty, value: Expr, [left, right]: [Range; 2]) -> Range {
        match value {
            Expr::Copy { operand } => self.range(ty, operand),
            Expr::Unary { op, .. } => Range::unary(op, ty, left),
            Expr::Binary { op, left: a, right: b } if a == b && op.wrapping() == BinaryOp::Mul => {
                left.squared(op, ty)
            }
            Expr::Binary { op, .. } => Range::binary(op, ty, left, right),
            Expr::Compare { .. } => Range::new(0, 1),
            Expr::Select { then, otherwise, .. } => {
                self.range(ty, then).union(self.range(ty, otherwise))
            }
            Expr::Packed { .. }
            | Expr::Address { .. }
            | Expr::Outside { .. }
            | Expr::Object { .. } => Range::full(ty),
        }
    }

    fn leave(&mut self, end: &Terminator) -> [Range; 2] {
        for (side, target) in end.targets().enumerate() {
            let test = end.test().map(|test| if side == 0 { test } else { test.negated() });
            let next = self.ids[target.label];
            for (&Param { var, ty }, &arg) in
                self.function.blocks[next].params.iter().zip(&target.args)
            {
                let range = self.range_if(test, ty, arg);
                if !self.is_entered[next] {
                    self.known[var] =
                        Some(self.known[var].map_or(range, |known| known.union(range)));
                } else if range.min < 0 && !self.is_refuted[var] {
                    (self.is_refuted[var], self.has_guessed_wrong) = (true, true);
                }
            }
        }
        self.tested(end.test())
    }
}
