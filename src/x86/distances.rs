//! Upper bounds on the distances within a function, which tell whether a short jump reaches.

use std::mem::take;

use super::length::{CALL_BYTES, Length, Opcode, jump_bytes};
use super::{
    Address, BinaryOp, Callee, Function, InstKind, Label, Operand, Place, Reach, Reg, Size,
    predicate,
};
use sic_core::framework::Table;

/// Where each block and jump of a function lies, if every instruction and all padding
/// is as long as it can be. No real distance is longer than the one measured here.
pub struct Distances {
    /// Each block's start and each jump, after so many bytes of other code.
    marks: Vec<(u32, Mark)>,
    starts: Table<Label, i64>,
}

enum Mark {
    Start(Label),
    Jump { target: Label, bytes: u32 },
}

impl Distances {
    /// Measures a function whose instructions are all encodable.
    pub fn new(function: &Function) -> Distances {
        let (mut marks, mut between) = (Vec::with_capacity(2 * function.blocks.len()), 0);
        for block in &function.blocks {
            between += block.align.map_or(0, |align| u32::from(align) - 1);
            marks.push((take(&mut between), Mark::Start(block.label)));
            for inst in &block.insts {
                let bytes = function.max_length(&inst.kind);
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
                *bytes = jump_bytes(Reach::Short, false);
            }
            is_short
        };
        jumps.into_iter().map(shorten).collect()
    }
}

impl Function {
    /// The most bytes that an encodable instruction takes in this function.
    pub fn max_length(&self, kind: &InstKind) -> u32 {
        use InstKind::*;
        let opcode = match kind {
            Jmp { reach, .. } => return jump_bytes(reach.unwrap_or(Reach::Near), false),
            Jcc { reach, .. } => return jump_bytes(reach.unwrap_or(Reach::Near), true),
            Call { callee: Callee::Direct { .. }, .. } => return CALL_BYTES,
            TailJump { callee: Callee::Direct { .. }, .. } => {
                return jump_bytes(Reach::Near, false);
            }
            Ret { .. } => return 1,
            CopyBytes {} | FillBytes {} => return 2,
            // A `mov` of the size, and a call.
            Probe { .. } => return 5 + CALL_BYTES,
            // A `sub`, a `mov`, a `cmp` and a jump.
            ProbeLoop { .. } => return 7 + 8 + 3 + jump_bytes(Reach::Short, true),
            // A `lea` of the table's address, and a jump through it, or a load and a jump.
            JumpTable { .. } if self.convention().uses_seh => return 7 + 4 + 3,
            JumpTable { .. } => return 7 + 4,
            Float { .. } | Sqrt { .. } | Convert { .. } | Bitcast { .. } | Packed { .. } => {
                Opcode::Sse
            }
            Mov { size, .. } | Cmp { size, .. } if size.is_float() => Opcode::Sse,
            // REX, the opcode and 8 bytes of immediate.
            Mov { src, .. } if src.is_wide_imm() => return 10,
            Extend { .. } | Set { .. } | Cmov { .. } | Binary { op: BinaryOp::Imul, .. } => {
                Opcode::TwoByte
            }
            // `lock` and an opcode of two bytes are as long as an opcode of SSE with its prefix.
            Locked { .. } | ScanBits { highest: false, .. } => Opcode::Sse,
            ScanBits { .. } | TestBit { .. } => Opcode::TwoByte,
            _ => Opcode::OneByte,
        };
        let mut length = Length::new(opcode);
        match *kind {
            Packed { op, .. } if predicate(op).is_some() => length.add_immediate(Size::Byte),
            MulImm { factor: -128..=127, .. } => length.add_immediate(Size::Byte),
            MulImm { .. } => length.add_immediate(Size::Dword),
            _ => {}
        }
        let has_byte_immediate = !matches!(kind, Mov { .. } | Test { .. });
        kind.operands(|operand, _, size| {
            // Only some instructions of these sizes need REX, but a bound may count it for all.
            length.has_rex |= matches!(size, Size::Byte | Size::Qword);
            length.has_size_prefix |= size == Size::Word;
            match *operand {
                Operand::Reg(reg) => length.add_register(reg),
                Operand::Var(_) => {}
                // A float lies among the constants.
                Operand::Imm(_) if size.is_float() => length.add_relative_address(),
                Operand::Imm(-128..=127) if has_byte_immediate => length.add_immediate(Size::Byte),
                Operand::Imm(_) => length.add_immediate(size),
                Operand::Mem(ref address) => {
                    add_address(&mut length, self.frame.resolve(**address))
                }
                Operand::Slot(slot) => {
                    let (base, offset) = self.frame.locate(slot);
                    length.add_address(Some(base), None, Some(offset.into()));
                }
            }
        });
        length.bytes()
    }
}

fn add_address(length: &mut Length, address: Address) {
    match (register(address.base), register(address.index)) {
        // The thread pointer is read from `[fs:0]`, which takes a prefix and a SIB byte more.
        _ if address.symbol.is_some_and(|it| it.as_str() == sic_tac::THREAD_POINTER) => {
            length.add_segment_address()
        }
        (None, None) => length.add_relative_address(),
        (base, index) => length.add_address(base, index, Some(address.offset.into())),
    }
}

fn register(place: Option<Place>) -> Option<Reg> {
    match place {
        Some(Place::Reg(reg)) => Some(reg),
        _ => None,
    }
}
