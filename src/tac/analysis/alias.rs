//! Alias analysis: whether two accesses may touch the same memory, and so whether anything between
//! two places may clobber what a load reads.
//!
//! Two accesses do not alias if their classes differ (type-based alias analysis), if they lie in
//! different objects or at different offsets from one address, or if just one of them is in an
//! object that does not escape. Two stack objects with disjoint lifetimes do alias, since they may
//! be given the same bytes.
//!
//! The writes between two places are found by memory SSA. See Muchnick,
//! "Advanced Compiler Design and Implementation", chapter 10.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::memory_ssa::{MemorySsa, Version};
use crate::{
    Access, Alias, Attribute, Block, Definitions, Effect, ExternAttributes, Function, Inst,
    InstKind, Lifetime, Operand, Pointer, PointsTo, Root, Usage, Var,
};
use sic_core::analysis::{BlockId, Cfg, Dominators};

/// An instruction, by its block and its position there.
pub type Point = (BlockId, usize);

/// The memory that an instruction may touch.
#[derive(Clone, Copy, Default)]
pub struct Footprint {
    alias: Alias,
    pointer: Option<Pointer>,
    lifetime: Option<Lifetime>,
    /// Whether its object does not escape, so that only addresses with the same root can reach it.
    is_private: bool,
    is_on_stack: bool,
    /// The address, as a value and an offset from it.
    address: Option<(Operand, i64)>,
    bytes: u32,
}

impl Footprint {
    /// Whether the two may alias, that is, share a byte. Each variable is taken to have the same
    /// value for both.
    pub fn overlaps(&self, other: &Footprint) -> bool {
        let meet = |ours: i64, theirs: i64| {
            let distance = theirs.wrapping_sub(ours);
            -i64::from(other.bytes) < distance && distance < self.bytes.into()
        };
        if self.lifetime.zip(other.lifetime).is_some_and(|(ours, theirs)| ours.is_disjoint(theirs))
        {
            return true;
        }
        // Offsets from one address are better evidence than subclasses, which a cast may defeat.
        let is_by_offset =
            || self.base() == other.base() && self.alias.class_name() == other.alias.class_name();
        if self.alias.excludes(other.alias) && !is_by_offset() {
            return false;
        }
        match (self.pointer, other.pointer) {
            (Some(ours), Some(theirs)) if ours.root != theirs.root => return false,
            (
                Some(Pointer { offset: Some(ours), .. }),
                Some(Pointer { offset: Some(theirs), .. }),
            ) => return meet(ours, theirs),
            _ if self.is_private != other.is_private => return false,
            _ => {}
        }
        match (self.address, other.address) {
            (Some((base, ours)), Some((same, theirs))) if base == same => meet(ours, theirs),
            _ => true,
        }
    }

    /// Whether it surely has every byte of `other`.
    pub fn covers(&self, other: &Footprint) -> bool {
        let Some(((base, ours), (same, theirs))) = self.address.zip(other.address) else {
            return false;
        };
        let spare = i64::from(self.bytes) - i64::from(other.bytes);
        base == same && (0..=spare).contains(&theirs.wrapping_sub(ours))
    }

    /// The variable from which it lies at a constant distance.
    pub fn base(&self) -> Option<Var> {
        self.address?.0.var()
    }

    /// Whether it is in an object that does not escape.
    pub fn is_private(&self) -> bool {
        self.is_private
    }

    /// Whether it is in one of the function's stack objects.
    pub fn is_on_stack(&self) -> bool {
        self.is_on_stack
    }
}

/// Answers alias queries about a function in SSA form, from what each instruction writes.
pub struct AliasAnalysis<'a> {
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    externs: &'a ExternAttributes,
    points_to: PointsTo,
    definitions: Definitions,
    /// The stack objects.
    lifetimes: FxHashMap<Root, Option<Lifetime>>,
    memory: MemorySsa<'a>,
}

impl<'a> AliasAnalysis<'a> {
    /// Analyses a function. The answers are about the function as it is now.
    pub fn new(
        function: &Function,
        cfg: &'a Cfg,
        dominators: &'a Dominators,
        externs: &'a ExternAttributes,
    ) -> Self {
        let (points_to, definitions) =
            (PointsTo::for_locals(function, cfg, externs), Definitions::new(function));
        let objects = function.objects.iter();
        let lifetimes = objects.map(|it| (Root::Local(it.name), it.lifetime)).collect();
        let memory = MemorySsa::empty(cfg);
        let mut this =
            AliasAnalysis { cfg, dominators, externs, points_to, definitions, lifetimes, memory };
        let writes = |block: &Block| -> Vec<_> {
            let written = block.insts.iter().map(|inst| this.written_by(inst));
            written.enumerate().filter_map(|(position, it)| Some((position, it?))).collect()
        };
        this.memory = MemorySsa::new(cfg, function.blocks.iter().map(writes).collect());
        this
    }

    /// What a load or a store touches.
    pub fn footprint(&self, Access { cell, address, alias }: Access) -> Footprint {
        self.byte_range(address, cell.bytes() as u32, alias)
    }

