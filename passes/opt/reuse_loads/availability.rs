//! Finds the accesses that make a load's value available, by searching backwards from the load.
//!
//! If the address is a parameter of a block, the search goes on in each predecessor with the
//! argument that it passes. That is known as phi translation.

use rustc_hash::FxHashMap;

use crate::analysis::{BlockId, Cfg, Dominators};
use crate::framework::Table;
use crate::lang::tac::{
    Access, Alias, AliasAnalysis, Edge, Footprint, Function, Inst, Operand, Point, Var,
};

/// The most blocks that the search for one load visits.
const MAX_BLOCKS: usize = 100;

/// Some bytes of memory, at a constant distance from the address `base`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    pub base: Operand,
    pub offset: i64,
    bytes: usize,
}

/// Where a load can get its value from.
#[derive(Default)]
pub struct Sources {
    /// The last load or store of its place on each path.
    pub accesses: Vec<Point>,
    /// The edge that has none, and so needs a new load.
    pub missing: Option<(Edge, Place)>,
}

/// What the searches in one function share.
pub struct Availability<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    aliases: &'a AliasAnalysis<'a>,
    /// The positions of the accesses of each place in each block.
    accesses: FxHashMap<(Place, BlockId), Vec<usize>>,
    defining_blocks: Table<Var, BlockId>,
}

/// The state of the search for one load.
struct Search {
    load: Access,
    /// The blocks from the load up to the join, and the place that the load reads.
    start: (Vec<BlockId>, Place),
    /// The blocks that have been searched from their ends, each for one place.
    visited: Vec<(BlockId, Place)>,
    found: Vec<Point>,
}

/// What a part of a block says about a place.
enum Finding {
    Available(Point),
    Clobbered,
    Nothing,
}

impl<'a> Availability<'a> {
    pub fn new(
        function: &'a Function,
        cfg: &'a Cfg,
        dominators: &'a Dominators,
        aliases: &'a AliasAnalysis<'a>,
    ) -> Self {
        let mut accesses: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for (id, block) in cfg.blocks().zip(&function.blocks) {
            for (position, inst) in block.insts.iter().enumerate() {
                if let Some(access) = inst.access().filter(|it| it.alias != Alias::Volatile {}) {
                    accesses.entry((place_of(access, aliases), id)).or_default().push(position);
                }
            }
        }
        let defining_blocks = function.defining_blocks();
        Availability { function, cfg, dominators, aliases, accesses, defining_blocks }
    }

    /// The sources of the load at this point, if it is redundant on all edges but at most one.
    pub fn sources(&self, (mut block, mut end): Point) -> Option<Sources> {
        let load = self.function.blocks[block].insts[end].access()?;
        let (place, read) = (place_of(load, self.aliases), self.aliases.footprint(load));

        // The load is *anticipated* at a point if every path from there runs it.
        let (mut blocks, mut is_anticipated) = (Vec::new(), true);
        loop {
            blocks.push(block);
            match self.look_back(place, Some(read), (block, end)) {
                Finding::Available(access) => {
                    return Some(Sources { accesses: vec![access], missing: None });
                }
                Finding::Nothing if blocks.len() <= MAX_BLOCKS => {}
                _ => return None,
            }
            is_anticipated &= !self.function.blocks[block].insts[..end].iter().any(Inst::may_stop);
            let &[from] = self.cfg.predecessors(block) else { break };
            if self.defines(block, place) {
                return None;
            }
            is_anticipated &= self.cfg.successors(from).len() == 1;
            (block, end) = (from, self.function.blocks[from].insts.len());
        }

        let mut search =
            Search { load, start: (blocks, place), visited: Vec::new(), found: Vec::new() };
        let mut missing = None;
        for from in self.cfg.distinct_predecessors(block) {
            let place = self.translated(place, from, block)?;
            let before = (search.visited.len(), search.found.len());
            if self.is_available_after(from, place, &mut search) {
                continue;
            }
            search.visited.truncate(before.0);
            search.found.truncate(before.1);
            // On a back edge the load would run as often as it does now.
            if !is_anticipated || missing.is_some() || self.dominators.dominates(block, from) {
                return None;
            }
            missing = Some(((from, block), place));
        }
        (!search.found.is_empty()).then_some(Sources { accesses: search.found, missing })
    }

    /// Whether `place` is available on every path to the end of `block`. A loop is assumed to keep
    /// it available, until some block of the loop shows otherwise.
    fn is_available_after(&self, block: BlockId, place: Place, search: &mut Search) -> bool {
        // One variable will hold the value, so it cannot stand for two places in one block.
        if let Some(&(_, earlier)) = search.visited.iter().find(|it| it.0 == block) {
            return earlier == place;
        }
        if search.visited.len() == MAX_BLOCKS
            || (place != search.start.1 && search.start.0.contains(&block))
        {
            return false;
        }
        search.visited.push((block, place));
        let Place { base, offset, .. } = place;
        let can_change = search.load.alias != Alias::Fixed {};
        let read = can_change.then(|| self.aliases.footprint_at(base, offset, search.load));
        match self.look_back(place, read, (block, usize::MAX)) {
            Finding::Available(access) => search.found.push(access),
            Finding::Clobbered => return false,
            Finding::Nothing => {
                return block != BlockId::ENTRY
                    && self.cfg.distinct_predecessors(block).all(|from| {
                        self.translated(place, from, block)
                            .is_some_and(|place| self.is_available_after(from, place, search))
                    });
            }
        }
        true
    }

    /// Searches from a point back to the start of its block. With no `read`, nothing clobbers.
    fn look_back(&self, place: Place, read: Option<Footprint>, (block, end): Point) -> Finding {
        let positions = self.accesses.get(&(place, block)).map_or(&[][..], Vec::as_slice);
        let last = positions[..positions.partition_point(|&it| it < end)].last();
        let start = last.map_or(0, |position| position + 1);
        match (read.is_none_or(|it| self.aliases.is_unclobbered_in(&it, block, start..end)), last) {
            (false, _) => Finding::Clobbered,
            (true, Some(&position)) => Finding::Available((block, position)),
            (true, None) => Finding::Nothing,
        }
    }

    fn defines(&self, block: BlockId, place: Place) -> bool {
        place.base.var().is_some_and(|base| self.defining_blocks[base] == block)
    }

    /// The name that `place` has in the predecessor `from` of `block`, if it has one.
    fn translated(&self, place: Place, from: BlockId, block: BlockId) -> Option<Place> {
        if !self.defines(block, place) {
            return Some(place);
        }
        // Passing a value from one iteration to the next would keep a loop from being vectorised.
        if self.dominators.dominates(block, from) {
            return None;
        }
        let (block, end) = (&self.function.blocks[block], &self.function.blocks[from].end);
        let position = block.params.iter().position(|param| place.base == param.var.into())?;
        let mut jumps = end.targets().filter(|target| target.label == block.label);
        let argument = jumps.next()?.args[position];
        let (base, offset) = self.aliases.base_and_offset(argument);
        let place = Place { base, offset: offset.checked_add(place.offset)?, ..place };
        jumps.all(|jump| jump.args[position] == argument).then_some(place)
    }
}

fn place_of(access: Access, aliases: &AliasAnalysis) -> Place {
    let (base, offset) = aliases.base_and_offset(access.address);
    Place { base, offset, bytes: access.cell.bytes() }
}
