//! Numbers the instructions, and finds the live interval of each variable.
//!
//! An instruction reads at one point and writes at the next, so its result can take the register of
//! an operand that it reads for the last time.

use crate::analysis::{BlockId, Cfg};
use crate::lang::x86::allocation::Candidates;
use crate::lang::x86::{Class, Effect, Function, InstKind, Place, Reg};

type Point = u32;

pub struct Interval {
    /// Its first point and its last.
    pub start: Point,
    pub end: Point,
    pub class: Class,
    /// The other end of each move to or from it.
    pub partners: Vec<Place>,
}

pub struct Intervals {
    /// One for each candidate.
    pub all: Vec<Interval>,
    /// The fixed intervals of each real register: where the code already uses it, in order.
    fixed: [Vec<(Point, Point)>; Reg::COUNT],
}

impl Intervals {
    pub fn new(function: &Function, cfg: &Cfg, candidates: &Candidates) -> Intervals {
        let classes = function.classes();
        let all = candidates.all.iter().map(|candidate| Interval {
            start: Point::MAX,
            end: 0,
            class: classes[candidate.var],
            partners: Vec::new(),
        });
        let mut intervals = Intervals { all: all.collect(), fixed: Default::default() };
        let is_tracked = |index| index < Reg::COUNT || candidates.node_at(index).is_some();
        let liveness = function.liveness(cfg, is_tracked);

        let mut now = 0;
        for id in linear_order(function, cfg) {
            for &index in liveness.live_in(id) {
                intervals.note(candidates, index as usize, now, true);
            }
            for inst in &function.blocks[id].insts {
                now += 2;
                intervals.instruction(function, candidates, &inst.kind, now - 1);
            }
            for &index in liveness.live_out(id) {
                intervals.note(candidates, index as usize, now, false);
            }
            now += 1;
        }
        intervals
    }

    /// Whether the code uses `reg` itself at some point of an interval.
    pub fn is_reserved_during(&self, reg: Reg, interval: &Interval) -> bool {
        let ranges = &self.fixed[reg as usize];
        let first = ranges.partition_point(|&(_, end)| end < interval.start);
        ranges.get(first).is_some_and(|&(start, _)| start <= interval.end)
    }

    fn instruction(
        &mut self,
        function: &Function,
        candidates: &Candidates,
        kind: &InstKind,
        now: Point,
    ) {
        kind.effects(function.convention(), |effect| match effect {
            Effect::Read(place, _) | Effect::Write(place, _) => {
                let writes = matches!(effect, Effect::Write(..));
                if let Some(index) = place.index() {
                    self.note(candidates, index, now + Point::from(writes), writes);
                }
            }
            Effect::Clobber(regs) => {
                regs.iter().for_each(|reg| self.note(candidates, reg as usize, now + 1, true));
            }
            Effect::ReadFlags | Effect::WriteFlags | Effect::ClobberFlags => {}
        });
        if let InstKind::Mov { dest, src, .. } = kind
            && let Some((dest, src)) = dest.place().zip(src.place())
        {
            for (own, other) in [(dest, src), (src, dest)] {
                if let Some(node) = candidates.node(own) {
                    self.all[node].partners.push(other);
                }
            }
        }
    }

    /// Notes that the register with this index holds a value now, and whether that is a new one.
    fn note(&mut self, candidates: &Candidates, index: usize, now: Point, is_new: bool) {
        if let Some(ranges) = self.fixed.get_mut(index) {
            match ranges.last_mut() {
                Some((_, end)) if !is_new => *end = now,
                _ => ranges.push((now, now)),
            }
        } else if let Some(node) = candidates.node_at(index) {
            let interval = &mut self.all[node];
            (interval.start, interval.end) = (interval.start.min(now), now);
        }
    }
}

/// The order of the blocks. Those that end the program go last, so that their calls lie inside as
/// few intervals as possible.
fn linear_order(function: &Function, cfg: &Cfg) -> Vec<BlockId> {
    let mut order = cfg.reverse_postorder().to_vec();
    order.sort_by_key(|&id| function.blocks[id].last() == Some(&InstKind::Trap {}));
    order.extend(cfg.blocks().filter(|&id| !cfg.is_reachable(id)));
    order
}
