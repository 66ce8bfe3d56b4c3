//! Functions and their blocks.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Abi, Callee, Class, Convention, Frame, Inst, InstKind, Invocation, Label, Operand, Place,
    Placer, RegSet, Shape, Size, Var,
};
use sic_core::analysis::{BlockId, Cfg};
use sic_core::framework::{Adoption, Diagnostic, Error, Pos, Supply, Symbol, Table, Target};
use sic_tac::runtime::Run;

/// A function. It starts at its first block.
#[derive(Clone, Debug, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Function {
    /// Its name for calls and for the linker.
    pub symbol: Symbol,
    /// Its name in the source.
    pub name: Symbol,
    /// Whether other object files can see it.
    pub exported: bool,
    /// The convention that it follows, and expects of those that it calls.
    #[serde(default)]
    pub abi: Abi,
    /// What it takes. In `x86-selected` these virtual registers hold the arguments from the start;
    /// later the code must fetch them.
    pub params: Vec<Param>,
    /// The size of its result, if it has one.
    pub result: Option<Size>,
    /// If it has one, its result is an aggregate, and a `Return` gives the address of that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result_shape: Option<Shape>,
    /// Whether more arguments may follow those of its `params`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub variadic: bool,
    #[serde(default)]
    pub frame: Frame,
    pub blocks: Vec<Block>,
    #[serde(default)]
    pub vars: Supply<Var>,
    #[serde(default)]
    pub labels: Supply<Label>,
    #[serde(default)]
    pub pos: Pos,
}

/// A parameter, with its size: 4 or 8, or a float's.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Param {
    pub var: Var,
    pub size: Size,
    /// If it has one, an aggregate is passed, and `var` is the address of the function's own copy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shape: Option<Shape>,
}

impl Param {
    /// A parameter that is not an aggregate.
    pub fn new(var: Var, size: Size) -> Param {
        Param { var, size, shape: None }
    }
}

/// A basic block: instructions that run from first to last. Jumps stand only at the end.
#[derive(Clone, Debug, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Block {
    pub label: Label,
    /// What its address must be a multiple of, if anything: a power of two up to 64.
    #[serde(default)]
    pub align: Option<u8>,
    pub insts: Vec<Inst>,
}

impl Block {
    /// A block whose instructions all come from `pos`.
    pub fn of(label: Label, kinds: impl IntoIterator<Item = InstKind>, pos: Pos) -> Block {
        Block { label, align: None, insts: kinds.into_iter().map(|kind| kind.at(pos)).collect() }
    }

    /// Redirects each of its jumps for which `instead` gives another target.
    pub fn retarget(&mut self, instead: impl Fn(Label) -> Option<Label>) {
        let first = self.first_jump();
        for target in self.insts[first..].iter_mut().flat_map(|inst| inst.kind.targets_mut()) {
            *target = instead(*target).unwrap_or(*target);
        }
    }

    /// The source position of its first instruction. Code that only leads into the block takes the
    /// same position, so that a debugger does not step to an unrelated line.
    pub fn pos(&self) -> Pos {
        self.insts.first().map_or(Pos::NONE, |inst| inst.pos)
    }

    /// Its last instruction.
    pub fn last(&self) -> Option<&InstKind> {
        self.insts.last().map(|inst| &inst.kind)
    }

    /// Whether it has a `Call`.
    pub fn makes_calls(&self) -> bool {
        self.insts.iter().any(|inst| matches!(inst.kind, InstKind::Call { .. }))
    }

    /// Whether it refills the run that objects are allocated from, which is rarely needed.
    pub fn refills_run(&self) -> bool {
        self.insts.iter().any(|inst| match inst.kind {
            InstKind::Call { callee: Callee::Direct { symbol }, .. } => symbol == Run::refill(),
            _ => false,
        })
    }

    /// Whether control can run off its end, into the next block.
    pub fn falls_through(&self) -> bool {
        !self.last().is_some_and(InstKind::ends_block)
    }

    /// The blocks that it jumps to, in order.
    pub fn targets(&self) -> impl Iterator<Item = Label> {
        self.insts[self.first_jump()..].iter().flat_map(|inst| inst.kind.targets()).copied()
    }

    /// The position of the first of the jumps that it ends with, or else its length.
    pub fn first_jump(&self) -> usize {
        let is_jump = |inst: &&Inst| !inst.kind.targets().is_empty();
        self.insts.len() - self.insts.iter().rev().take_while(is_jump).count()
    }
}

