//! Points-to and escape analysis: which object each address of a function in SSA form points into,
//! and which objects escape.
//!
//! An address starts at a symbol, a stack object or an allocation. That object is its *root*, which
//! it keeps through sums, selects and jumps. An object *escapes* where the analysis loses track of
//! its address: when that is stored, passed to a call, or used for a value with no root or another
//! one (Choi and others, "Escape Analysis for Java", 1999).
//!
//! The analysis is optimistic. It guesses that a loop's parameter keeps the root that it starts
//! with, and walks the function again if a back edge proves the guess wrong.

use std::cell::LazyCell;

use rustc_hash::FxHashMap;

use crate::{
    Alias, Attribute, BinaryOp, Expr, ExternAttributes, Function, Inst, InstKind, Operand, Param,
    Terminator, Ty, Var,
};
use sic_core::analysis::Cfg;
use sic_core::framework::{Symbol, Table};

/// How many walks may guess. The one after them does not, and so cannot be wrong.
const GUESSING_WALKS: usize = 3;

/// An object. No two overlap while both are alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    Symbol(Symbol),
    /// A stack object by its name, or what an allocation makes by the variable that gets it.
    Local(Var),
    /// The [fresh result](Attribute::FreshResult) of a call, by the variable that gets it. The
    /// callee may have kept its address, so it has escaped from the start.
    Fresh(Var),
}

/// What is known of an address.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pointer {
    pub root: Root,
    /// How far into the object it points, if that is constant.
    pub offset: Option<i64>,
}

/// The most that a function does with an object's address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    /// It reads and writes at constant offsets.
    Fields,
    /// It also computes offsets, or compares addresses.
    Indexed,
    /// The object escapes: addresses that the analysis does not follow may reach it.
    Escapes,
}

/// The object that each address of a function points into, and how each object is used.
pub struct PointsTo {
    pointers: Table<Var, Option<Pointer>>,
    usages: FxHashMap<Root, Usage>,
    /// The usage of an object that has none in `usages`.
    default_usage: Usage,
    /// Whether any address has a [local](Root::Local) root.
    has_locals: bool,
}

impl PointsTo {
    /// Analyses a function in SSA form.
    pub fn new(function: &Function, cfg: &Cfg, externs: &ExternAttributes) -> PointsTo {
        let mut points_to = PointsTo::without_usages(function, cfg, externs);
        points_to.note_usages(function);
        points_to
    }

    /// The same, for a caller that wants the [usage](PointsTo::usage) of local objects alone. Most
    /// functions have none, which spares half the work. A symbol may then be said to escape.
    pub fn for_locals(function: &Function, cfg: &Cfg, externs: &ExternAttributes) -> PointsTo {
        let mut points_to = PointsTo::without_usages(function, cfg, externs);
        if points_to.has_locals {
            points_to.note_usages(function);
        }
        points_to
    }

    fn without_usages(function: &Function, cfg: &Cfg, externs: &ExternAttributes) -> PointsTo {
        let mut points_to = PointsTo {
            pointers: function.vars.table(None),
            usages: FxHashMap::default(),
            default_usage: Usage::Escapes,
            has_locals: !function.objects.is_empty(),
        };
        let mut is_refuted = function.vars.table(false);
        let mut walks = 0;
        while !points_to.follow(function, cfg, externs, walks < GUESSING_WALKS, &mut is_refuted) {
            walks += 1;
        }
        points_to
    }

    /// What is known of the address `operand`.
    #[inline]
    pub fn pointer(&self, operand: Operand) -> Option<Pointer> {
        *self.pointers.get(operand.var()?)?
    }

    /// The object that `operand` points into.
    #[inline]
    pub fn root(&self, operand: Operand) -> Option<Root> {
        self.pointer(operand).map(|pointer| pointer.root)
    }

    /// The local object that `operand` points into and how far, if it is used only by its fields.
    pub fn field(&self, operand: Operand) -> Option<(Var, i64)> {
        match self.pointer(operand)? {
            Pointer { root: root @ Root::Local(name), offset }
                if self.usage(root) == Usage::Fields =>
            {
                Some((name, offset?))
            }
            _ => None,
        }
    }

    /// What this function does with an object's address.
    pub fn usage(&self, root: Root) -> Usage {
        self.usages.get(&root).copied().unwrap_or(self.default_usage)
    }

