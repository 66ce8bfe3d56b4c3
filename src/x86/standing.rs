//! How the frame stands at each instruction: what an unwinder needs to find the caller.
//!
//! It is read from the instructions themselves, so it holds wherever a pass has put the prologues
//! and epilogues. `x86-framed` moves `rsp` only by constants, so no frame pointer is needed.

use super::{Address, BinaryOp, Function, InstKind, Operand, Place, Reg, RegSet, Size};

/// The part of a frame that has been built. A depth is a number of bytes below the return address.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Standing {
    /// The depth of `rsp`.
    pub depth: u32,
    /// The registers whose values from the caller lie in the frame.
    pub saved: RegSet,
    /// Whether `rsp` is still on its way down, in a `ProbeLoop`. `depth` is then that of r11.
    pub is_probing: bool,
    homes: [u32; Reg::COUNT],
}

/// The frame stands like this once `done` instructions of the block at this position have run.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    pub block: usize,
    pub done: usize,
    pub standing: Standing,
}

impl Standing {
    /// The depth at which a register is saved, if it is.
    pub fn home(&self, reg: Reg) -> Option<u32> {
        self.saved.contains(reg).then_some(self.homes[reg as usize])
    }

    /// Follows one instruction, and says whether that changed anything.
    fn follow(&mut self, kind: &InstKind, callee_saved: RegSet) -> bool {
        let unsaved = callee_saved - self.saved;
        match *kind {
            InstKind::Push { ref src } => {
                self.grow(8);
                if let Operand::Reg(reg) = *src
                    && unsaved.contains(reg)
                {
                    self.save(reg, self.depth);
                }
            }
            InstKind::Pop { .. } => self.grow(-8),
            InstKind::ProbeLoop { bytes } => self.grow(bytes.into()),
            InstKind::Mov { size, dest: Operand::Mem(ref address), src: Operand::Reg(reg) }
                if size.bytes() == 16 && unsaved.contains(reg) =>
            {
                let Address { base: Some(Place::Reg(Reg::Rsp)), offset, .. } = **address else {
                    return false;
                };
                self.save(reg, self.depth.saturating_add_signed(-offset));
            }
            _ => match kind.lowers_rsp() {
                Some(bytes) => self.grow(bytes),
                None => return false,
            },
        }
        true
    }

    fn save(&mut self, reg: Reg, depth: u32) {
        self.saved |= reg;
        self.homes[reg as usize] = depth;
    }

    fn grow(&mut self, bytes: i64) {
        self.depth = self.depth.saturating_add_signed(bytes as i32);
        if bytes < 0 {
            // What `rsp` has risen past is back in its register.
            for reg in self.saved.iter() {
                if self.homes[reg as usize] > self.depth {
                    (self.saved, self.homes[reg as usize]) = (self.saved - reg, 0);
                }
            }
        }
    }
}

impl InstKind {
    /// How far it lowers `rsp`, if it subtracts an `Imm` from that or adds one.
    pub fn lowers_rsp(&self) -> Option<i64> {
        match *self {
            InstKind::Binary {
                op: op @ (BinaryOp::Add | BinaryOp::Sub),
                size: Size::Qword,
                dest: Operand::Reg(Reg::Rsp),
                src: Operand::Imm(bytes),
            } => Some(if op == BinaryOp::Sub { bytes } else { -bytes }),
            _ => None,
        }
    }
}

impl Function {
    /// Each place where the frame stands otherwise than just above, from the top of the code down.
    /// Nothing stands at the start.
    pub fn frame_changes(&self) -> Vec<Change> {
        let (ids, callee_saved) = (self.block_ids(), self.convention().callee_saved);
        // All paths to a block build the same frame, so the first that gets there tells.
        let mut at_starts = vec![None; self.blocks.len()];
        at_starts[0] = Some(Standing::default());
        let (mut pending, mut inner) = (vec![0], Vec::new());
        while let Some(block) = pending.pop() {
            let mut standing = at_starts[block].expect("a path has led here");
            let code = &self.blocks[block];
            for (done, inst) in (1..).zip(&code.insts) {
                if standing.follow(&inst.kind, callee_saved) {
                    if matches!(inst.kind, InstKind::ProbeLoop { .. }) {
                        let standing = Standing { is_probing: true, ..standing };
                        inner.push(Change { block, done: done - 1, standing });
                    }
                    inner.push(Change { block, done, standing });
                }
            }
            let below = code.falls_through().then_some(block + 1);
            for next in code.targets().map(|target| ids[target].0 as usize).chain(below) {
                if let Some(unknown @ None) = at_starts.get_mut(next) {
                    *unknown = Some(standing);
                    pending.push(next);
                }
            }
        }

        inner.sort_by_key(|change| change.block);
        let mut inner = inner.into_iter().peekable();
        let mut changes: Vec<Change> = Vec::with_capacity(inner.len());
        for (block, at_start) in at_starts.iter().enumerate() {
            // The block above may have taken down a frame that still stands here.
            let above = changes.last().map(|change| &change.standing);
            if let Some(standing) = at_start
                && above.map_or(standing.depth > 0, |above| above != standing)
            {
                changes.push(Change { block, done: 0, standing: *standing });
            }
            changes.extend(std::iter::from_fn(|| inner.next_if(|change| change.block == block)));
        }
        changes
    }
}
