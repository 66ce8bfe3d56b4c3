//! Functions, their blocks, and the jumps between them.

use std::iter::from_fn;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Expr, Inst, InstKind, Label, Lifetime, Operand, Passing, Test, Ty, Var};
use sic_core::analysis::{Accesses, BlockId, Cfg, Liveness};
use sic_core::framework::{Adoption, Numbered, Pos, Supply, Symbol, Table};

/// A function. It starts at its first block.
#[derive(Clone, Debug, Hash, Serialize, Deserialize, JsonSchema)]
// With `remote`, serde derives plain functions, which the traits in `lifetime.rs` call.
#[serde(deny_unknown_fields, remote = "Self")]
#[schemars(rename = "Function")]
pub struct Function {
    /// Its name for calls and for the linker.
    pub symbol: Symbol,
    /// Its name in the source.
    pub name: Symbol,
    /// Whether other object files can see it.
    pub exported: bool,
    pub params: Vec<Param>,
    pub result: Option<Ty>,
    #[serde(default, skip_serializing_if = "Passing::is_plain")]
    pub passing: Passing,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub objects: Vec<Object>,
    pub blocks: Vec<Block>,
    #[serde(default)]
    pub vars: Supply<Var>,
    #[serde(default)]
    pub labels: Supply<Label>,
    #[serde(default)]
    pub pos: Pos,
}

/// Memory that belongs to one call of its function. What it holds at first is undefined.
#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Object {
    /// A name from the function's supply of variables, which no variable has.
    pub name: Var,
    pub bytes: u32,
    /// A power of two, up to 16.
    pub align: u32,
    /// When it is in use, if that is not for the whole call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lifetime: Option<Lifetime>,
}

/// A variable where it is defined, with its type. A block's parameter stands for a phi function.
#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Param {
    pub var: Var,
    pub ty: Ty,
}

/// A basic block: instructions that run from first to last, and the terminator that ends it.
#[derive(Clone, Debug, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Block {
    pub label: Label,
    #[serde(default)]
    pub params: Vec<Param>,
    pub insts: Vec<Inst>,
    pub end: Terminator,
    /// The place in the source that `end` comes from.
    #[serde(default)]
    pub end_pos: Pos,
}

/// How a block ends.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub enum Terminator {
    Jump {
        target: Target,
    },
    Branch {
        test: Test,
        then: Target,
        otherwise: Target,
    },
    /// Goes to the case whose constant equals `value`. The constants ascend, read as signed.
    Switch {
        value: Operand,
        ty: Ty,
        cases: Vec<(i64, Target)>,
        default: Target,
    },
    Return {
        value: Option<Operand>,
    },
    /// Control never gets here, as after a call that ends the program.
    Unreachable {},
}

/// Where a jump leads, and the values for that block's parameters.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Target {
    pub label: Label,
    #[serde(default)]
    pub args: Vec<Operand>,
}

impl From<Label> for Target {
    fn from(label: Label) -> Target {
        Target { label, args: Vec::new() }
    }
}

/// Whether the cases of a switch are many enough, and close enough, to be worth a table.
pub fn is_dense(cases: &[(i64, Target)]) -> bool {
    match cases {
        [(first, _), _, _, .., (last, _)] => last.abs_diff(*first) < 8 * cases.len() as u64,
        _ => false,
    }
}

impl Terminator {
    /// Where it can lead, in the order of [`Cfg::successors`].
    #[inline]
    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        let (cases, [mut first, mut second]): (&[(i64, Target)], _) = match self {
            Terminator::Jump { target } => (Default::default(), [Some(target), None]),
            Terminator::Branch { then, otherwise, .. } => {
                (Default::default(), [Some(then), Some(otherwise)])
            }
            Terminator::Switch { cases, default, .. } => (cases, [Some(default), None]),
            Terminator::Return { .. } | Terminator::Unreachable {} => Default::default(),
        };
        // Every pass walks these, and a `chain` is much slower.
        let mut cases = cases.iter().map(|(_, target)| target);
        from_fn(move || cases.next().or_else(|| first.take()).or_else(|| second.take()))
    }

    /// Where it can lead, for changing.
    #[inline]
    pub fn targets_mut(&mut self) -> impl Iterator<Item = &mut Target> {
        let (cases, [mut first, mut second]): (&mut [(i64, Target)], _) = match self {
            Terminator::Jump { target } => (Default::default(), [Some(target), None]),
            Terminator::Branch { then, otherwise, .. } => {
                (Default::default(), [Some(then), Some(otherwise)])
            }
            Terminator::Switch { cases, default, .. } => (cases, [Some(default), None]),
            Terminator::Return { .. } | Terminator::Unreachable {} => Default::default(),
        };
        let mut cases = cases.iter_mut().map(|(_, target)| target);
        from_fn(move || cases.next().or_else(|| first.take()).or_else(|| second.take()))
    }

    /// Visits each operand that it reads, its targets' arguments too.
    #[inline]
    pub fn operands(&self, mut visit: impl FnMut(&Operand)) {
        match self {
            Terminator::Branch { test, .. } => {
                [&test.left, &test.right].into_iter().for_each(&mut visit)
            }
            Terminator::Switch { value, .. } => visit(value),
            Terminator::Return { value } => value.iter().for_each(&mut visit),
            Terminator::Jump { .. } | Terminator::Unreachable {} => {}
        }
        self.targets().for_each(|target| target.args.iter().for_each(&mut visit));
    }

    /// Visits each operand that it reads, for replacing.
    #[inline]
    pub fn operands_mut(&mut self, mut visit: impl FnMut(&mut Operand)) {
        match self {
            Terminator::Branch { test, .. } => {
                [&mut test.left, &mut test.right].into_iter().for_each(&mut visit)
            }
            Terminator::Switch { value, .. } => visit(value),
            Terminator::Return { value } => value.iter_mut().for_each(&mut visit),
            Terminator::Jump { .. } | Terminator::Unreachable {} => {}
        }
        self.targets_mut().for_each(|target| target.args.iter_mut().for_each(&mut visit));
    }
}

