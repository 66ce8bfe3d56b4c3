//! Store sinking: moves a store to an invariant address out of its loop, to the exits.
//!
//!     loop:                          loop:
//!         t = t + x                      t = t + x
//!         store [p], t       =>          if c goto loop
//!         if c goto loop             store [p], t
//!
//! Only the last iteration's store matters if nothing in the loop reads the address. That is often
//! so once `reuse-loads` has run, and together the two keep a variable in a register for the whole
//! loop.
//!
//! The store must dominate every exit. Otherwise the program might write where it did not before,
//! which another thread could notice. See Cooper and Lu, "Register Promotion in C Programs", 1997.

use std::collections::BTreeMap;

use crate::analysis::BlockId;
use crate::framework::Context;
use crate::lang::tac::{
    Access, Alias, AliasAnalysis, Edge, ExternAttributes, Function, Inst, InstKind, LoopForest,
    Point, Ssa,
};

/// The most exits that a store is copied to.
const MAX_EXITS: usize = 4;

#[sic::pass(by_functions, known_as("store sinking", "store motion", "register promotion"))]
pub fn sink_stores(
    Ssa(mut function): Ssa,
    cx: &Context,
    /// The most instructions and blocks in a loop that is looked at.
    #[default(300)]
    size: usize,
) -> Ssa {
    if !function.insts().any(|inst| plain_store(inst).is_some()) {
        return Ssa(function);
    }
    let Some(forest) = LoopForest::with_preheaders(&mut function) else { return Ssa(function) };
    let aliases =
        AliasAnalysis::new(&function, &forest.cfg, &forest.dominators, ExternAttributes::of(cx));
    let (mut sunk, mut on_edges) = (Vec::new(), BTreeMap::<Edge, Vec<Inst>>::new());
    for body in forest.small_bodies(&function, size) {
        let exits = exits(&body, &forest);
        for (block, position) in stores_to_sink(&function, &body, &exits, &forest, &aliases) {
            let store = &function.blocks[block].insts[position];
            exits.iter().for_each(|&exit| on_edges.entry(exit).or_default().push(store.clone()));
            sunk.push((block, position));
        }
    }
    cx.count("stores sunk", sunk.len());
    function.remove_insts(&sunk);
    function.insert_on_edges(on_edges);
    Ssa(function)
}

fn plain_store(inst: &Inst) -> Option<Access> {
    let is_store =
        matches!(inst.kind, InstKind::Store { alias: Alias::Any {} | Alias::Class { .. }, .. });
    inst.access().filter(|_| is_store)
}

/// The edges that leave the loop with these blocks.
fn exits(body: &[BlockId], forest: &LoopForest) -> Vec<Edge> {
    let edges = |&from: &BlockId| forest.cfg.successors(from).iter().map(move |&to| (from, to));
    let mut exits: Vec<Edge> =
        body.iter().flat_map(edges).filter(|it| !body.contains(&it.1)).collect();
    exits.sort();
    exits.dedup();
    exits
}

fn stores_to_sink(
    function: &Function,
    body: &[BlockId],
    exits: &[Edge],
    forest: &LoopForest,
    aliases: &AliasAnalysis,
) -> Vec<Point> {
    let mut stores = Vec::new();
    if !(1..=MAX_EXITS).contains(&exits.len()) {
        return stores;
    }
    let insts = body.iter().flat_map(|&block| &function.blocks[block].insts);
    for &block in body {
        if forest.loops.innermost(block) != forest.loops.innermost(body[0])
            || !exits.iter().all(|&(from, _)| forest.dominators.dominates(block, from))
        {
            continue;
        }
        for (position, inst) in function.blocks[block].insts.iter().enumerate() {
            let is_invariant = |store: &Access| forest.is_invariant(store.address, body[0]);
            let Some(store) = plain_store(inst).filter(is_invariant) else { continue };
            let written = aliases.footprint(store);
            let mut reads = insts.clone().filter_map(|inst| aliases.may_read(inst));
            // A later store of any class may reuse these bytes, and must then stay the later one.
            let bytes = aliases.footprint(Access { alias: Alias::Any {}, ..store });
            let is_last = |&(from, _): &Edge| {
                aliases.is_unclobbered(bytes, (block, position), (from, usize::MAX))
            };
            if exits.iter().all(is_last) && !reads.any(|read| read.overlaps(&written)) {
                stores.push((block, position));
            }
        }
    }
    stores
}