    /// What `access` would touch if it were made `offset` bytes after `base`.
    pub fn footprint_at(&self, base: Operand, offset: i64, access: Access) -> Footprint {
        let at_base = self.footprint(Access { address: base, ..access });
        let moved =
            |it: Pointer| Pointer { offset: it.offset.map(|at| at.wrapping_add(offset)), ..it };
        Footprint { pointer: at_base.pointer.map(moved), address: Some((base, offset)), ..at_base }
    }

    /// An address as a value and a constant offset from it.
    pub fn base_and_offset(&self, address: Operand) -> (Operand, i64) {
        self.definitions.base_and_offset(address)
    }

    fn byte_range(&self, address: Operand, bytes: u32, alias: Alias) -> Footprint {
        let pointer = self.points_to.pointer(address);
        let is_private = pointer.is_some_and(|Pointer { root, .. }| {
            matches!(root, Root::Local(_)) && self.points_to.usage(root) != Usage::Escapes
        });
        let address = Some(self.definitions.base_and_offset(address));
        let object = pointer.and_then(|it| self.lifetimes.get(&it.root).copied());
        let (lifetime, is_on_stack) = (object.flatten(), object.is_some());
        Footprint { alias, pointer, lifetime, is_private, is_on_stack, address, bytes }
    }

    /// What any instruction may read.
    pub fn may_read(&self, inst: &Inst) -> Option<Footprint> {
        match inst.kind {
            InstKind::CopyBytes { src, bytes, .. } => {
                Some(self.byte_range(src, bytes, Alias::Any {}))
            }
            InstKind::Load { .. }
            | InstKind::Call { .. }
            | InstKind::VaStart { .. }
            | InstKind::VaArg { .. }
            | InstKind::VaArgBytes { .. } => Some(self.read_by(inst)),
            InstKind::Assign { .. }
            | InstKind::Store { .. }
            | InstKind::ZeroBytes { .. }
            | InstKind::Check { .. }
            | InstKind::CheckDivision { .. } => None,
        }
    }

    /// What a load or a marked call may read.
    pub fn read_by(&self, inst: &Inst) -> Footprint {
        match inst.access() {
            Some(access) => self.footprint(access),
            None if inst.effect() == Effect::Pure => {
                Footprint { alias: Alias::Fixed {}, ..Footprint::default() }
            }
            None => Footprint::default(),
        }
    }

    /// What `inst` may write.
    pub fn written_by(&self, inst: &Inst) -> Option<Footprint> {
        match inst.kind {
            InstKind::Store { .. } => inst.access().map(|access| self.footprint(access)),
            InstKind::CopyBytes { dest, bytes, .. } | InstKind::ZeroBytes { dest, bytes } => {
                Some(self.byte_range(dest, bytes, Alias::Any {}))
            }
            InstKind::Call { .. } if inst.is_marked_call() => None,
            // It writes as if with a class of its own, which no load has.
            InstKind::Call { .. } if self.externs.callee_has(inst, Attribute::PreservesClasses) => {
                let alias = Alias::Class { name: sic_core::symbol!("an extern") };
                Some(Footprint { alias, ..Footprint::default() })
            }
            InstKind::Call { .. }
            | InstKind::VaStart { .. }
            | InstKind::VaArg { .. }
            | InstKind::VaArgBytes { .. } => Some(Footprint::default()),
            InstKind::Assign { .. }
            | InstKind::Load { .. }
            | InstKind::Check { .. }
            | InstKind::CheckDivision { .. } => None,
        }
    }

    /// Whether nothing clobbers `read` after `from` and before `to`, which `from` dominates.
    pub fn is_unclobbered(&self, read: Footprint, from: Point, to: Point) -> bool {
        by_alias(read.alias).unwrap_or_else(|| {
            let earlier = self.memory.before((from.0, from.1 + 1));
            self.memory.is_unclobbered(&read, earlier, self.memory.before(to))
        })
    }

    /// Whether nothing clobbers `read` in the loop at `header`.
    pub fn is_unclobbered_in_loop(&self, read: Footprint, header: BlockId) -> bool {
        let predecessors = self.cfg.distinct_predecessors(header);
        let mut latches = predecessors.filter(|&from| self.dominators.dominates(header, from));
        let is_unclobbered = |latch| {
            self.memory.is_unclobbered(&read, Version::Phi(header), self.memory.on_exit(latch))
        };
        by_alias(read.alias).unwrap_or_else(|| latches.all(is_unclobbered))
    }

    /// Whether nothing at these positions of `block` may write what `read` touches.
    pub fn is_unclobbered_in(&self, read: &Footprint, block: BlockId, at: Range<usize>) -> bool {
        self.memory.is_unclobbered_in(read, block, at)
    }
}

/// Whether memory stays the same, if a load's alias settles that.
fn by_alias(alias: Alias) -> Option<bool> {
    match alias {
        Alias::Fixed {} => Some(true),
        Alias::Volatile {} => Some(false),
        Alias::Any {} | Alias::Class { .. } => None,
    }
}
