//! What instructions work on: places, constants and memory.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Area, Reg, Size, Slot, Var};
use sic_core::framework::{Numbered, Symbol};

/// How far an address may lie from its symbol, so that the linker still reaches it in 32 bits.
pub const MAX_SYMBOL_OFFSET: u32 = 1 << 24;

/// The bytes that a float constant takes in memory: `andps` and `xorps` read this many, aligned.
pub const FLOAT_BYTES: usize = 16;

/// Where a value can live. These are also the first three forms of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum Place {
    Reg(Reg),
    /// A virtual register.
    Var(Var),
    Slot(Slot),
}

impl Place {
    /// A register's number in liveness: the real ones come first. A slot has none.
    #[inline]
    pub fn index(self) -> Option<usize> {
        match self {
            Place::Reg(reg) => Some(reg as usize),
            Place::Var(var) => Some(Reg::COUNT + var.index()),
            Place::Slot(_) => None,
        }
    }
}

/// What an instruction reads or writes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum Operand {
    Reg(Reg),
    /// A virtual register. There are as many as a function needs.
    Var(Var),
    Slot(Slot),
    /// An immediate: a constant, written as signed. For a float it is the float's bits, and for a
    /// vector the bits of each half. No instruction can hold those, so they lie in read-only data,
    /// and count as operands in memory.
    Imm(i64),
    /// The memory at an address.
    Mem(Box<Address>),
}

/// The address `base + index * scale + offset`, or `symbol + offset`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Address {
    /// A function or data. It is reached relative to rip, which allows no base or index.
    pub symbol: Option<Symbol>,
    /// A part of the frame, whose start serves as the base.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub area: Option<Area>,
    pub base: Option<Place>,
    pub index: Option<Place>,
    pub scale: Size,
    pub offset: i32,
}

impl Address {
    /// The address `base + offset`.
    #[inline]
    pub fn at(base: impl Into<Place>, offset: i32) -> Address {
        Address { base: Some(base.into()), offset, ..Address::default() }
    }

    /// The address of a function or of data.
    pub fn of(symbol: Symbol) -> Address {
        Address { symbol: Some(symbol), ..Address::default() }
    }

    /// The address `offset` bytes into a part of the frame.
    pub fn in_frame(area: Area, offset: u32) -> Address {
        Address { area: Some(area), offset: offset as i32, ..Address::default() }
    }

    /// The address `bytes` further on.
    pub fn plus(self, bytes: u32) -> Address {
        Address { offset: self.offset + bytes as i32, ..self }
    }

    /// Its base and index.
    #[inline]
    pub fn places(&self) -> impl Iterator<Item = Place> + use<> {
        self.base.into_iter().chain(self.index)
    }

    /// Whether its base and index are real registers, as the processor needs.
    pub fn is_encodable(&self) -> bool {
        self.places().all(|place| matches!(place, Place::Reg(_)))
    }
}

impl Operand {
    /// The place, if it is one.
    #[inline]
    pub fn place(&self) -> Option<Place> {
        match *self {
            Operand::Reg(reg) => Some(Place::Reg(reg)),
            Operand::Var(var) => Some(Place::Var(var)),
            Operand::Slot(slot) => Some(Place::Slot(slot)),
            Operand::Imm(_) | Operand::Mem(_) => None,
        }
    }

    /// The places that it names, by itself or in its address.
    #[inline]
    pub fn places(&self) -> impl Iterator<Item = Place> + use<> {
        let (first, second) = match self {
            Operand::Mem(address) => (address.base, address.index),
            _ => (self.place(), None),
        };
        first.into_iter().chain(second)
    }

    /// Visits the same places, which is quicker than to iterate over them.
    #[inline]
    pub fn visit_places(&self, mut visit: impl FnMut(Place)) {
        match *self {
            Operand::Reg(reg) => visit(Place::Reg(reg)),
            Operand::Var(var) => visit(Place::Var(var)),
            Operand::Slot(slot) => visit(Place::Slot(slot)),
            Operand::Imm(_) => {}
            Operand::Mem(ref address) => address.places().for_each(visit),
        }
    }

    /// Replaces each place that it names.
    #[inline]
    pub fn map_places(&mut self, mut replace: impl FnMut(Place) -> Place) {
        match *self {
            Operand::Reg(reg) => *self = replace(Place::Reg(reg)).into(),
            Operand::Var(var) => *self = replace(Place::Var(var)).into(),
            Operand::Slot(slot) => *self = replace(Place::Slot(slot)).into(),
            Operand::Imm(_) => {}
            Operand::Mem(ref mut address) => {
                address.base = address.base.map(&mut replace);
                address.index = address.index.map(&mut replace);
            }
        }
    }

    /// Whether it is a slot or other memory.
    #[inline]
    pub fn is_in_memory(&self) -> bool {
        matches!(self, Operand::Slot(_) | Operand::Mem(_))
    }

    /// Whether it is a slot, or other memory that is reached from the frame.
    pub fn is_in_frame(&self) -> bool {
        match self {
            Operand::Mem(address) => address.area.is_some(),
            _ => matches!(self, Operand::Slot(_)),
        }
    }

    /// Whether it is a constant.
    pub fn is_imm(&self) -> bool {
        matches!(self, Operand::Imm(_))
    }

    /// Whether it is a constant beyond 32 bits, which only a move to a register can hold.
    #[inline]
    pub fn is_wide_imm(&self) -> bool {
        matches!(*self, Operand::Imm(value) if !Size::Dword.holds(value))
    }
}

impl From<Reg> for Place {
    fn from(reg: Reg) -> Place {
        Place::Reg(reg)
    }
}

impl From<Var> for Place {
    fn from(var: Var) -> Place {
        Place::Var(var)
    }
}

impl<P: Into<Place>> From<P> for Operand {
    fn from(place: P) -> Operand {
        match place.into() {
            Place::Reg(reg) => Operand::Reg(reg),
            Place::Var(var) => Operand::Var(var),
            Place::Slot(slot) => Operand::Slot(slot),
        }
    }
}

impl From<Address> for Operand {
    fn from(address: Address) -> Operand {
        Operand::Mem(Box::new(address))
    }
}
