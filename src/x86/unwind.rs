//! The unwind state at each instruction: what an unwinder needs to know to find the caller.
//!
//! After `push rbx` and `sub rsp, 16`, say, the return address is 24 bytes above `rsp`, and the
//! caller's rbx is 8 bytes below the return address. The unwind tables of both Linux and Windows
//! are made from these facts.
//!
//! They are read from the instructions themselves, so they hold wherever a pass has put the prologues
//! and epilogues. Most functions move `rsp` only by constants, so they need no frame pointer. In a
//! dynamic frame the distance from `rsp` is not known, and the unwinder starts from rbp instead.

use super::{
    Address, BinaryOp, Frame, Function, InstKind, Operand, Place, Reg, RegSet, SCRATCH, Size,
};

/// The part of a frame that has been built. A depth is a number of bytes below the return address.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct UnwindState {
    /// The depth of `rsp`.
    pub depth: u32,
    /// The registers whose values from the caller lie in the frame.
    pub saved: RegSet,
    /// Whether `rsp` is still on its way down, in a `ProbeLoop`. `depth` is then that of r11.
    pub is_probing: bool,
    /// Whether a dynamic frame has its frame pointer, which then lies at a depth of 8.
    pub is_anchored: bool,
    save_depths: [u32; Reg::COUNT],
}

/// `state` holds once the first `executed` instructions of the block at this position have run.
#[derive(Clone, Copy, Debug)]
pub struct UnwindChange {
    pub block: usize,
    pub executed: usize,
    pub state: UnwindState,
}

impl UnwindState {
    /// The depth at which a register is saved, if it is.
    pub fn save_depth(&self, reg: Reg) -> Option<u32> {
        self.saved.contains(reg).then_some(self.save_depths[reg as usize])
    }

    /// The register from which an unwinder finds the frame, and the depth at which that points.
    pub fn base(&self) -> (Reg, u32) {
        match (self.is_anchored, self.is_probing) {
            (true, _) => (Reg::Rbp, 8),
            (false, true) => (SCRATCH, self.depth),
            (false, false) => (Reg::Rsp, self.depth),
        }
    }

    /// The registers that the two states do not save in the same place.
    pub fn saved_differently(&self, other: &UnwindState) -> RegSet {
        let mut different = (self.saved - other.saved) | (other.saved - self.saved);
        if self.save_depths != other.save_depths {
            for reg in (self.saved & other.saved).iter() {
                if self.save_depths[reg as usize] != other.save_depths[reg as usize] {
                    different |= reg;
                }
            }
        }
        different
    }

    /// Applies the effect of one instruction, and says whether that changed anything.
    fn apply(&mut self, kind: &InstKind, frame: &Frame, callee_saved: RegSet) -> bool {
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
            InstKind::Pop { ref dest } => {
                self.grow(-8);
                self.is_anchored &= *dest != Reg::Rbp.into();
            }
            InstKind::Mov { dest: Operand::Reg(Reg::Rbp), src: Operand::Reg(Reg::Rsp), .. }
                if frame.is_dynamic =>
            {
                self.is_anchored = true;
            }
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
        self.save_depths[reg as usize] = depth;
    }

    fn grow(&mut self, bytes: i64) {
        self.depth = self.depth.saturating_add_signed(bytes as i32);
        if bytes < 0 {
            // Once `rsp` has risen past a saved value, that value is back in its register.
            for reg in self.saved.iter() {
                if self.save_depths[reg as usize] > self.depth {
                    self.saved = self.saved - reg;
                    self.save_depths[reg as usize] = 0;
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
    /// Each place where the unwind state differs from that of the instruction above, in the order of
    /// the code. A function starts in the default state, with no frame.
    pub fn unwind_changes(&self) -> Vec<UnwindChange> {
        let (ids, callee_saved) = (self.block_ids(), self.convention().callee_saved);
        // All paths to a block build the same frame, so each block is visited only once.
        let mut entry_states = vec![None; self.blocks.len()];
        entry_states[0] = Some(UnwindState::default());
        let (mut pending, mut within_blocks) = (vec![0], Vec::new());
        while let Some(block) = pending.pop() {
            let mut state = entry_states[block].expect("a path has led here");
            let code = &self.blocks[block];
            for (executed, inst) in (1..).zip(&code.insts) {
                if state.apply(&inst.kind, &self.frame, callee_saved) {
                    if matches!(inst.kind, InstKind::ProbeLoop { .. }) {
                        let state = UnwindState { is_probing: true, ..state };
                        within_blocks.push(UnwindChange { block, executed: executed - 1, state });
                    }
                    within_blocks.push(UnwindChange { block, executed, state });
                }
            }
            let below = code.falls_through().then_some(block + 1);
            for next in code.targets().map(|target| ids[target].0 as usize).chain(below) {
                if let Some(unknown @ None) = entry_states.get_mut(next) {
                    *unknown = Some(state);
                    pending.push(next);
                }
            }
        }

        within_blocks.sort_by_key(|change| change.block);
        let mut within_blocks = within_blocks.into_iter().peekable();
        let mut changes: Vec<UnwindChange> = Vec::with_capacity(within_blocks.len());
        for (block, entry_state) in entry_states.iter().enumerate() {
            // The block above may have taken down a frame that is still in use here.
            let above = changes.last().map(|change| &change.state);
            if let Some(state) = entry_state
                && above.map_or(state.depth > 0, |above| above != state)
            {
                changes.push(UnwindChange { block, executed: 0, state: *state });
            }
            changes.extend(std::iter::from_fn(|| {
                within_blocks.next_if(|change| change.block == block)
            }));
        }
        changes
    }
}
