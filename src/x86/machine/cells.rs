//! Divides the written part of the stack into cells, for a drawing of it.
//!
//! A cell is what one store wrote. Only its place and its purpose are kept here. Its value is read
//! from the machine each time that it is drawn, and so cannot go out of date.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Pc;
use crate::{Reg, Size};

/// What a cell is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    /// Where a call returns to. For the entry, that is the end of the run.
    ReturnAddress(Option<Pc>),
    /// The caller's value of a callee-saved register.
    Saved(Reg),
    /// An argument, counted from 1, with the register that it came in, if any.
    Argument(usize, Option<Reg>),
    /// A copy of a register.
    Copy(Reg),
    /// What was popped, or left by a call that has returned.
    LeftOver,
    Other,
}

/// Cells that do not overlap, by their addresses.
#[derive(Default)]
pub(super) struct Cells(BTreeMap<u64, (Size, Content)>);

/// The address and size of each cell that a range of bytes makes. One that no single operand could
/// fill is cut at aligned addresses: 3 to 16 makes cells of 1, 4 and 8 bytes.
pub(super) fn pieces(Range { mut start, end }: Range<u64>) -> impl Iterator<Item = (u64, Size)> {
    let whole = Size::new((end - start) as i64);
    std::iter::from_fn(move || {
        let fits = |size: &Size| {
            let bytes = u64::from(size.bytes());
            bytes <= end - start && (whole.is_some() || start.is_multiple_of(bytes))
        };
        let size = [Size::Qword, Size::Dword, Size::Word, Size::Byte].into_iter().find(fits)?;
        let address = start;
        start += u64::from(size.bytes());
        Some((address, size))
    })
}

impl Cells {
    /// Notes a write. If it makes several cells, `content` is that of the first.
    pub fn write(&mut self, bytes: Range<u64>, mut content: Content) {
        self.forget(bytes.clone());
        for (address, size) in pieces(bytes) {
            self.0.insert(address, (size, std::mem::replace(&mut content, Content::Other)));
        }
    }

    /// Marks some bytes as unwritten. The parts of a cell that lie outside them stay, as smaller
    /// cells.
    pub fn forget(&mut self, bytes: Range<u64>) {
        let touched = self.from(bytes.start).take_while(|&(address, ..)| address < bytes.end);
        for (address, size, _) in touched.collect::<Vec<_>>() {
            self.0.remove(&address);
            let rests = [address..bytes.start, bytes.end..address + u64::from(size.bytes())];
            let rests = rests.into_iter().filter(|rest| !rest.is_empty()).flat_map(pieces);
            self.0.extend(rests.map(|(address, size)| (address, (size, Content::Other))));
        }
    }

    /// Marks all bytes below `end` as unwritten. At most steps there are none.
    pub fn forget_below(&mut self, end: u64) {
        if self.0.first_key_value().is_some_and(|(&lowest, _)| lowest < end) {
            self.forget(0..end);
        }
    }

    /// The purposes of the cells that start among some bytes.
    pub fn contents(&mut self, bytes: Range<u64>) -> impl Iterator<Item = &mut Content> {
        self.0.range_mut(bytes).map(|(_, (_, content))| content)
    }

    /// The cells that hold `start` or a byte above it, the lowest first.
    pub fn from(&self, start: u64) -> impl Iterator<Item = (u64, Size, Content)> {
        let near = self.0.range(start.saturating_sub(7)..);
        near.map(|(&address, &(size, content))| (address, size, content))
            .filter(move |&(address, size, _)| address + u64::from(size.bytes()) > start)
    }
}
