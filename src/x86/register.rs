//! The sixteen general registers, the sixteen vector registers, and sets of them.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Size;

/// A real register. It goes by its 64-bit name, whichever part of it an instruction uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Reg {
    Rax,
    Rcx,
    Rdx,
    Rbx,
    Rsp,
    Rbp,
    Rsi,
    Rdi,
    R8,
    R9,
    R10,
    R11,
    R12,
    R13,
    R14,
    R15,
    Xmm0,
    Xmm1,
    Xmm2,
    Xmm3,
    Xmm4,
    Xmm5,
    Xmm6,
    Xmm7,
    Xmm8,
    Xmm9,
    Xmm10,
    Xmm11,
    Xmm12,
    Xmm13,
    Xmm14,
    Xmm15,
}

/// A register class. A value of one class never lives in a register of the other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Class {
    /// For integers and addresses.
    #[default]
    General,
    /// For floating-point numbers and vectors.
    Vector,
}

impl Class {
    /// Both.
    pub const ALL: [Class; 2] = [Class::General, Class::Vector];

    /// Its registers.
    pub fn registers(self) -> RegSet {
        RegSet(0xFFFF << (16 * self as u32))
    }
}

const NAMES: [[&str; 4]; 16] = [
    ["al", "ax", "eax", "rax"],
    ["cl", "cx", "ecx", "rcx"],
    ["dl", "dx", "edx", "rdx"],
    ["bl", "bx", "ebx", "rbx"],
    ["spl", "sp", "esp", "rsp"],
    ["bpl", "bp", "ebp", "rbp"],
    ["sil", "si", "esi", "rsi"],
    ["dil", "di", "edi", "rdi"],
    ["r8b", "r8w", "r8d", "r8"],
    ["r9b", "r9w", "r9d", "r9"],
    ["r10b", "r10w", "r10d", "r10"],
    ["r11b", "r11w", "r11d", "r11"],
    ["r12b", "r12w", "r12d", "r12"],
    ["r13b", "r13w", "r13d", "r13"],
    ["r14b", "r14w", "r14d", "r14"],
    ["r15b", "r15w", "r15d", "r15"],
];

const VECTOR_NAMES: [&str; 16] = [
    "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10",
    "xmm11", "xmm12", "xmm13", "xmm14", "xmm15",
];

impl Reg {
    /// How many there are.
    pub const COUNT: usize = 32;

    /// The general ones, then the others, each by their number in machine code.
    pub const ALL: [Reg; Reg::COUNT] = {
        use Reg::*;
        [
            Rax, Rcx, Rdx, Rbx, Rsp, Rbp, Rsi, Rdi, R8, R9, R10, R11, R12, R13, R14, R15, Xmm0,
            Xmm1, Xmm2, Xmm3, Xmm4, Xmm5, Xmm6, Xmm7, Xmm8, Xmm9, Xmm10, Xmm11, Xmm12, Xmm13,
            Xmm14, Xmm15,
        ]
    };

    /// Its class.
    pub fn class(self) -> Class {
        Class::ALL[self as usize / 16]
    }

    /// Its number in machine code. Those from 8 on need a REX prefix.
    pub fn number(self) -> u8 {
        self as u8 % 16
    }

    /// The name of its low `size` bytes.
    pub fn name(self, size: Size) -> &'static str {
        match self.class() {
            Class::General => NAMES[self as usize][size.integer().min(Size::Qword) as usize],
            Class::Vector => VECTOR_NAMES[usize::from(self.number())],
        }
    }
}

/// A set of real registers, written as a list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(from = "Vec<Reg>", into = "Vec<Reg>")]
pub struct RegSet(u32);

impl RegSet {
    /// No register.
    pub const EMPTY: RegSet = RegSet(0);
    /// Every register.
    pub const ALL: RegSet = RegSet(u32::MAX);

    /// The set of these registers.
    pub const fn of(mut regs: &[Reg]) -> RegSet {
        let mut bits = 0;
        while let [reg, rest @ ..] = regs {
            bits |= 1 << *reg as u32;
            regs = rest;
        }
        RegSet(bits)
    }

    /// Whether `reg` is a member.
    #[inline]
    pub fn contains(self, reg: Reg) -> bool {
        !(self & reg).is_empty()
    }

    /// How many members it has.
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Whether it has no members.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Its members, in the order of [`Reg::ALL`].
    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Reg> + Clone {
        let (lowest, end) = (self.0.trailing_zeros(), u32::BITS - self.0.leading_zeros());
        (lowest..end).map(|bit| Reg::ALL[bit as usize]).filter(move |&reg| self.contains(reg))
    }
}

impl From<Reg> for RegSet {
    #[inline]
    fn from(reg: Reg) -> RegSet {
        RegSet(1 << reg as u32)
    }
}

impl From<Vec<Reg>> for RegSet {
    fn from(regs: Vec<Reg>) -> RegSet {
        RegSet::of(&regs)
    }
}

impl From<RegSet> for Vec<Reg> {
    fn from(set: RegSet) -> Vec<Reg> {
        set.iter().collect()
    }
}

impl FromIterator<Reg> for RegSet {
    fn from_iter<I: IntoIterator<Item = Reg>>(regs: I) -> RegSet {
        regs.into_iter().fold(RegSet::EMPTY, BitOr::bitor)
    }
}

impl<T: Into<RegSet>> BitOr<T> for RegSet {
    type Output = RegSet;

    fn bitor(self, other: T) -> RegSet {
        RegSet(self.0 | other.into().0)
    }
}

impl<T: Into<RegSet>> BitOrAssign<T> for RegSet {
    fn bitor_assign(&mut self, other: T) {
        *self = *self | other;
    }
}

impl<T: Into<RegSet>> BitAnd<T> for RegSet {
    type Output = RegSet;

    fn bitand(self, other: T) -> RegSet {
        RegSet(self.0 & other.into().0)
    }
}

impl<T: Into<RegSet>> Sub<T> for RegSet {
    type Output = RegSet;

    fn sub(self, other: T) -> RegSet {
        self & RegSet(!other.into().0)
    }
}
