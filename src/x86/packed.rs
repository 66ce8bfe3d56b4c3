//! How x86 spells the operators on vectors.

use super::{LaneOp, PackedOp};
use sic_tac::MemoryType;

/// The name of the instruction, in two parts: the stem, and the kind of lane.
pub(super) fn mnemonic(PackedOp { op, lane }: PackedOp) -> [&'static str; 2] {
    let (on_integers, on_floats) = match op {
        LaneOp::Add => ("padd", "add"),
        LaneOp::Sub => ("psub", "sub"),
        LaneOp::Mul => ("pmull", "mul"),
        LaneOp::Div => ("div", "div"),
        LaneOp::Min => (if lane == MemoryType::U8 { "pminu" } else { "pmins" }, "min"),
        LaneOp::Max => (if lane == MemoryType::U8 { "pmaxu" } else { "pmaxs" }, "max"),
        LaneOp::Equal => ("pcmpeq", "cmpeq"),
        LaneOp::Greater => ("pcmpgt", "cmpgt"),
        LaneOp::Less => ("pcmplt", "cmplt"),
        LaneOp::LessOrEqual => ("pcmple", "cmple"),
        LaneOp::Shl => ("psll", "psll"),
        LaneOp::Shr => ("psrl", "psrl"),
        LaneOp::Sar => ("psra", "psra"),
        LaneOp::And => return ["pand", ""],
        LaneOp::AndNot => return ["pandn", ""],
        LaneOp::Or => return ["por", ""],
        LaneOp::Xor => return ["pxor", ""],
        LaneOp::MulLow => return ["pmuludq", ""],
        LaneOp::MulPairs => return ["pmaddwd", ""],
        LaneOp::Lows => return ["punpcklqdq", ""],
        LaneOp::Highs => return ["punpckhqdq", ""],
    };
    match lane {
        MemoryType::I8 | MemoryType::U8 => [on_integers, "b"],
        MemoryType::I16 | MemoryType::U16 => [on_integers, "w"],
        MemoryType::I32 => [on_integers, "d"],
        MemoryType::I64 | MemoryType::V128 => [on_integers, "q"],
        MemoryType::F32 => [on_floats, "ps"],
        MemoryType::F64 => [on_floats, "pd"],
    }
}

/// All comparisons of packed floats have one opcode, followed by a byte that selects the predicate.
/// This returns that byte.
pub fn predicate(PackedOp { op, lane }: PackedOp) -> Option<u8> {
    match op {
        _ if !lane.ty().is_float() => None,
        LaneOp::Equal => Some(0),
        LaneOp::Less => Some(1),
        LaneOp::LessOrEqual => Some(2),
        _ => None,
    }
}
