//! Unwind tables as Windows has them, in `.pdata` and `.xdata`.
//!
//! They describe only prologues: the system knows an epilogue by its instructions. The format is
//! that of Microsoft's page "x64 exception handling".

use super::encoding::Placed;
use sic_x86::{Class, Reg, Standing};

const VERSION: u8 = 1;

// The `UWOP_` opcodes. The upper 4 bits hold a register, or say which form it is.
const PUSH: u8 = 0;
const ALLOCATE_LARGE: u8 = 1;
const ALLOCATE_SMALL: u8 = 2;
const SAVE_VECTOR: u8 = 8;
const SAVE_VECTOR_FAR: u8 = 9;

/// A stretch of a function that has at most one prologue, at its start. It ends at the next.
///
/// sic's own passes make one of each function. A frame that is built late takes more.
#[derive(Default)]
pub struct Region {
    /// Its offset in the function.
    pub start: u64,
    prologue_bytes: u8,
    /// The steps of the prologue, first to last, each as its bytes.
    steps: Vec<Vec<u8>>,
    /// The frame once they are done.
    built: Standing,
}

/// The regions of a function, in order.
pub fn regions(function: &Placed) -> Vec<Region> {
    let mut regions = vec![Region::default()];
    let mut has_left = false;
    for change in &function.fragment.frame_changes {
        let (offset, now) = (function.offset(change.block, change.done), &change.standing);
        let region = regions.last_mut().expect("there is one from the start");
        let is_stepwise = change.done > 0;
        if *now == region.built || (is_stepwise && now.depth < region.built.depth) {
            has_left = true;
        } else if let (true, false, Ok(end)) =
            (is_stepwise, has_left, u8::try_from(offset - region.start))
        {
            region.build(now, end);
        } else {
            // What already stands counts as built by a prologue of no length.
            let mut region = Region { start: offset, ..Region::default() };
            region.build(now, 0);
            regions.push(region);
            has_left = false;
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

    /// Adds the steps that lead to `frame`, which stands from the offset `end` on.
    fn build(&mut self, frame: &Standing, end: u8) {
        self.prologue_bytes = end;
        let fresh = frame.saved - self.built.saved;
        let homes = |class: Class| {
            let regs = (fresh & class.registers()).iter();
            regs.filter_map(|reg| Some((frame.home(reg)?, reg))).collect::<Vec<(u32, Reg)>>()
        };
        let mut pushes = homes(Class::General);
        pushes.sort_by_key(|&(home, _)| home);
        let mut depth = self.built.depth;
        for (home, reg) in pushes {
            self.allocate(home.saturating_sub(depth + 8));
            self.step(PUSH, reg.number(), &[]);
            depth = home;
        }
        self.allocate(frame.depth.saturating_sub(depth));
        for (home, reg) in homes(Class::Vector) {
            let above_rsp = frame.depth.saturating_sub(home);
            match u16::try_from(above_rsp / 16) {
                Ok(scaled) => self.step(SAVE_VECTOR, reg.number(), &scaled.to_le_bytes()),
                Err(_) => self.step(SAVE_VECTOR_FAR, reg.number(), &above_rsp.to_le_bytes()),
            }
        }
        self.built = *frame;
    }

    fn allocate(&mut self, bytes: u32) {
        match u16::try_from(bytes / 8) {
            Ok(0) => {}
            Ok(words @ ..=16) => self.step(ALLOCATE_SMALL, words as u8 - 1, &[]),
            Ok(words) => self.step(ALLOCATE_LARGE, 0, &words.to_le_bytes()),
            Err(_) => self.step(ALLOCATE_LARGE, 1, &bytes.to_le_bytes()),
        }
    }

    fn step(&mut self, opcode: u8, detail: u8, operand: &[u8]) {
        self.steps.push([&[self.prologue_bytes, opcode | (detail << 4)], operand].concat());
    }
}
