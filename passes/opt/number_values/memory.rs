//! Redundant load elimination and store-to-load forwarding, which also reuse marked calls.
//!
//! The last access of each address is remembered on the way down the dominator tree. A load takes
//! that access's value if alias analysis finds no clobber between the two.

use rustc_hash::FxHashMap;

use crate::analysis::{BlockId, Dominators, UndoLog};
use crate::lang::tac::{
    Access, Alias, AliasAnalysis, Arg, Callee, Expr, Function, Inst, InstKind, MemoryType, Operand,
    Origin, Origins, Param, Point,
};

/// An address, and a number of bytes there.
type Place = (Operand, usize);

/// A load or a store, and what it shows memory to hold.
#[derive(Clone, Copy)]
struct Known {
    at: Point,
    cell: MemoryType,
    value: Operand,
    is_loaded: bool,
}

/// What memory is known to hold at the current instruction.
pub struct Memory<'a> {
    aliases: AliasAnalysis<'a>,
    origins: Origins,
    /// The last access of each place, among the instructions that dominate this one.
    latest: FxHashMap<Place, Option<Known>>,
    log: UndoLog<(Place, Option<Known>)>,
    /// Where each marked call was last made, and its result.
    calls: FxHashMap<(Callee, Vec<Arg>), (Point, Param)>,
}

impl<'a> Memory<'a> {
    pub fn new(function: &Function, aliases: AliasAnalysis<'a>) -> Self {
        let initialises =
            |inst: &Inst| matches!(inst.kind, InstKind::Store { alias: Alias::Fixed {}, .. });
        let makes_objects = function.insts().any(initialises);
        Memory {
            aliases,
            origins: if makes_objects { Origins::new(function) } else { Origins::default() },
            latest: FxHashMap::default(),
            log: UndoLog::default(),
            calls: FxHashMap::default(),
        }
    }

    /// Moves on to `block`, and forgets the accesses that do not dominate it.
    pub fn enter(&mut self, block: BlockId, dominators: &Dominators) {
        self.log.enter(block, dominators, |(place, earlier)| {
            self.latest.insert(place, earlier);
        });
    }

    /// Learns from `inst`, or replaces it by a copy if its result is known.
    pub fn visit(&mut self, inst: &mut Inst, at: Point, dominators: &Dominators) {
        if inst.is_marked_call() {
            self.visit_call(inst, at, dominators);
        } else {
            self.visit_access(inst, at, dominators);
        }
    }

    /// Learns from a marked call, or replaces it if its result is known.
    fn visit_call(&mut self, inst: &mut Inst, at: Point, dominators: &Dominators) {
        let InstKind::Call { result: Some(result), callee, ref args, .. } = inst.kind else {
            return;
        };
        let (from, first) = self.calls.entry((callee, args.clone())).or_insert((at, result));
        if *from != at
            && first.ty == result.ty
            && dominators.dominates(from.0, at.0)
            && self.aliases.is_unclobbered(self.aliases.read_by(inst), *from, at)
        {
            let value = Expr::Copy { operand: first.var.into() };
            inst.kind = InstKind::Assign { dest: result.var, ty: result.ty, value };
        } else {
            (*from, *first) = (at, result);
        }
    }

    /// What a load of immutable memory gives, if its address is a parameter and all the objects
    /// that this may be hold the same. They must be made before the parameter's blocks, or it might
    /// be an object from an earlier iteration.
    fn held_by_all(&self, load: Access, dominators: &Dominators) -> Option<Known> {
        let param = load.address.var().filter(|_| load.alias == Alias::Fixed {})?;
        let Origin { values, blocks } = self.origins.of(param)?;
        let mut held = values.into_iter().map(|object| {
            let known = (*self.latest.get(&(object, load.cell.bytes()))?)?;
            let is_later = |&id: &BlockId| id != known.at.0 && dominators.dominates(known.at.0, id);
            (known.cell == load.cell && blocks.iter().all(is_later)).then_some(known)
        });
        let first = held.next()??;
        held.all(|other| other.is_some_and(|it| it.value == first.value)).then_some(first)
    }

    /// Learns from a load or a store, and replaces a load whose result is known.
    fn visit_access(&mut self, inst: &mut Inst, at: Point, dominators: &Dominators) {
        let Some(access) = inst.access().filter(|it| it.alias != Alias::Volatile {}) else {
            return;
        };
        let (cell, place) = (access.cell, (access.address, access.cell.bytes()));
        let earlier = self.latest.get(&place).copied().flatten();
        let known = match inst.kind {
            InstKind::Load { dest, .. } => {
                let still_held = earlier.filter(|it| {
                    self.aliases.is_unclobbered(self.aliases.footprint(access), it.at, at)
                });
                match still_held.or_else(|| self.held_by_all(access, dominators)) {
                    Some(known) => {
                        let value = match known.is_loaded && known.cell == cell {
                            true => Expr::Copy { operand: known.value },
                            false => cell.kept_from(known.cell, known.value),
                        };
                        inst.kind = InstKind::Assign { dest, ty: cell.ty(), value };
                        return;
                    }
                    None => Known { at, cell, value: dest.into(), is_loaded: true },
                }
            }
            InstKind::Store { value, .. } => Known { at, cell, value, is_loaded: false },
            _ => return,
        };
        self.log.push(at.0, (place, earlier));
        self.latest.insert(place, Some(known));
    }
}
