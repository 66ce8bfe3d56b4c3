//! DWARF's numbers, and its unwind tables as ELF's `.eh_frame` holds them.
//!
//! The section opens with the rules that hold as any function starts. An entry for each function
//! follows, whose rules say how its frame changes from there. The format is that of DWARF 4,
//! section 6.4, as the System V ABI for AMD64 amends it in section 4.2.4.

use super::encoding::Placed;
use sic_x86::{Class, Reg, SCRATCH, Standing};

// The `DW_CFA_` opcodes. The first three hold a number in their low 6 bits.
const ADVANCE: u8 = 0x40;
const SAVED_AT: u8 = 0x80;
const RESTORE: u8 = 0xc0;
const ADVANCE_1: u8 = 0x02;
const ADVANCE_4: u8 = 0x04;
const FRAME_BASE: u8 = 0x0c;
const DW_CFA_DEF_CFA_REGISTER: u8 = 0x0d;
const FRAME_SIZE: u8 = 0x0e;

const RSP: u8 = 7;
const RETURN_ADDRESS: u8 = 16;

/// What the length of every entry is a multiple of.
pub const ENTRY_ALIGNMENT: usize = 4;

/// The entry that opens the section.
#[rustfmt::skip]
pub const COMMON_ENTRY: [u8; 24] = [
    20, 0, 0, 0,                 // the length of the rest
    0, 0, 0, 0,                  // it belongs to no function
    1, b'z', b'R', 0,            // version 1, and the form of addresses is stated
    1, 0x78, RETURN_ADDRESS,     // code is counted in bytes, and the stack in steps of -8
    1, 0x1b,                     // that form: 4 bytes, relative to their own place
    FRAME_BASE, RSP, 8,          // the caller's rsp is 8 above ours
    SAVED_AT | RETURN_ADDRESS, 1,
    0, 0,
];

/// A function's entry. In the section, the distance to the function and its size, of 4 bytes each,
/// come between the header and the rules.
pub struct Entry {
    /// The length of what follows that number, and the distance back to the common entry.
    pub header: [u32; 2],
    pub rules: Vec<u8>,
}

/// The entries that follow the common one.
pub fn entries(functions: &[Placed]) -> impl Iterator<Item = Entry> {
    let mut end = COMMON_ENTRY.len() as u32;
    functions.iter().map(move |function| {
        let rules = rules(function);
        let (start, length) = (end, 12 + rules.len() as u32);
        end += 4 + length;
        Entry { header: [length, start + 4], rules }
    })
}

fn rules(function: &Placed) -> Vec<u8> {
    let mut out = Vec::with_capacity(64);
    // The length of the data for exceptions.
    out.push(0);
    let nothing = Standing::default();
    let (mut reached, mut before) = (0, &nothing);
    for (offset, now) in function.frames() {
        match offset - reached {
            bytes @ ..64 => out.push(ADVANCE | bytes as u8),
            bytes @ ..256 => out.extend([ADVANCE_1, bytes as u8]),
            bytes => out.extend([ADVANCE_4].into_iter().chain((bytes as u32).to_le_bytes())),
        }
        if now.is_probing != before.is_probing {
            let base = if now.is_probing { number(SCRATCH) } else { RSP };
            out.extend([DW_CFA_DEF_CFA_REGISTER, base]);
        }
        if now.depth != before.depth {
            out.push(FRAME_SIZE);
            push_unsigned(&mut out, 8 + u64::from(now.depth));
        }
        for reg in (before.saved | now.saved).iter() {
            match now.home(reg) {
                home if home == before.home(reg) => {}
                Some(depth) => {
                    out.push(SAVED_AT | number(reg));
                    push_unsigned(&mut out, 1 + u64::from(depth) / 8);
                }
                None => out.push(RESTORE | number(reg)),
            }
        }
        (reached, before) = (offset, now);
    }
    // Zero is the rule that does nothing.
    out.resize(out.len().next_multiple_of(ENTRY_ALIGNMENT), 0);
    out
}

/// DWARF orders the first eight registers otherwise than machine code does.
fn number(reg: Reg) -> u8 {
    match (reg.class(), reg.number()) {
        (Class::General, low @ ..8) => [0, 2, 1, 3, RSP, 6, 4, 5][usize::from(low)],
        (Class::General, high) => high,
        (Class::Vector, any) => 17 + any,
    }
}

/// Adds a number as LEB128: 7 bits to a byte from the lowest, and the eighth says that more follow.
pub fn push_unsigned(out: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

/// The same for a number with a sign.
pub fn push_signed(out: &mut Vec<u8>, mut number: i64) {
    while !(-0x40..0x40).contains(&number) {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8 & 0x7f);
}
