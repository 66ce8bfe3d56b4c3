//! Alias analysis: whether two accesses may touch the same memory, and so whether anything between
//! two places may clobber what a load reads.
//!
//! Two accesses do not alias if their classes differ (type-based alias analysis), if they lie in
//! different objects or at different offsets from one address, or if just one of them is in an
//! object that does not escape. Two stack objects with disjoint lifetimes do alias, since they may
//! be given the same bytes.
//!
//! A query looks at a bounded number of blocks and writes, and after that assumes a clobber. See
//! Muchnick, "Advanced Compiler Design and Implementation", chapter 10.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Access, Alias, Attribute, Definitions, Effect, ExternAttributes, Function, Inst, InstKind,
    Lifetime, Operand, Pointer, PointsTo, Root, Usage,
};
use sic_core::analysis::{BlockId, Cfg, Dominators};

/// The most blocks between a block and its dominator.
const MAX_BLOCKS: usize = 128;
/// The most blocks and writes that one query looks at.
const MAX_STEPS: usize = 512;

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
        let is_classed = |alias| matches!(alias, Alias::Class { .. } | Alias::Fixed {});
        if is_classed(self.alias) && is_classed(other.alias) && self.alias != other.alias {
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
}

/// Answers alias queries about a function in SSA form, from what each instruction writes.
pub struct AliasAnalysis<'a> {
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    externs: &'a ExternAttributes,
    points_to: PointsTo,
    definitions: Definitions,
    lifetimes: FxHashMap<Root, Lifetime>,
    /// For each block, its writes and their positions.
    writes: Vec<Vec<(usize, Footprint)>>,
    /// For each block, those that can run between its dominator and it, unless they are too many.
    between: Vec<OnceCell<Option<Vec<BlockId>>>>,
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
            (PointsTo::new(function, cfg, externs), Definitions::new(function));
        let between = vec![OnceCell::new(); cfg.block_count()];
        let objects = function.objects.iter();
        let lifetimes =
            objects.filter_map(|it| Some((Root::Local(it.name), it.lifetime?))).collect();
        let mut this = AliasAnalysis {
            cfg,
            dominators,
            externs,
            points_to,
            definitions,
            lifetimes,
            writes: Vec::new(),
            between,
        };
        for block in &function.blocks {
            let written = |(position, inst)| Some((position, this.written_by(inst)?));
            let writes = block.insts.iter().enumerate().filter_map(written).collect();
            this.writes.push(writes);
        }
        this
    }

    /// What a load or a store touches.
    pub fn footprint(&self, Access { cell, address, alias }: Access) -> Footprint {
        self.byte_range(address, cell.bytes() as u32, alias)
    }

    fn byte_range(&self, address: Operand, bytes: u32, alias: Alias) -> Footprint {
        let pointer = self.points_to.pointer(address);
        let is_private = pointer.is_some_and(|Pointer { root, .. }| {
            matches!(root, Root::Local(_)) && self.points_to.usage(root) != Usage::Escapes
        });
        let address = Some(self.definitions.base_and_offset(address));
        let lifetime = pointer.and_then(|it| self.lifetimes.get(&it.root).copied());
        Footprint { alias, pointer, lifetime, is_private, address, bytes }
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
        if let Some(answer) = by_alias(read.alias) {
            return answer;
        }
        let mut steps = 0;
        let (mut block, mut end) = to;
        while block != from.0 {
            if !self.is_unclobbered_in(&read, block, 0..end, &mut steps)
                || !self.is_unclobbered_before(&read, block, &mut steps)
            {
                return false;
            }
            (block, end) = (self.dominators.parent(block).expect("`from` is above"), usize::MAX);
        }
        self.is_unclobbered_in(&read, block, from.1 + 1..end, &mut steps)
    }

    /// Whether nothing clobbers `read` in the loop at `header`.
    pub fn is_unclobbered_in_loop(&self, read: Footprint, header: BlockId) -> bool {
        by_alias(read.alias).unwrap_or_else(|| self.is_unclobbered_before(&read, header, &mut 0))
    }

    fn is_unclobbered_in(
        &self,
        read: &Footprint,
        block: BlockId,
        positions: std::ops::Range<usize>,
        steps: &mut usize,
    ) -> bool {
        let writes = &self.writes[block];
        let [start, end] =
            [positions.start, positions.end].map(|at| writes.partition_point(|it| it.0 < at));
        *steps += 1 + end - start;
        *steps <= MAX_STEPS && writes[start..end].iter().all(|(_, write)| !write.overlaps(read))
    }

    fn is_unclobbered_before(&self, read: &Footprint, block: BlockId, steps: &mut usize) -> bool {
        let between = self.between[block].get_or_init(|| self.blocks_before(block));
        between.as_ref().is_some_and(|all| {
            all.iter().all(|&it| self.is_unclobbered_in(read, it, 0..usize::MAX, steps))
        })
    }

    /// The blocks that write on some path from the dominator of `block` to its start.
    fn blocks_before(&self, block: BlockId) -> Option<Vec<BlockId>> {
        let top = self.dominators.parent(block);
        let (mut seen, mut pending) = (FxHashSet::default(), vec![block]);
        while let Some(later) = pending.pop() {
            for &from in self.cfg.predecessors(later) {
                if Some(from) != top && seen.insert(from) {
                    pending.push(from);
                }
                if seen.len() > MAX_BLOCKS {
                    return None;
                }
            }
        }
        Some(seen.into_iter().filter(|&it| !self.writes[it].is_empty()).collect())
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
