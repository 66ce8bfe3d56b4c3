//! Upper bounds on the length of machine code, which tell whether a short jump reaches.
//!
//! The encodings are those of the Intel Software Developer's Manual, volume 2, chapter 2.

use std::mem::take;

use super::{
    Address, BinaryOp, Callee, Function, InstKind, Label, Operand, Place, Reach, Reg, Size,
};
use sic_core::framework::Table;

/// The no-ops of 1 to 8 bytes (Intel Software Developer's Manual, volume 2, under NOP).
pub const NO_OPS: [&[u8]; 8] = [
    &[0x90],
    &[0x66, 0x90],
    &[0x0f, 0x1f, 0x00],
    &[0x0f, 0x1f, 0x40, 0x00],
    &[0x0f, 0x1f, 0x44, 0x00, 0x00],
    &[0x66, 0x0f, 0x1f, 0x44, 0x00, 0x00],
    &[0x0f, 0x1f, 0x80, 0x00, 0x00, 0x00, 0x00],
    &[0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
];

/// Where each block and jump of a function lies, if every instruction and every gap that aligns a
/// block is as long as it can be. No real distance is longer than the one measured here.
pub struct Distances {
    /// Each block's start and each jump, after so many bytes of other code.
    marks: Vec<(u32, Mark)>,
    starts: Table<Label, i64>,
}

enum Mark {
    Start(Label),
    Jump { target: Label, bytes: u32 },
}

const SHORT_JUMP_BYTES: u32 = 2;

impl Distances {
    /// Measures a function whose instructions are all encodable.
    pub fn new(function: &Function) -> Distances {
        let (mut marks, mut between) = (Vec::with_capacity(2 * function.blocks.len()), 0);
        for block in &function.blocks {
            between += block.align.map_or(0, |align| u32::from(align) - 1);
            marks.push((take(&mut between), Mark::Start(block.label)));
            for inst in &block.insts {
                let bytes = longest(&inst.kind, function);
                match inst.kind.target() {
                    Some(target) => marks.push((take(&mut between), Mark::Jump { target, bytes })),
                    None => between += bytes,
                }
            }
        }
        Distances { marks, starts: function.labels.table(0) }
    }

    /// For each jump in order, whether a short one is sure to reach its target. From then on,
    /// those that are count as short.
    pub fn shorten(&mut self) -> Vec<bool> {
        let (mut offset, mut jumps) = (0, Vec::with_capacity(self.marks.len()));
        for (between, mark) in &mut self.marks {
            offset += i64::from(*between);
            match mark {
                Mark::Start(label) => self.starts[*label] = offset,
                Mark::Jump { target, bytes } => {
                    offset += i64::from(*bytes);
                    jumps.push((offset, *target, bytes));
                }
            }
        }
        let shorten = |(end, target, bytes): (i64, Label, &mut u32)| {
            let is_short = Size::Byte.holds(self.starts[target] - end);
            if is_short {
                *bytes = SHORT_JUMP_BYTES;
            }
            is_short
        };
        jumps.into_iter().map(shorten).collect()
    }
}

fn longest(kind: &InstKind, function: &Function) -> u32 {
    use InstKind::*;
    let frame = &function.frame;
    let opcode = match kind {
        Jmp { reach: Some(Reach::Short), .. } | Jcc { reach: Some(Reach::Short), .. } => {
            return SHORT_JUMP_BYTES;
        }
        Jcc { .. } => return 6,
        Jmp { .. } => return 5,
        Call { callee: Callee::Direct { .. }, .. } => return 5,
        TailJump { callee: Callee::Direct { .. }, .. } => return 5,
        Ret { .. } => return 1,
        CopyBytes {} | FillBytes {} => return 2,
        // A `mov` of the size, and a call.
        Probe { .. } => return 5 + 5,
        // A `sub`, a `mov`, a `cmp` and a jump.
        ProbeLoop { .. } => return 7 + 8 + 3 + SHORT_JUMP_BYTES,
        // A `lea` of the table's address, and a jump through it, or a load and a jump.
        JumpTable { .. } if function.convention().has_rigid_frames => return 7 + 4 + 3,
        JumpTable { .. } => return 7 + 4,
        // These have a prefix that chooses between singles and doubles.
        Float { .. } | Sqrt { .. } | Convert { .. } | Bitcast { .. } => 1 + 2,
        Packed { op, .. } => 1 + 2 + u32::from(super::predicate(*op).is_some()),
        Mov { size, .. } | Cmp { size, .. } if size.is_float() => 1 + 2,
        Mov { src, .. } if src.is_wide_imm() => return 10,
        MulImm { factor, .. } if Size::Byte.holds(i64::from(*factor)) => 1 + 1,
        MulImm { .. } => 1 + 4,
        Extend { .. } | Set { .. } | Cmov { .. } | Binary { op: BinaryOp::Imul, .. } => 2,
        _ => 1,
    };
    let has_byte_imm = !matches!(kind, Mov { .. } | Test { .. });
    let (mut has_rex, mut has_size_prefix, mut operands) = (false, false, 0);
    kind.operands(|operand, _, size| {
        let is_extended = |place| matches!(place, Place::Reg(reg) if reg.number() >= 8);
        has_rex |= matches!(size, Size::Byte | Size::Qword) || operand.places().any(is_extended);
        has_size_prefix |= size == Size::Word;
        operands += match operand {
            Operand::Reg(_) | Operand::Var(_) => 0,
            Operand::Imm(_) if size.is_float() => 4,
            Operand::Imm(value) if has_byte_imm && Size::Byte.holds(*value) => 1,
            Operand::Imm(_) => size.bytes().min(4),
            Operand::Mem(address) => address_length(&frame.resolve(**address)),
            Operand::Slot(slot) => {
                let (base, offset) = frame.locate(*slot);
                address_length(&Address::at(base, offset))
            }
        };
    });
    let mod_rm = 1;
    u32::from(has_size_prefix) + u32::from(has_rex) + opcode + mod_rm + operands
}

/// The bytes that follow the ModR/M byte.
fn address_length(address: &Address) -> u32 {
    let names =
        |regs: [Reg; 2]| address.places().any(|place| regs.map(Place::Reg).contains(&place));
    let sib = address.index.is_some() || names([Reg::Rsp, Reg::R12]);
    let displacement = match address.offset {
        _ if address.base.is_none() => 4,
        0 if !names([Reg::Rbp, Reg::R13]) => 0,
        -128..=127 => 1,
        _ => 4,
    };
    u32::from(sib) + displacement
}