    /// Walks the function once, and says whether its guesses were right.
    fn follow(
        &mut self,
        function: &Function,
        cfg: &Cfg,
        externs: &ExternAttributes,
        may_guess: bool,
        is_refuted: &mut Table<Var, bool>,
    ) -> bool {
        let ids = function.block_ids();
        let (mut is_entered, mut has_arguments) =
            (vec![false; cfg.block_count()], vec![false; cfg.block_count()]);
        let mut is_right = true;
        for &id in cfg.reverse_postorder() {
            let block = &function.blocks[id];
            if cfg.predecessors(id).iter().any(|&from| !is_entered[from]) {
                let unsure = block.params.iter().filter(|it| !may_guess || is_refuted[it.var]);
                unsure.for_each(|param| self.pointers[param.var] = None);
            }
            is_entered[id] = true;
            for inst in &block.insts {
                if let InstKind::Assign { dest, ty: Ty::I64, value } = inst.kind {
                    self.pointers[dest] = self.computed(value);
                } else if let Some((dest, _)) = externs.allocation(inst) {
                    self.has_locals = true;
                    self.pointers[dest] =
                        Some(Pointer { root: Root::Local(dest), offset: Some(0) });
                } else if externs.callee_has(inst, Attribute::FreshResult)
                    && let Some((dest, Ty::I64)) = inst.result()
                {
                    self.pointers[dest] =
                        Some(Pointer { root: Root::Fresh(dest), offset: Some(0) });
                }
            }
            for target in block.end.targets() {
                let next = ids[target.label];
                let is_first = !std::mem::replace(&mut has_arguments[next], true);
                for (&Param { var, .. }, &arg) in
                    function.blocks[next].params.iter().zip(&target.args)
                {
                    let (known, given) = (self.root(var.into()), self.root(arg));
                    if is_first {
                        self.pointers[var] = given.map(|root| Pointer { root, offset: None });
                    } else if known.is_some() && known != given {
                        self.pointers[var] = None;
                        is_refuted[var] = true;
                        is_right &= !is_entered[next];
                    }
                }
            }
        }
        is_right
    }

    fn computed(&self, value: Expr) -> Option<Pointer> {
        let moved = |Pointer { root, offset }, by: Option<i64>| {
            Some(Pointer { root, offset: offset.zip(by).and_then(|(at, by)| at.checked_add(by)) })
        };
        match value {
            Expr::Address { symbol } => {
                Some(Pointer { root: Root::Symbol(symbol), offset: Some(0) })
            }
            Expr::Object { name } => Some(Pointer { root: Root::Local(name), offset: Some(0) }),
            Expr::Copy { operand } => self.pointer(operand),
            Expr::Binary { op, left, right } => match (op, self.pointer(left), self.pointer(right))
            {
                (BinaryOp::Add, Some(pointer), None) => moved(pointer, right.constant()),
                (BinaryOp::Add, None, Some(pointer)) => moved(pointer, left.constant()),
                // A variable that is subtracted may be another address, and a difference has no
                // root.
                (BinaryOp::Sub, Some(pointer), None) if right.constant().is_some() => {
                    moved(pointer, right.constant().and_then(i64::checked_neg))
                }
                _ => None,
            },
            Expr::Select { then, otherwise, .. } if self.root(then) == self.root(otherwise) => {
                moved(self.pointer(then)?, None)
            }
            _ => None,
        }
    }

    #[inline]
    fn note(&mut self, operand: Operand, usage: Usage) {
        if let Some(root) = self.root(operand) {
            let known = self.usages.entry(root).or_insert(usage);
            *known = usage.max(*known);
        }
    }

    fn note_usages(&mut self, function: &Function) {
        self.default_usage = Usage::Fields;
        let ids = function.block_ids();
        for block in &function.blocks {
            block.insts.iter().for_each(|inst| self.note_inst(inst));
            if let Terminator::Return { value: Some(value) } = block.end {
                self.note(value, Usage::Escapes);
            }
            block.end.operands(|&operand| self.note(operand, Usage::Indexed));
            for target in block.end.targets() {
                for (param, &arg) in
                    function.blocks[ids[target.label]].params.iter().zip(&target.args)
                {
                    if self.pointers[param.var].is_none() {
                        self.note(arg, Usage::Escapes);
                    }
                }
            }
        }
    }

    fn note_inst(&mut self, inst: &Inst) {
        let usage = match inst.kind {
            InstKind::Load { alias: Alias::Volatile {}, .. }
            | InstKind::Store { alias: Alias::Volatile {}, .. } => Usage::Escapes,
            InstKind::Store { value, .. } => return self.note(value, Usage::Escapes),
            InstKind::Load { .. } | InstKind::CopyBytes { .. } | InstKind::ZeroBytes { .. } => {
                return;
            }
            InstKind::Check { .. } | InstKind::Assign { value: Expr::Compare { .. }, .. } => {
                Usage::Indexed
            }
            InstKind::Assign { dest, value, .. } => match (self.pointers[dest], value) {
                (Some(Pointer { offset: Some(_), .. }), _) => return,
                (Some(_), _) => Usage::Indexed,
                (None, Expr::Binary { op: BinaryOp::Sub, left, right })
                    if self.root(left) == self.root(right) =>
                {
                    Usage::Indexed
                }
                (None, _) => Usage::Escapes,
            },
            _ => Usage::Escapes,
        };
        inst.operands(|&operand| self.note(operand, usage));
    }
}

impl Function {
    /// In SSA form, its instructions without those that only access its own stack objects. Those
    /// objects end with the call, so no caller can tell what was done with them.
    pub fn insts_seen_by_callers(&self) -> impl Iterator<Item = &Inst> {
        // With no externs known, every local root is a stack object.
        let points_to =
            LazyCell::new(|| PointsTo::new(self, &self.cfg(), &ExternAttributes::default()));
        let is_on_stack = move |address| matches!(points_to.root(address), Some(Root::Local(_)));
        self.insts()
            .filter(move |inst| self.objects.is_empty() || !inst.only_accesses(&is_on_stack))
    }
}
