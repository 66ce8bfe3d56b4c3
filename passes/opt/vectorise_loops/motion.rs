//! The shape of a loop, and how each of its values moves from one round to the next.

use rustc_hash::FxHashMap;

use crate::analysis::BlockId;
use crate::framework::Table;
use crate::lang::tac::BinaryOp::{Add, Mul, Shl, Sub};
use crate::lang::tac::{
    Access, Block, Cond, Counter, Definitions, Expr, Function, Inst, InstKind, Label, MemoryType,
    Nest, Operand, Target, Terminator, Test, Ty, UnaryOp, Var,
};

/// How a value differs from that of the round before.
#[derive(Clone, Copy, PartialEq)]
pub enum Motion {
    /// By this stride, from a start that can be worked out before the loop. For an extension that
    /// takes a guard, lest its operand wrap.
    Known(i64),
    /// By this stride, but it also depends on memory or on an inner loop.
    Relative(i64),
    /// In any way. It will be a vector.
    Irregular,
}

impl Motion {
    pub fn stride(self) -> Option<i64> {
        match self {
            Motion::Known(stride) | Motion::Relative(stride) => Some(stride),
            Motion::Irregular => None,
        }
    }
}

/// A loop whose only way out is at its end.
pub struct Loop<'a> {
    /// In reverse postorder, so the header comes first.
    pub blocks: Vec<&'a Block>,
    pub latch: &'a Block,
    pub definitions: &'a Definitions,
    pub entry: Target,
    pub back: &'a Target,
    pub exit: &'a Target,
    /// What holds if the loop goes on.
    pub test: Test,
    /// The size of its arrays' elements.
    pub element_bytes: usize,
    /// 1 if it goes up through them, and -1 if down.
    pub direction: i64,
    motions: FxHashMap<Var, Motion>,
}

impl<'a> Loop<'a> {
    pub fn new(
        function: &'a Function,
        nest: &Nest,
        definitions: &'a Definitions,
        body: &[BlockId],
    ) -> Option<Self> {
        let [latch] = nest.latches(body[0]).collect::<Vec<_>>()[..] else { return None };
        let stays_inside =
            |&id: &BlockId| nest.cfg.successors(id).iter().all(|it| body.contains(it));
        let (header, end) = (&function.blocks[body[0]], &function.blocks[latch].end);
        let Terminator::Branch { test, then, otherwise } = end else { return None };
        if stays_inside(&latch) || !body.iter().filter(|&&id| id != latch).all(stays_inside) {
            return None;
        }
        let (test, back, exit) = match then.label == header.label {
            true => (*test, then, otherwise),
            false => (test.negated(), otherwise, then),
        };
        let mut this = Loop {
            blocks: body.iter().map(|&id| &function.blocks[id]).collect(),
            latch: &function.blocks[latch],
            definitions,
            entry: Target {
                label: header.label,
                args: nest.entry_args(function, body[0]).to_vec(),
            },
            back,
            exit,
            test,
            element_bytes: 0,
            direction: 0,
            motions: header.params.iter().map(|param| (param.var, Motion::Irregular)).collect(),
        };
        for Counter { param, op, step, .. } in nest.counters(function, definitions, body[0]) {
            let stride = step.constant().and_then(|step| op.wrapping().apply(param.ty, 0, step));
            this.motions.extend(stride.map(|stride| (param.var, Motion::Known(stride))));
        }
        this.follow_values();
        (this.element_bytes, this.direction) = this.common_step()?;
        Some(this)
    }

