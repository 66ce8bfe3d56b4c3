//! Bounds-check elimination: removes a check whose index provably lies below the length.
//!
//!     for (i = 0; i < n; i++)          for (i = 0; i < n; i++)
//!         check i <u n           =>        s = s + a[i]
//!         s = s + a[i]
//!
//! Range analysis knows only constant bounds, and here the bound is a variable. The proof works back
//! from the check: through comparisons that hold there, through arithmetic that cannot make a value
//! larger, and by induction through a loop's parameters (after Bodík, Gupta and Sarkar, "ABCD:
//! Eliminating Array Bounds Checks on Demand", 2000). It gives up after a fixed number of steps.
//!
//! The check is the unsigned comparison `index <u length`, and range analysis must show that the
//! index is not negative. With a negative length the check would then pass anyway, so the proof may
//! assume that the length is not negative either.
//!
//! Each step proves `value <= length + slack`, where `slack` is a constant. A bounds check needs
//! `index <= length - 1`. If `index < n` is known to hold, that follows from `n <= length + 0`, which
//! is the next thing to prove.

use crate::analysis::{BlockId, Cfg, Dominators};
use crate::framework::Table;
use crate::lang::tac::BinaryOp::{Add, And, Div, Rem, Sar, Shr, Sub};
use crate::lang::tac::{
    Block, Cond, Expr, Facts, Function, Inst, InstKind, Operand, Point, Ranges, Test, Ty, Var,
};

/// How many values and facts one proof may look at.
const MAX_STEPS: u32 = 64;

/// The index and the length, if `inst` is a bounds check.
pub fn check(inst: &Inst) -> Option<(Operand, Var)> {
    let InstKind::Check { test: Test { cond: Cond::Below, ty: Ty::I32, left, right }, .. } =
        inst.kind
    else {
        return None;
    };
    Some((left, right.var()?))
}

/// Where a variable gets its value.
#[derive(Clone, Copy)]
enum Source {
    Inst(Point),
    /// The parameter at this position. The function's own are those of the entry.
    Param(BlockId, usize),
}

pub struct Prover<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    ranges: &'a Ranges,
    sources: Table<Var, Source>,
    facts: &'a Facts<'a>,
}

/// The state of one proof.
struct Proof {
    length: Var,
    steps_left: u32,
    /// The parameters that are being proved, each with its slack.
    assumed: Vec<(Var, i64)>,
}

impl<'a> Prover<'a> {
    pub fn new(
        function: &'a Function,
        cfg: &'a Cfg,
        dominators: &'a Dominators,
        facts: &'a Facts<'a>,
        ranges: &'a Ranges,
    ) -> Self {
        let mut sources = function.vars.table(Source::Param(BlockId::ENTRY, 0));
        for (id, block) in cfg.blocks().zip(&function.blocks) {
            for (position, param) in block.params.iter().enumerate() {
                sources[param.var] = Source::Param(id, position);
            }
            for (position, inst) in block.insts.iter().enumerate() {
                if let Some((dest, _)) = inst.result() {
                    sources[dest] = Source::Inst((id, position));
                }
            }
        }
        Prover { function, cfg, dominators, ranges, sources, facts }
    }

    /// Whether the instruction at a point is a bounds check that cannot fail.
    pub fn proves(&self, (id, position): Point) -> bool {
        let block = &self.function.blocks[id];
        let Some((index, length)) = check(&block.insts[position]) else { return false };
        let [range, _] = self.ranges.in_block(block.label)[position];
        let mut proof = Proof { length, steps_left: MAX_STEPS, assumed: Vec::new() };
        range.min >= 0 && self.at_most(index, -1, (id, position), &mut proof)
    }

    /// Whether `value <= length + slack` can be shown to hold at `here`, with no wrapping.
    fn at_most(&self, value: Operand, slack: i64, here: Point, proof: &mut Proof) -> bool {
        let var = match value {
            Operand::Const(value) => return value <= slack,
            Operand::Var(var) if var == proof.length => return slack >= 0,
            Operand::Var(var) => var,
        };
        // An array is often made longer than the loop's limit, as in `length = n + 1`.
        if let Some(Expr::Binary { op: Add, left, right: Operand::Const(more) }) =
            self.facts.at(here).definition(proof.length.into())
            && left == value
            && -more <= slack
        {
            return true;
        }
        if let Some(&(_, assumed)) = proof.assumed.iter().find(|(param, _)| *param == var)
            && assumed <= slack
        {
            return true;
        }
        proof.step()
            && (self.by_facts(var, slack, here, proof)
                || match self.sources[var] {
                    Source::Inst(made) => self.by_arithmetic(made, slack, here, proof),
                    Source::Param(block, position) => {
                        self.by_induction(block, position, slack, proof)
                    }
                })
    }