impl Function {
    /// The rules of its calling convention.
    pub fn convention(&self) -> &'static Convention {
        self.abi.convention()
    }

    /// Fails unless its convention is that of `target`. An outside pass or a dump may have lost it.
    pub fn require_target(&self, target: Target) -> Result<(), Error> {
        let (name, own, wanted) = (self.name, self.abi, Abi::from(target));
        if own == wanted {
            return Ok(());
        }
        let message = format!("`{name}` has the `abi` {own:?}, but {target} needs {wanted:?}");
        Err(Error::usage(Diagnostic::error(message).help("name the other target with `--target`")))
    }

    /// Every instruction, block by block.
    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.iter().flat_map(|block| &block.insts)
    }

    /// Every instruction, for changing.
    pub fn insts_mut(&mut self) -> impl Iterator<Item = &mut Inst> {
        self.blocks.iter_mut().flat_map(|block| &mut block.insts)
    }

    /// Whether it has a `Call`, and so is not a leaf function. A tail jump does not count, because
    /// it leaves the stack as it found it.
    pub fn makes_calls(&self) -> bool {
        self.blocks.iter().any(Block::makes_calls)
    }

    /// Whether `rsp` must be a multiple of 16 after its prologue.
    pub fn needs_alignment(&self) -> bool {
        self.makes_calls() || (self.convention().uses_seh && self.frame.depth() > 0)
    }

    /// The callee-saved registers that its instructions write.
    pub fn written_callee_saved(&self) -> RegSet {
        let convention = self.convention();
        let written = self.insts().map(|inst| inst.kind.real_registers(convention).1);
        written.fold(RegSet::EMPTY, |all, regs| all | regs) & convention.callee_saved
    }

    /// The registers and the stack that its parameters take.
    pub fn incoming(&self) -> Placer {
        let params = self.params.iter().map(|param| (param.size, param.shape.as_ref()));
        self.convention().place_all(self.result_shape.as_ref(), params)
    }

    /// Whether `call` can be a `TailInvoke`, which frees the frame before the callee runs. Nothing
    /// that is passed may lie in the frame, and the call's arguments on the stack must fit where
    /// the function's own were.
    pub fn can_jump_to(&self, call: &Invocation) -> bool {
        let params = self.params.iter().map(|param| &param.shape);
        let args = call.args.iter().chain(&call.result).map(|arg| &arg.shape);
        let has_shapes = params.chain(args).chain([&self.result_shape]).any(Option::is_some);
        // The address of the callee and the count of floats would both need rax.
        let lacks_register = call.variadic && matches!(call.callee, Callee::Indirect { .. });
        let fits = || call.placed(self.convention()).stack_bytes <= self.incoming().stack_bytes;
        !self.variadic && !has_shapes && !lacks_register && fits()
    }

    /// Whether an optimisation may make a tail call of the ordinary `call`. The frame must hold no
    /// object, because the callee might have a pointer to it. On Windows an indirect one needs a
    /// [special encoding](Function::marks_as_epilogue), so it is made only on demand.
    pub fn can_leave_for(&self, call: &Invocation) -> bool {
        let is_special =
            self.convention().uses_seh && matches!(call.callee, Callee::Indirect { .. });
        let is_dispensable = self.frame.locals == 0 && !self.frame.frame_pointer;
        is_dispensable && !is_special && self.can_jump_to(call)
    }

    /// Whether `kind` is written after the prefix [`REX_W`](crate::REX_W). That changes nothing for
    /// the processor, but by it the unwinder of Windows tells a jump through a register that ends
    /// an epilogue from one that stays in the function.
    #[inline]
    pub fn marks_as_epilogue(&self, kind: &InstKind) -> bool {
        matches!(kind, InstKind::TailJump { callee: Callee::Indirect { .. }, .. })
            && self.convention().uses_seh
    }

    /// The register class of each of its variables.
    pub fn classes(&self) -> Table<Var, Class> {
        let mut classes = self.vars.table(Class::General);
        for inst in self.insts() {
            inst.kind.operands(|operand, _, size| {
                if let Operand::Var(var) = *operand {
                    classes[var] = size.class();
                }
            });
        }
        classes
    }

    /// The position of each label's block.
    pub fn block_ids(&self) -> Table<Label, BlockId> {
        let mut ids = self.labels.table(BlockId(u32::MAX));
        for (id, block) in self.blocks.iter().enumerate() {
            ids[block.label] = BlockId(id as u32);
        }
        ids
    }

    /// Its control-flow graph.
    pub fn cfg(&self) -> Cfg {
        let ids = self.block_ids();
        let mut edges = Vec::with_capacity(2 * self.blocks.len());
        for block in &self.blocks {
            let from = ids[block.label];
            edges.extend(block.targets().map(|target| (from, ids[target])));
            if block.falls_through() {
                edges.push((from, BlockId(from.0 + 1)));
            }
        }
        Cfg::new(self.blocks.len(), &edges)
    }

    /// Drops the blocks that no path from the entry leads to.
    pub fn drop_unreachable_blocks(&mut self) {
        let cfg = self.cfg();
        let mut ids = cfg.blocks();
        self.blocks.retain(|_| ids.next().is_some_and(|id| cfg.is_reachable(id)));
    }

    /// Gives names that did not come from this function's supplies numbers of their own.
    pub fn adopt_names(&mut self) {
        let (mut vars, mut labels) = (Adoption::new(&self.vars), Adoption::new(&self.labels));
        for param in &mut self.params {
            param.var = vars.adopt(param.var);
        }
        for block in &mut self.blocks {
            block.label = labels.adopt(block.label);
        }
        for inst in self.insts_mut() {
            inst.kind.map_places(|place| match place {
                Place::Var(var) => Place::Var(vars.adopt(var)),
                Place::Reg(_) | Place::Slot(_) => place,
            });
            for target in inst.kind.targets_mut() {
                *target = labels.adopt(*target);
            }
        }
        (self.vars, self.labels) = (vars.finish(), labels.finish());
    }
}
