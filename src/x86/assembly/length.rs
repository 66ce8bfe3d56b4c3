//! Bounds on the length of what nasm would make, which tell whether a `short` jump reaches.
//!
//! The upper bound is what [`Length`] adds up. The lower bound allows for the shorter special
//! encodings, which nasm may or may not choose.

use std::ops::{Range, RangeInclusive};

use super::forms::{Address, Argument, Form};
use super::{Problem, Reading};
use crate::length::{CALL_BYTES, Length, Opcode, jump_bytes};
use crate::machine::{Action, IntegerOp, Op};
use crate::{BinaryOp, Reach, Reg, Size, predicate};

/// The least and the most that an offset in the code can be.
type Offset = [i64; 2];

/// Where an instruction ends, and where its first and last label lie. Padding may lie between those.
struct Extent {
    labels: [Offset; 2],
    end: Offset,
}

#[derive(Default)]
pub(super) struct Lengths {
    instructions: Vec<Extent>,
    /// Where the code so far ends.
    end: Offset,
    /// Where the first and the last label of the next instruction lie.
    labels: Option<[Offset; 2]>,
    /// The position of each short jump and of its target, and its place in the text.
    short_jumps: Vec<(usize, usize, Range<usize>)>,
}

impl Lengths {
    /// Notes the next instruction.
    pub fn add(&mut self, length: RangeInclusive<u32>) {
        let labels = self.labels.take().unwrap_or([self.end; 2]);
        self.end[0] += i64::from(*length.start());
        self.end[1] += i64::from(*length.end());
        self.instructions.push(Extent { labels, end: self.end });
    }

    /// Notes padding of up to `most` bytes.
    pub fn pad(&mut self, most: u32) {
        self.end[1] += i64::from(most);
    }

    /// Notes a label.
    pub fn label(&mut self) {
        self.labels.get_or_insert([self.end; 2])[1] = self.end;
    }

    /// Notes that the next instruction is a short jump to the one at `target`.
    pub fn expect_short(&mut self, target: usize, place: Range<usize>) {
        self.short_jumps.push((self.instructions.len(), target, place));
    }

    pub fn check_short_jumps(&self) -> Reading {
        let mut doubt = Ok(());
        for (jump, target, place) in &self.short_jumps {
            let from = self.instructions[*jump].end;
            let [first, last] = self.instructions[*target].labels;
            let to = if target > jump { last } else { first };
            let [least, most] = [0, 1].map(|bound| to[bound] - from[bound]);
            if !Size::Byte.holds(least) {
                let message = format!(
                    "a `short` jump reaches 127 bytes, but this goes at least {}",
                    least.abs()
                );
                return Err(Problem::wrong(message).help("write `near`").at(place.clone()));
            }
            if !Size::Byte.holds(most) {
                doubt = Err(Problem::doubtful("this `short` jump may not reach").at(place.clone()));
            }
        }
        doubt
    }
}

/// The least and the most bytes that an instruction can take.
pub(super) fn length(op: &Op, arguments: &[Argument], reach: Option<Reach>) -> RangeInclusive<u32> {
    use Action::*;
    let is_direct = matches!(arguments, [Argument { form: Form::Constant(_), .. }]);
    let is_vector = arguments.iter().any(Argument::is_vector);
    let opcode = match op.action {
        _ if is_vector || matches!(op.action, Packed(_) | Convert { .. }) => Opcode::Sse,
        Jump | JumpIf(_) if is_direct => {
            let bytes = |default| jump_bytes(reach.unwrap_or(default), op.action != Jump);
            return bytes(Reach::Short)..=bytes(Reach::Near);
        }
        Call(_) if is_direct => return CALL_BYTES..=CALL_BYTES,
        Probe => return CALL_BYTES..=CALL_BYTES,
        Ret(_) | Leave | Nop => return 1..=1,
        _ if arguments.is_empty() => return 1..=2,
        // These may become `cbw`, `cwde` or `cdqe`, which nasm 3 chooses by itself.
        Extend { signed: true, from }
            if op.size.bytes() == 2 * from.bytes()
                && arguments.iter().all(|it| matches!(it.form, Form::Register(Reg::Rax))) =>
        {
            return 1..=4;
        }
        Extend { from: Size::Dword, .. } => Opcode::OneByte,
        Binary(BinaryOp::Imul) if matches!(arguments[1].form, Form::Constant(_)) => Opcode::OneByte,
        Extend { .. } | Set(_) | Cmov(_) | Binary(BinaryOp::Imul) => Opcode::TwoByte,
        Integer(IntegerOp::TestBit(_) | IntegerOp::HighestBit) => Opcode::TwoByte,
        Integer(IntegerOp::TrailingZeros) => Opcode::Sse,
        _ => Opcode::OneByte,
    };
    let mut length = Length::new(opcode);
    if matches!(op.action, Packed(op) if predicate(op).is_some()) {
        length.add_immediate(Size::Byte);
    }
    let is_wide_by_default = matches!(op.action, Push | Pop | Jump | Call(_));
    let has_wide_register =
        arguments.iter().any(|it| it.is_register() && it.size == Some(Size::Qword));
    length.has_size_prefix = op.size == Size::Word;
    length.has_rex = (op.size == Size::Qword && !is_wide_by_default)
        || op.action == Convert { from: Size::Qword }
        || (is_vector && has_wide_register);

    // The most that a special encoding can save.
    let mut saving = u32::from(is_vector || matches!(op.action, Push | Pop | Exchange));
    for argument in arguments {
        match &argument.form {
            Form::Register(reg) => {
                length.add_register(*reg);
                // Without REX, the numbers of spl, bpl, sil and dil mean ah, ch, dh and bh.
                length.has_rex |= argument.size == Some(Size::Byte) && *reg as u8 >= 4;
            }
            Form::HighByte(_) => {}
            Form::Memory(Address { is_relative: true, .. }) => length.add_relative_address(),
            Form::Memory(Address { base, index, offset, .. }) => {
                let displacement = offset.section.is_none().then_some(offset.number);
                length.add_address(*base, index.map(|(reg, _)| reg), displacement);
                if index.is_some() {
                    saving += if base.is_some() { 1 } else { 4 };
                }
            }
            Form::Constant(sum) => {
                let fits = |size: Size| {
                    sum.section.is_none()
                        && argument.size.is_none()
                        && size.holds(op.size.wrap(sum.number))
                };
                let (size, saved) = match (op.action, &arguments[0].form) {
                    // It takes REX, the opcode and 8 bytes, unless nasm writes only the low half.
                    (Mov, Form::Register(_)) if op.size == Size::Qword && !fits(Size::Dword) => {
                        return 5..=10;
                    }
                    (Mov, Form::Register(_)) => (op.size, 2),
                    (Mov | Test, _) => (op.size, 1),
                    _ if fits(Size::Byte) || matches!(op.action, Shift(_)) => (Size::Byte, 1),
                    _ => (op.size, 4),
                };
                length.add_immediate(size);
                saving += saved;
            }
        }
    }
    length.bytes().saturating_sub(saving).max(1)..=length.bytes()
}
