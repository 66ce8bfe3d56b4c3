//! The integer and floating types.

use sic_core::framework::{Os, Target};

/// An integer type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Integer {
    Bool,
    /// Plain `char`, which is signed.
    Char,
    SChar,
    UChar,
    /// Plain `char` under `-funsigned-char`. It is still another type than `unsigned char`.
    PlainUChar,
    Short,
    UShort,
    Int,
    UInt,
    /// The `long` of Windows. There the next two serve only the arithmetic of addresses.
    Long32,
    ULong32,
    /// What gcc computes a bit-field of 33 to 63 bits in: a type of just that width. So with
    /// `unsigned long n : 40`, the greatest `n` plus 1 is 0. No declaration can spell it.
    BitField {
        width: u8,
        signed: bool,
    },
    Long,
    ULong,
    LongLong,
    ULongLong,
    /// gcc's `__int128`.
    Int128,
    UInt128,
}

use Integer::{
    BitField, Bool, Char, Int, Int128, Long, Long32, LongLong, PlainUChar, SChar, Short, UChar,
    UInt, UInt128, ULong, ULong32, ULongLong, UShort,
};

impl Integer {
    pub(super) const COUNT: usize = 17 + 2 * 31;

    /// In the order of their ranks, each signed type before its unsigned one.
    pub const ALL: [Integer; Integer::COUNT] = {
        let named = [
            Bool, Char, SChar, UChar, PlainUChar, Short, UShort, Int, UInt, Long32, ULong32, Long,
            ULong, LongLong, ULongLong, Int128, UInt128,
        ];
        let (mut all, mut index) = ([Bool; Integer::COUNT], 0);
        while index < all.len() {
            let which = match index.checked_sub(named.len()) {
                Some(rest) => BitField { width: 33 + rest as u8 / 2, signed: rest % 2 == 0 },
                None => named[index],
            };
            all[which.position()] = which;
            index += 1;
        }
        all
    };

    /// Where it is in [`Integer::ALL`].
    pub(super) const fn position(self) -> usize {
        match self {
            Bool => 0,
            Char => 1,
            SChar => 2,
            UChar => 3,
            PlainUChar => 4,
            Short => 5,
            UShort => 6,
            Int => 7,
            UInt => 8,
            Long32 => 9,
            ULong32 => 10,
            BitField { width, signed } => 11 + 2 * (width as usize - 33) + !signed as usize,
            Long => Integer::COUNT - 6,
            ULong => Integer::COUNT - 5,
            LongLong => Integer::COUNT - 4,
            ULongLong => Integer::COUNT - 3,
            Int128 => Integer::COUNT - 2,
            UInt128 => Integer::COUNT - 1,
        }
    }

    /// What a program for `system` means by `long`.
    pub fn long(target: Target) -> Integer {
        if target.os == Os::Windows { Long32 } else { Long }
    }

    /// Its `ptrdiff_t`, whose unsigned twin is its `size_t`.
    pub fn distance(target: Target) -> Integer {
        if target.os == Os::Windows { LongLong } else { Long }
    }

    /// The unsigned type of its rank.
    pub fn unsigned(self) -> Integer {
        match self {
            Char | PlainUChar => UChar,
            _ if self.is_signed() => Integer::ALL[self.position() + 1],
            _ => self,
        }
    }

    /// What the source calls it.
    pub fn spelling(self) -> &'static str {
        if self == PlainUChar { "char" } else { self.name().trim_end_matches("32") }
    }

    /// What a dump calls it, apart from the width of a `BitField`.
    pub fn name(self) -> &'static str {
        match self {
            Bool => "_Bool",
            Char => "char",
            SChar => "signed char",
            UChar => "unsigned char",
            PlainUChar => "uchar",
            Short => "short",
            UShort => "unsigned short",
            Int => "int",
            UInt => "unsigned int",
            Long32 => "long32",
            ULong32 => "unsigned long32",
            Long | BitField { signed: true, .. } => "long",
            ULong | BitField { signed: false, .. } => "unsigned long",
            LongLong => "long long",
            ULongLong => "unsigned long long",
            Int128 => "__int128",
            UInt128 => "unsigned __int128",
        }
    }

    pub fn bytes(self) -> u32 {
        match self {
            Bool | Char | SChar | UChar | PlainUChar => 1,
            Short | UShort => 2,
            Int | UInt | Long32 | ULong32 => 4,
            BitField { .. } | Long | ULong | LongLong | ULongLong => 8,
            Int128 | UInt128 => 16,
        }
    }

    /// How many bits its values take.
    pub fn width(self) -> u32 {
        match self {
            Bool => 1,
            BitField { width, .. } => width.into(),
            _ => 8 * self.bytes(),
        }
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Char | SChar | Short | Int | Long32 | Long | LongLong | Int128)
            || matches!(self, BitField { signed: true, .. })
    }

    /// The value of this type that `value` converts to, extended to 64 bits again.
    pub fn wrap(self, value: i64) -> i64 {
        self.reduce(value.into()) as i64
    }

    /// The value of this type that `number` converts to. An `i128` cannot hold the upper half of
    /// the values of `UInt128`, so those appear as the negative numbers that have the same bits.
    pub fn reduce(self, number: i128) -> i128 {
        let unused_bits = 128 - self.width();
        match self {
            Bool => (number != 0).into(),
            _ if self.is_signed() => number << unused_bits >> unused_bits,
            _ => ((number as u128) << unused_bits >> unused_bits) as i128,
        }
    }

    /// The number that these 64 bits stand for in this type. Both types of 128 bits extend the sign.
    pub fn exact(self, value: i64) -> i128 {
        if self.is_signed() || self == UInt128 { value.into() } else { (value as u64).into() }
    }

    pub fn holds(self, number: i128) -> bool {
        self.reduce(number) == number
    }

    /// The type after the integer promotions.
    pub fn promoted(self) -> Integer {
        if self.bytes() < 4 { Int } else { self }
    }

    /// The type that the usual arithmetic conversions bring both to.
    pub fn common(self, other: Integer) -> Integer {
        let (a, b) = (self.promoted(), other.promoted());
        let (lower, higher) = if a.position() < b.position() { (a, b) } else { (b, a) };
        // A signed type may rank higher, yet be unable to hold the other's values.
        if !lower.is_signed() && lower.width() == higher.width() {
            higher.unsigned()
        } else {
            higher
        }
    }
}

/// A real floating type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Floating {
    Float,
    Double,
    LongDouble,
}

impl Floating {
    pub const ALL: [Floating; 3] = [Floating::Float, Floating::Double, Floating::LongDouble];

    pub fn name(self) -> &'static str {
        ["float", "double", "long double"][self as usize]
    }

    pub fn bytes(self) -> u32 {
        4 << self as u32
    }

    /// The nearest value of this type.
    pub fn round(self, value: f64) -> f64 {
        if self == Floating::Float { (value as f32).into() } else { value }
    }
}
