//! How many bytes an x86 instruction takes.
//!
//! An instruction is a row of parts, most of which are optional. `add word [r12+8], 1` has them all:
//!
//! ```text
//! 66       41    83       44       24    08             01
//! prefix   REX   opcode   ModR/M   SIB   displacement   immediate
//! ```
//!
//! [`Length`] holds the rules for which parts an instruction needs. The compiler describes its
//! instructions to it to choose short jumps, and the assembler to check the short jumps of a text.
//! Both need only an upper bound, so neither has to encode anything.
//! See the Intel Software Developer's Manual, volume 2, chapter 2.

use super::{Reach, Reg, Size};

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

/// The REX prefix that only asks for operands of 8 bytes.
pub const REX_W: u8 = 0x48;

/// A call with a 4-byte displacement.
pub const CALL_BYTES: u32 = 5;

/// The length of a jump to a label.
pub fn jump_bytes(reach: Reach, is_conditional: bool) -> u32 {
    match reach {
        Reach::Short => 2,
        Reach::Near if is_conditional => 6,
        Reach::Near => 5,
    }
}

/// The kinds of opcode, each with its length as its value.
#[derive(Clone, Copy)]
pub enum Opcode {
    OneByte = 1,
    /// The escape byte `0f`, and one more.
    TwoByte = 2,
    /// Those two, after a prefix that chooses between singles, doubles and integers.
    Sse = 3,
}

/// Adds up the parts of an instruction that has a ModR/M byte.
pub struct Length {
    /// Whether it has a REX prefix, for operands of 8 bytes or for certain registers.
    pub has_rex: bool,
    /// Whether it has the operand-size prefix, for operands of 2 bytes.
    pub has_size_prefix: bool,
    /// The opcode and all that follows it.
    rest: u32,
}

impl Length {
    pub fn new(opcode: Opcode) -> Length {
        let mod_rm = 1;
        Length { has_rex: false, has_size_prefix: false, rest: opcode as u32 + mod_rm }
    }

    /// ModR/M has three bits for a register. A fourth goes into REX.
    pub fn add_register(&mut self, reg: Reg) {
        self.has_rex |= reg.number() >= 8;
    }

    /// An immediate has at most 4 bytes, which the processor sign-extends to 8.
    pub fn add_immediate(&mut self, size: Size) {
        self.rest += size.bytes().min(4);
    }

    /// Adds an address that is relative to rip.
    pub fn add_relative_address(&mut self) {
        self.rest += 4;
    }

    /// Adds a constant offset into a segment, which a prefix chooses.
    pub fn add_segment_address(&mut self) {
        self.rest += 1;
        self.add_address(None, None, None);
    }

    /// Adds any other address. Its `displacement` is `None` if only the linker knows it.
    #[inline]
    pub fn add_address(
        &mut self,
        base: Option<Reg>,
        index: Option<Reg>,
        displacement: Option<i64>,
    ) {
        // In ModR/M, the number of rsp and r12 means "a SIB byte follows". That of rbp and r13, with
        // no displacement, means "no base".
        let mut has_sib = index.is_some() || base.is_none();
        let mut needs_displacement = false;
        for reg in [base, index] {
            let Some(reg) = reg else { continue };
            self.add_register(reg);
            has_sib |= matches!(reg, Reg::Rsp | Reg::R12);
            needs_displacement |= matches!(reg, Reg::Rbp | Reg::R13);
        }
        self.rest += u32::from(has_sib);
        self.rest += match displacement {
            _ if base.is_none() => 4,
            Some(0) if !needs_displacement => 0,
            Some(-128..=127) => 1,
            _ => 4,
        };
    }

    pub fn bytes(&self) -> u32 {
        u32::from(self.has_size_prefix) + u32::from(self.has_rex) + self.rest
    }
}
