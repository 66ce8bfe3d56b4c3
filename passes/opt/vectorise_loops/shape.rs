//! The shape of a loop, and which of its values will be vectors.
//!
//! In `a[i] = b[i] * k`, the counter `i` and both addresses have a constant stride, and `k` has a
//! stride of 0. These stay scalars. What is loaded from `b[i]`, and the product, become vectors.

use rustc_hash::FxHashMap;

use crate::analysis::BlockId;
use crate::framework::Table;
use crate::lang::tac::{
    Access, Block, Cond, CountedExit, Definitions, Expr, Function, Inst, InstKind, Label,
    LoopForest, MemoryType, Operand, Param, ScalarEvolution, Stride, Target, Test, Ty, Var,
};

/// How many iterations of a loop around another are done at once, if that takes several vectors.
const INTERLEAVED_ITERATIONS: i64 = 8;

/// How a value differs from that of the iteration before.
#[derive(Clone, Copy, PartialEq)]
pub enum Evolution {
    /// By this stride, from a start that can be computed before the loop. An extension of such a
    /// value needs a guard that its operand does not wrap.
    Affine(i64),
    /// By this stride, but it also depends on memory or on an inner loop.
    Strided(i64),
    /// In any way. It will be a vector.
    Varying,
}

impl Evolution {
    pub fn stride(self) -> Option<i64> {
        match self {
            Evolution::Affine(stride) | Evolution::Strided(stride) => Some(stride),
            Evolution::Varying => None,
        }
    }
}

/// A loop whose only exit is at its latch.
pub struct Loop<'a> {
    /// In reverse postorder, so the header comes first.
    pub blocks: Vec<&'a Block>,
    pub latch: &'a Block,
    pub definitions: &'a Definitions,
    pub entry: Target,
    pub exit: CountedExit,
    pub scalars: ScalarEvolution<'a>,
    /// The size of its arrays' elements.
    pub element_bytes: usize,
    /// 1 if it goes up through them, and -1 if down.
    pub direction: i64,
    /// The interleave count: how many vectors, one after another in memory, each access becomes.
    pub interleave: usize,
    evolutions: FxHashMap<Var, Evolution>,
}

impl<'a> Loop<'a> {
    pub fn new(
        function: &'a Function,
        forest: &'a LoopForest,
        definitions: &'a Definitions,
        body: &[BlockId],
    ) -> Option<Self> {
        let latch = forest.only_latch(body[0])?;
        let stays_inside =
            |&id: &BlockId| forest.cfg.successors(id).iter().all(|it| body.contains(it));
        if !body.iter().filter(|&&id| id != latch).all(stays_inside) {
            return None;
        }
        let scalars = ScalarEvolution::new(function, forest, definitions, body)
            .assuming_no_wrapping(function, body);
        let header = &function.blocks[body[0]];
        let of_param = |var: Var| {
            (var, scalars.constant_stride(var.into()).map_or(Evolution::Varying, Evolution::Affine))
        };
        let mut this = Loop {
            blocks: body.iter().map(|&id| &function.blocks[id]).collect(),
            latch: &function.blocks[latch],
            definitions,
            entry: Target {
                label: header.label,
                args: forest.entry_args(function, body[0]).to_vec(),
            },
            exit: scalars
                .counted_exit(function, latch)
                .filter(|it| it.stay.label == header.label)?,
            element_bytes: 0,
            direction: 0,
            interleave: 1,
            evolutions: header.params.iter().map(|param| of_param(param.var)).collect(),
            scalars,
        };
        this.follow_values();
        (this.element_bytes, this.direction) = this.common_step()?;
        if !forest.is_innermost(body) && this.should_interleave() {
            this.interleave = (INTERLEAVED_ITERATIONS / this.width()).max(1) as usize;
        }
        Some(this)
    }

    /// A sum in an inner loop must wait for its last addition, so the processor has time for
    /// several side by side, if there are registers for them. This is known as unroll-and-jam.
    fn should_interleave(&self) -> bool {
        let is_varying = |param: &&Param| self.evolution(param.var.into()) == Evolution::Varying;
        let carried =
            self.blocks.iter().map(|block| block.params.iter().filter(is_varying).count());
        matches!(carried.max(), Some(1 | 2))
            && self.exit.trip_count.is_none_or(|count| count >= 2 * INTERLEAVED_ITERATIONS as u64)
    }