    fn by_facts(&self, var: Var, slack: i64, here: Point, proof: &mut Proof) -> bool {
        let is_upper_bound = |test: &Test| matches!(test.cond, Cond::Lt | Cond::Le | Cond::Below);
        let mut bounds = self.facts.at(here).tests_of(var).filter(is_upper_bound);
        bounds.any(|test| proof.step() && self.by_test(test, slack, here, proof))
    }

    /// Proves it of the left side of a test that holds.
    fn by_test(&self, test: Test, slack: i64, here: Point, proof: &mut Proof) -> bool {
        match test.cond {
            Cond::Le => self.at_most(test.right, slack, here, proof),
            Cond::Lt => self.at_most(test.right, slack + 1, here, proof),
            // `<u` says as much as `<` only if its right side is not negative.
            Cond::Below => test.right == proof.length.into() && slack >= -1,
            _ => false,
        }
    }

    fn by_arithmetic(
        &self,
        (id, position): Point,
        slack: i64,
        here: Point,
        proof: &mut Proof,
    ) -> bool {
        let block = &self.function.blocks[id];
        let InstKind::Assign { value: Expr::Binary { op, left, right }, .. } =
            block.insts[position].kind
        else {
            return false;
        };
        let [mut lefts, rights] = self.ranges.in_block(block.label)[position];
        if left == proof.length.into() {
            lefts.min = lefts.min.max(0);
        }
        // A result that wraps from above only gets smaller. One that wraps from below does not.
        let stays_above = |least: i64| least >= Ty::I32.min();
        match op {
            Add if stays_above(lefts.min + rights.min) => {
                self.at_most(left, slack - rights.max, here, proof)
            }
            Sub if stays_above(lefts.min - rights.max) => {
                self.at_most(left, slack + rights.min, here, proof)
            }
            Div if lefts.min >= 0 && rights.min > 0 => self.at_most(left, slack, here, proof),
            Sar | Shr if lefts.min >= 0 => self.at_most(left, slack, here, proof),
            And if rights.min >= 0 => self.at_most(right, slack, here, proof),
            Rem if rights.min >= 0 || right == proof.length.into() => {
                self.at_most(right, slack + 1, here, proof)
            }
            _ => false,
        }
    }

    /// Proves it of each argument for a parameter, given that it held of the parameter before.
    fn by_induction(&self, block: BlockId, position: usize, slack: i64, proof: &mut Proof) -> bool {
        // The length must be the same on every incoming edge.
        let (Source::Inst((defining_block, _)) | Source::Param(defining_block, _)) =
            self.sources[proof.length];
        if defining_block == block || !self.dominators.dominates(defining_block, block) {
            return false;
        }
        let Block { label, ref params, .. } = self.function.blocks[block];
        if proof.assumed.iter().any(|&(param, _)| param == params[position].var) {
            return false;
        }
        proof.assumed.push((params[position].var, slack));
        let holds = self.cfg.predecessors(block).iter().all(|&from| {
            let Block { insts, end, .. } = &self.function.blocks[from];
            let here = (from, insts.len());
            let jumps = end.targets().zip([end.test(), end.test().map(Test::negated)]);
            proof.step()
                && jumps.filter(|(jump, _)| jump.label == label).all(|(jump, taken_if)| {
                    let arg = jump.args[position];
                    let mut sides = taken_if.into_iter().flat_map(|test| [test, test.swapped()]);
                    sides.any(|test| test.left == arg && self.by_test(test, slack, here, proof))
                        || self.at_most(arg, slack, here, proof)
                })
        });
        proof.assumed.pop();
        holds
    }
}

impl Proof {
    /// Takes a step, if any is left.
    fn step(&mut self) -> bool {
        self.steps_left = self.steps_left.saturating_sub(1);
        self.steps_left > 0
    }
}