impl Block {
    /// Visits each operand that the block reads.
    #[inline]
    pub fn operands(&self, mut visit: impl FnMut(&Operand)) {
        self.insts.iter().for_each(|inst| inst.operands(&mut visit));
        self.end.operands(visit);
    }

    /// Visits each operand that the block reads, for replacing.
    #[inline]
    pub fn operands_mut(&mut self, mut visit: impl FnMut(&mut Operand)) {
        self.insts.iter_mut().for_each(|inst| inst.operands_mut(&mut visit));
        self.end.operands_mut(visit);
    }

    /// Replaces every variable in the block, where it is written and where it is read.
    pub fn rename_vars(&mut self, mut rename: impl FnMut(Var) -> Var) {
        let params = self.params.iter_mut().map(|param| &mut param.var);
        for var in params.chain(self.insts.iter_mut().filter_map(Inst::dest_mut)) {
            *var = rename(*var);
        }
        self.operands_mut(|operand| {
            if let Operand::Var(var) = operand {
                *var = rename(*var);
            }
        });
    }

    /// Replaces the name of each stack object whose address the block takes.
    pub fn rename_objects(&mut self, mut rename: impl FnMut(Var) -> Var) {
        for inst in &mut self.insts {
            if let InstKind::Assign { value: Expr::Object { name }, .. } = &mut inst.kind {
                *name = rename(*name);
            }
        }
    }

    /// Replaces the block's label and those that it jumps to.
    pub fn rename_labels(&mut self, mut rename: impl FnMut(Label) -> Label) {
        self.label = rename(self.label);
        for target in self.end.targets_mut() {
            target.label = rename(target.label);
        }
    }
}

impl Function {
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
        for (from, block) in (0..).map(BlockId).zip(&self.blocks) {
            block.end.targets().for_each(|target| edges.push((from, ids[target.label])));
        }
        Cfg::new(self.blocks.len(), &edges)
    }

    /// For each block with parameters, the arguments of each jump that leads there.
    pub fn arguments(&self) -> Table<Label, Vec<&[Operand]>> {
        let mut arguments = self.labels.table(Vec::new());
        let targets = self.blocks.iter().flat_map(|block| block.end.targets());
        for Target { label, args } in targets.filter(|target| !target.args.is_empty()) {
            arguments[*label].push(&args[..]);
        }
        arguments
    }

    /// Which variables, by [index](Numbered::index), are live where. The function's parameters are
    /// written as its first block starts.
    pub fn liveness(&self, cfg: &Cfg) -> Liveness {
        Liveness::new(cfg, self.vars.bound(), self.accesses())
    }

    /// Tells liveness what a block reads and writes.
    pub fn accesses(&self) -> impl Fn(BlockId, &mut Accesses) {
        self.accesses_of(|_| true)
    }

    /// The same, but only the variables that are `wanted` will be found live.
    pub fn accesses_of(&self, wanted: impl Fn(Var) -> bool) -> impl Fn(BlockId, &mut Accesses) {
        move |id, accesses| {
            let read = |operand: &Operand, accesses: &mut Accesses| {
                if let Some(var) = operand.var().filter(|&var| wanted(var)) {
                    accesses.read(var.index());
                }
            };
            let block = &self.blocks[id];
            let params = if id == BlockId::ENTRY { &self.params } else { &block.params };
            params.iter().for_each(|param| accesses.write(param.var.index()));
            for inst in &block.insts {
                inst.operands(|operand| read(operand, accesses));
                if let Some((dest, _)) = inst.result() {
                    accesses.write(dest.index());
                }
            }
            block.end.operands(|operand| read(operand, accesses));
        }
    }

    /// Gives names that did not come from this function's supplies numbers of their own.
    pub fn adopt_names(&mut self) {
        let (mut vars, mut labels) = (Adoption::new(&self.vars), Adoption::new(&self.labels));
        self.rename(|var| vars.adopt(var), |label| labels.adopt(label));
        (self.vars, self.labels) = (vars.finish(), labels.finish());
    }

    /// Replaces the name of every variable, object and block.
    pub(crate) fn rename(
        &mut self,
        mut var: impl FnMut(Var) -> Var,
        mut label: impl FnMut(Label) -> Label,
    ) {
        for param in &mut self.params {
            param.var = var(param.var);
        }
        for object in &mut self.objects {
            object.name = var(object.name);
        }
        for block in &mut self.blocks {
            block.rename_objects(&mut var);
            block.rename_vars(&mut var);
            block.rename_labels(&mut label);
        }
    }
}