    pub fn insts(&self) -> impl Iterator<Item = &'a Inst> {
        self.blocks.iter().flat_map(|&block| &block.insts)
    }

    /// The vectorisation factor: how many iterations are done at once.
    pub fn width(&self) -> i64 {
        (self.interleave * MemoryType::V128.bytes() / self.element_bytes) as i64
    }

    /// The sizes of lane to try. Narrow elements may have to be widened, which costs more.
    pub fn lane_sizes(&self) -> impl Iterator<Item = usize> {
        let may_widen = self.element_bytes < 4 && self.blocks.len() == 1;
        [self.element_bytes].into_iter().chain(may_widen.then_some(4))
    }

    pub fn block(&self, label: Label) -> &'a Block {
        self.blocks.iter().find(|block| block.label == label).expect("only the latch leaves")
    }

    /// How `operand` evolves, if the loop defines it.
    pub fn own_evolution(&self, operand: Operand) -> Option<Evolution> {
        self.evolutions.get(&operand.var()?).copied()
    }

    /// The computation behind `operand`, if the loop does it. The operands of one in an earlier
    /// loop are out of reach, since that loop's vectorised copy never assigns them.
    pub fn own_definition(&self, operand: Operand) -> Option<Expr> {
        self.own_evolution(operand).and(self.definitions.of(operand))
    }

    pub fn evolution(&self, operand: Operand) -> Evolution {
        self.own_evolution(operand).unwrap_or(Evolution::Affine(0))
    }

    /// The parameters of inner blocks are optimistically taken to be uniform, the same in every
    /// iteration, until they get an argument that is not.
    fn follow_values(&mut self) {
        let blocks = self.blocks.clone();
        let params = blocks[1..].iter().flat_map(|block| &block.params);
        self.evolutions.extend(params.map(|param| (param.var, Evolution::Strided(0))));
        let mut is_settled = false;
        while !is_settled {
            is_settled = true;
            for inst in blocks.iter().flat_map(|block| &block.insts) {
                let evolution =
                    inst.result().map(|(dest, ty)| (dest, self.evolution_of(inst, dest, ty)));
                self.evolutions.extend(evolution);
            }
            let inner = blocks.iter().filter(|block| block.label != self.latch.label);
            for target in inner.flat_map(|block| block.end.targets()) {
                for (param, &arg) in self.block(target.label).params.iter().zip(&target.args) {
                    if self.evolution(arg).stride() != Some(0) {
                        let earlier = self.evolutions.insert(param.var, Evolution::Varying);
                        is_settled &= earlier == Some(Evolution::Varying);
                    }
                }
            }
        }
    }

    fn evolution_of(&self, inst: &Inst, dest: Var, ty: Ty) -> Evolution {
        if let Some(stride) = self.scalars.constant_stride(dest.into()) {
            return Evolution::Affine(stride);
        }
        let stride_of = |operand| self.evolution(operand).stride();
        let mut is_uniform = true;
        inst.operands(|&operand| is_uniform &= stride_of(operand) == Some(0));
        let stride = match inst.kind {
            _ if is_uniform => Some(0),
            InstKind::Assign { value, .. } => value
                .stride(ty, |it| stride_of(it).map(Stride::Constant))
                .and_then(Stride::constant),
            _ => None,
        };
        stride.map_or(Evolution::Varying, Evolution::Strided)
    }

    /// The size and direction of the accesses, if each goes on to the next element or is a load
    /// that stays where it is.
    fn common_step(&self) -> Option<(usize, i64)> {
        let mut common = None;
        for inst in self.insts() {
            let Some(Access { cell, address, .. }) = inst.access() else { continue };
            let stride = self.evolution(address).stride()?;
            let is_next = stride.unsigned_abs() == cell.bytes() as u64;
            let fits = match stride {
                0 => !inst.has_effect(),
                _ => is_next && *common.get_or_insert(stride) == stride,
            };
            if !fits {
                return None;
            }
        }
        common.map(|stride| (stride.unsigned_abs() as usize, stride.signum()))
    }

    /// Whether every value that is live after the loop is also loop-carried: passed to the next
    /// iteration.
    pub fn only_carried_values_are_live_out(&self, all_reads: &Table<Var, u32>) -> bool {
        let mut own_reads: FxHashMap<Operand, u32> = FxHashMap::default();
        for block in &self.blocks {
            block.operands(|&operand| *own_reads.entry(operand).or_default() += 1);
        }
        self.evolutions.keys().all(|&var| {
            let is_private = own_reads.get(&var.into()).copied().unwrap_or(0) == all_reads[var];
            self.exit.stay.args.contains(&var.into())
                || (is_private && !self.exit.leave.args.contains(&var.into()))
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