    pub fn insts(&self) -> impl Iterator<Item = &'a Inst> {
        self.blocks.iter().flat_map(|&block| &block.insts)
    }

    /// How many rounds a vector holds.
    pub fn width(&self) -> i64 {
        (MemoryType::V128.bytes() / self.element_bytes) as i64
    }

    /// The sizes of lane to try. Narrow elements may have to be widened, which costs more.
    pub fn lane_sizes(&self) -> impl Iterator<Item = usize> {
        let may_widen = self.element_bytes < 4 && self.blocks.len() == 1;
        [self.element_bytes].into_iter().chain(may_widen.then_some(4))
    }

    pub fn block(&self, label: Label) -> &'a Block {
        self.blocks.iter().find(|block| block.label == label).expect("only the latch leaves")
    }

    /// How `operand` moves, if the loop gives it its value.
    pub fn own_motion(&self, operand: Operand) -> Option<Motion> {
        self.motions.get(&operand.var()?).copied()
    }

    /// The computation behind `operand`, if the loop does it. The operands of one in an earlier loop
    /// are out of reach, since that loop's vectorised copy never assigns them.
    pub fn own_definition(&self, operand: Operand) -> Option<Expr> {
        self.own_motion(operand).and(self.definitions.of(operand))
    }

    pub fn motion(&self, operand: Operand) -> Motion {
        self.own_motion(operand).unwrap_or(Motion::Known(0))
    }

    /// The parameters of inner blocks are believed to be the same in every round, until they get an
    /// argument that is not.
    fn follow_values(&mut self) {
        let blocks = self.blocks.clone();
        let params = blocks[1..].iter().flat_map(|block| &block.params);
        self.motions.extend(params.map(|param| (param.var, Motion::Relative(0))));
        let mut is_settled = false;
        while !std::mem::replace(&mut is_settled, true) {
            for inst in blocks.iter().flat_map(|block| &block.insts) {
                let motion = inst.result().map(|(dest, ty)| (dest, self.motion_of(inst, ty)));
                self.motions.extend(motion);
            }
            let inner = blocks.iter().filter(|block| block.label != self.latch.label);
            for target in inner.flat_map(|block| block.end.targets()) {
                for (param, &arg) in self.block(target.label).params.iter().zip(&target.args) {
                    if self.motion(arg).stride() != Some(0) {
                        let earlier = self.motions.insert(param.var, Motion::Irregular);
                        is_settled &= earlier == Some(Motion::Irregular);
                    }
                }
            }
        }
    }

    fn motion_of(&self, inst: &Inst, ty: Ty) -> Motion {
        let (mut is_known, mut is_still) = (inst.can_run_early(), true);
        inst.operands(|&operand| {
            is_known &= matches!(self.motion(operand), Motion::Known(_));
            is_still &= self.motion(operand).stride() == Some(0);
        });
        let stride = match inst.kind {
            _ if is_still => Some(0),
            InstKind::Assign { value, .. } => self.stride_of(value, ty, is_known),
            _ => None,
        };
        stride.map_or(Motion::Irregular, if is_known { Motion::Known } else { Motion::Relative })
    }

    fn stride_of(&self, value: Expr, ty: Ty, is_known: bool) -> Option<i64> {
        let stride = |operand| self.motion(operand).stride();
        match value {
            Expr::Copy { operand } => stride(operand),
            Expr::Unary { op: UnaryOp::Truncate, operand } => Some(ty.wrap(stride(operand)?)),
            Expr::Unary { op: UnaryOp::SignExtend | UnaryOp::ZeroExtend, operand } if is_known => {
                stride(operand)
            }
            Expr::Binary { op, left, right } => match op.wrapping() {
                op @ (Add | Sub) => op.apply(ty, stride(left)?, stride(right)?),
                op @ (Mul | Shl) => op.apply(ty, stride(left)?, right.constant()?),
                _ => None,
            },
            _ => None,
        }
    }

    /// The size and direction of the accesses, if each goes on to the next element or is a load that
    /// stays where it is.
    fn common_step(&self) -> Option<(usize, i64)> {
        let mut common = None;
        for inst in self.insts() {
            let Some(Access { cell, address, .. }) = inst.access() else { continue };
            let stride = self.motion(address).stride()?;
            let is_next = stride.unsigned_abs() == cell.bytes() as u64;
            let fits = match stride {
                0 => !inst.has_effect(),
                _ => is_next && *common.get_or_insert(stride) == stride,
            };
            fits.then_some(())?;
        }
        common.map(|stride| (stride.unsigned_abs() as usize, stride.signum()))
    }

    /// Whether what follows the loop reads only values that it would hand to the next round.
    pub fn keeps_its_values(&self, all_reads: &Table<Var, u32>) -> bool {
        let mut own_reads: FxHashMap<Operand, u32> = FxHashMap::default();
        for block in &self.blocks {
            block.operands(|&operand| *own_reads.entry(operand).or_default() += 1);
        }
        self.motions.keys().all(|&var| {
            let is_private = own_reads.get(&var.into()).copied().unwrap_or(0) == all_reads[var];
            self.back.args.contains(&var.into())
                || (is_private && !self.exit.args.contains(&var.into()))
        })
    }

    /// The comparison that a select's `condition` comes down to.
    pub fn test_of(&self, condition: Operand) -> Test {
        match self.definitions.of(condition) {
            Some(Expr::Compare { test }) => test,
            _ => Test::is_true(condition),
        }
    }

    /// The condition, if a select is `then cond otherwise ? then : otherwise`.
    pub fn extremum(&self, condition: Operand, arms: [Operand; 2]) -> Option<Cond> {
        let test = self.test_of(condition);
        [test, test.swapped()].into_iter().find(|it| [it.left, it.right] == arms).map(|it| it.cond)
    }
}
