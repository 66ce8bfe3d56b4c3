//! Unwind tables as Windows has them, in `.pdata` and `.xdata`.
//!
//! They describe only prologues: the system knows an epilogue by its instructions. The format is
//! that of Microsoft's page "x64 exception handling".

use super::encoding::Placed;
use sic_x86::{Class, Reg, UnwindState};

const VERSION: u8 = 1;

// The opcodes of the steps. The upper 4 bits hold a register, or say which form it is.
const UWOP_PUSH_NONVOL: u8 = 0;
const UWOP_ALLOC_LARGE: u8 = 1;
const UWOP_ALLOC_SMALL: u8 = 2;
const UWOP_SAVE_XMM128: u8 = 8;
const UWOP_SAVE_XMM128_FAR: u8 = 9;

/// A part of a function that has at most one prologue, at its start. It ends at the next.
///
/// sic's own passes make one of each function. A frame that is built late takes more.
#[derive(Default)]
pub struct Region {
    /// Its offset in the function.
    pub start: u64,
    prologue_bytes: u8,
    /// The steps of the prologue, first to last, each as its bytes.
    steps: Vec<Vec<u8>>,
    /// The unwind state after those steps.
    built: UnwindState,
}

/// The regions of a function, in order.
pub fn regions(function: &Placed) -> Vec<Region> {
    let mut regions = vec![Region::default()];
    let mut is_past_prologue = false;
    for change in &function.fragment.unwind_changes {
        let (offset, now) = (function.offset(change.block, change.executed), &change.state);
        let region = regions.last_mut().expect("there is one from the start");
        let is_stepwise = change.executed > 0;
        if *now == region.built || (is_stepwise && now.depth < region.built.depth) {
            is_past_prologue = true;
        } else if let (true, false, Ok(end)) =
            (is_stepwise, is_past_prologue, u8::try_from(offset - region.start))
        {
            region.build(now, end);
        } else {
            // The frame that exists already counts as built by a prologue of no length.
            let mut region = Region { start: offset, ..Region::default() };
            region.build(now, 0);
            regions.push(region);
            is_past_prologue = false;
        }
    }
    regions
}

impl Region {
    /// Its `UNWIND_INFO`. Code with no frame needs none.
    pub fn info(&self) -> Option<Vec<u8>> {
        let steps: Vec<u8> = self.steps.iter().rev().flatten().copied().collect();
        let no_frame_pointer = 0;
        let mut info =
            vec![VERSION, self.prologue_bytes, (steps.len() / 2) as u8, no_frame_pointer];
        info.extend(steps);
        info.resize(info.len().next_multiple_of(4), 0);
        (!self.steps.is_empty()).then_some(info)
    }

    /// Adds the steps that lead to `frame`, which is complete from the offset `end` on.
    fn build(&mut self, frame: &UnwindState, end: u8) {
        self.prologue_bytes = end;
        let fresh = frame.saved - self.built.saved;
        let saves = |class: Class| {
            let regs = (fresh & class.registers()).iter();
            regs.filter_map(|reg| Some((frame.save_depth(reg)?, reg))).collect::<Vec<(u32, Reg)>>()
        };
        let mut pushes = saves(Class::General);
        pushes.sort_by_key(|&(save_depth, _)| save_depth);
        let mut depth = self.built.depth;
        for (save_depth, reg) in pushes {
            self.allocate(save_depth.saturating_sub(depth + 8));
            self.step(UWOP_PUSH_NONVOL, reg.number(), &[]);
            depth = save_depth;
        }
        self.allocate(frame.depth.saturating_sub(depth));
        for (save_depth, reg) in saves(Class::Vector) {
            let above_rsp = frame.depth.saturating_sub(save_depth);
            match u16::try_from(above_rsp / 16) {
                Ok(scaled) => self.step(UWOP_SAVE_XMM128, reg.number(), &scaled.to_le_bytes()),
                Err(_) => self.step(UWOP_SAVE_XMM128_FAR, reg.number(), &above_rsp.to_le_bytes()),
            }
        }
        self.built = *frame;
    }

    fn allocate(&mut self, bytes: u32) {
        match u16::try_from(bytes / 8) {
            Ok(0) => {}
            Ok(words @ ..=16) => self.step(UWOP_ALLOC_SMALL, words as u8 - 1, &[]),
            Ok(words) => self.step(UWOP_ALLOC_LARGE, 0, &words.to_le_bytes()),
            Err(_) => self.step(UWOP_ALLOC_LARGE, 1, &bytes.to_le_bytes()),
        }
    }

    fn step(&mut self, opcode: u8, detail: u8, operand: &[u8]) {
        self.steps.push([&[self.prologue_bytes, opcode | (detail << 4)], operand].concat());
    }
}
