//! Bounds on the length of what nasm would make, which tell whether a `short` jump reaches.
//!
//! The encodings are those of the Intel Software Developer's Manual, volume 2, chapter 2.

use std::ops::{Range, RangeInclusive};

use super::forms::{Address, Argument, Form};
use super::{Problem, Reading};
use crate::machine::{Action, Op};
use crate::{BinaryOp, Reach, Reg, Size, predicate};

/// The least and the most that an offset in the code can be.
type Offset = [i64; 2];

/// Where an instruction ends, and where its first and last label lie. Padding may part those.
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

    /// Notes a gap of up to `most` bytes.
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
        Packed(op) if predicate(op).is_some() => 4,
        // Most of these have a prefix, which is counted here.
        _ if is_vector || matches!(op.action, Convert { .. }) => 3,
        Jump | JumpIf(_) | Call(_) if is_direct => {
            let near = if matches!(op.action, JumpIf(_)) { 6 } else { 5 };
            return match reach {
                Some(Reach::Short) => 2..=2,
                None if !matches!(op.action, Call(_)) => 2..=near,
                _ => near..=near,
            };
        }
        Probe => return 5..=5,
        Ret(_) | Leave | Nop => return 1..=1,
        _ if arguments.is_empty() => return 1..=2,
        // These may become `cbw`, `cwde` or `cdqe`, which nasm 3 chooses by itself.
        Extend { signed: true, from }
            if op.size.bytes() == 2 * from.bytes()
                && arguments.iter().all(|it| matches!(it.form, Form::Register(Reg::Rax))) =>
        {
            return 1..=4;
        }
        Extend { from: Size::Dword, .. } => 1,
        Binary(BinaryOp::Imul) if matches!(arguments[1].form, Form::Constant(_)) => 1,
        Extend { .. } | Set(_) | Cmov(_) | Binary(BinaryOp::Imul) => 2,
        _ => 1,
    };
    let is_wide_by_default = matches!(op.action, Push | Pop | Jump | Call(_));
    let mut has_rex = op.size == Size::Qword && !is_wide_by_default;
    has_rex |= op.action == Convert { from: Size::Qword };
    has_rex |=
        is_vector && arguments.iter().any(|it| it.is_register() && it.size == Some(Size::Qword));
    // `saving` is the most that a special encoding can spare.
    let (mut operands, mut saving) =
        (0, u32::from(is_vector || matches!(op.action, Push | Pop | Exchange)));
    let is_extended = |reg: Reg| reg.number() >= 8;
    for argument in arguments {
        match &argument.form {
            Form::Register(reg) => {
                has_rex |=
                    is_extended(*reg) || (argument.size == Some(Size::Byte) && *reg as u8 >= 4);
            }
            Form::HighByte(_) => {}
            Form::Memory(address) => {
                has_rex |=
                    address.base.into_iter().chain(address.index.map(|it| it.0)).any(is_extended);
                operands += address_length(address);
                saving += address.index.map_or(0, |_| if address.base.is_some() { 1 } else { 4 });
            }
            Form::Constant(sum) => {
                let fits = |size: Size| {
                    sum.section.is_none()
                        && argument.size.is_none()
                        && size.holds(op.size.wrap(sum.number))
                };
                let (bytes, spared) = match (op.action, &arguments[0].form) {
                    (Mov, Form::Register(_)) if op.size == Size::Qword && !fits(Size::Dword) => {
                        (7, 5)
                    }
                    (Mov, Form::Register(_)) => (op.size.bytes().min(4), 2),
                    (Mov | Test, _) => (op.size.bytes().min(4), 1),
                    _ if fits(Size::Byte) || matches!(op.action, Shift(_)) => (1, 1),
                    _ => (op.size.bytes().min(4), 4),
                };
                (operands, saving) = (operands + bytes, saving + spared);
            }
        }
    }
    let mod_rm = 1;
    let most = u32::from(op.size == Size::Word) + u32::from(has_rex) + opcode + mod_rm + operands;
    most.saturating_sub(saving).max(1)..=most
}

/// The most bytes that follow the ModR/M byte.
fn address_length(Address { base, index, offset, is_relative }: &Address) -> u32 {
    let names = |regs: [Reg; 2]| {
        regs.iter().any(|&reg| *base == Some(reg) || index.is_some_and(|it| it.0 == reg))
    };
    let has_sib =
        index.is_some() || names([Reg::Rsp, Reg::R12]) || (base.is_none() && !is_relative);
    let displacement = match offset.number {
        _ if base.is_none() || offset.section.is_some() => 4,
        0 if !names([Reg::Rbp, Reg::R13]) => 0,
        -128..=127 => 1,
        _ => 4,
    };
    u32::from(has_sib) + displacement
}
