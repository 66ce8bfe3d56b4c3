//! Stack frames, which textbooks also call activation records.
//!
//! A frame is the part of the stack that belongs to one call of a function. The function's prologue
//! allocates it, and its epilogue frees it. See Appel, Modern Compiler Implementation, chapter 6.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Address, Class, InstKind, Operand, Reg, RegSet, Var};

/// What `rsp` must be a multiple of at a call.
pub const STACK_ALIGNMENT: u32 = 16;

/// The smallest size of the guard page below the stack. Lowering `rsp` by more than this in one
/// step could skip over it.
pub const PAGE_BYTES: u32 = 4096;

/// The room that each object of [`Frame::by_value`] has.
pub const BY_VALUE_BYTES: u32 = 16;

/// A function's part of the stack. From high addresses to low, the stack holds: the `Incoming`
/// area; the return address; the caller's rbp, if there is a frame pointer, which points here; the
/// saved general registers; the saved vector registers, at a multiple of 16; the `Local` area; the
/// `Dynamic` area; the padding; and the `Outgoing` area, where rsp points.
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Frame {
    /// Whether rbp points at the frame. In `x86-selected` this asks for a frame pointer, and for
    /// the frame to stay until the function returns.
    pub frame_pointer: bool,
    /// Whether it has a `Dynamic` area. Then `rsp` moves as the function runs, so the frame needs
    /// a frame pointer.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_dynamic: bool,
    /// The callee-saved registers that the function writes, apart from the frame pointer.
    pub saved: RegSet,
    /// The size of the `Local` area, in bytes.
    pub locals: u32,
    /// Whether the `Local` area must start at a multiple of 16, for an object in it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub aligns_locals: bool,
    /// Unused bytes that align the frame.
    pub padding: u32,
    /// The size of the `Outgoing` area, in bytes.
    pub outgoing: u32,
    /// Whether no value will move to a slot any more, so that the code may rely on what the
    /// processor does: a write of 4 bytes to a register clears the rest. From `x86-framed` on.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub zero_extends: bool,
    /// With `-g`, where the stack objects lie. Only debuggers and pictures use this.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub objects: Vec<FrameObject>,
    /// Small objects that are passed or returned by value, in the order of their offsets. Each is
    /// named by the variable that a `lea` gives its address, and is reached in no other way.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub by_value: Vec<FrameObject>,
}

/// A stack object of `tac`, and its offset in the `Local` area.
#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FrameObject {
    pub name: Var,
    pub offset: u32,
    /// Its size, if that is known. Only pictures use this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bytes: Option<u32>,
}

/// A part of the stack that holds slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum Area {
    /// The function's own objects and values.
    Local,
    /// The arguments that it was given.
    Incoming,
    /// The arguments of the calls that it makes.
    Outgoing,
    /// What it allocates as it runs. This area is empty after the prologue, and grows downwards as
    /// `rsp` is lowered, so its start is the newest allocation. It holds no slots.
    Dynamic,
}

/// A place on the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Slot {
    pub area: Area,
    /// How many bytes it lies above the lowest address of its area.
    pub offset: u32,
    /// The variable that it holds. Only comments use this.
    #[serde(default)]
    pub var: Option<Var>,
}

impl Frame {
    /// Adds room for an object to the `Local` area, and returns its address.
    pub fn add_object(&mut self, bytes: u32, align: u32) -> Address {
        let offset = self.locals.next_multiple_of(align);
        self.locals = offset + bytes;
        self.aligns_locals |= align >= STACK_ALIGNMENT;
        Address::in_frame(Area::Local, offset)
    }

    /// Adds an object to [`Frame::by_value`], and returns the `lea` that makes `pointer` its address.
    pub fn add_by_value(&mut self, pointer: Var) -> InstKind {
        let address = self.add_object(BY_VALUE_BYTES, 8);
        let offset = address.offset as u32;
        self.by_value.push(FrameObject { name: pointer, offset, bytes: None });
        InstKind::lea(pointer, address)
    }

    /// The bytes from the start of the `Local` area up to where `rsp` was before the call.
    pub fn above_locals(&self) -> u32 {
        8 + self.depth() - self.padding - self.outgoing
    }

    /// The registers that the prologue pushes, in order.
    pub fn pushed(&self) -> impl DoubleEndedIterator<Item = Reg> + use<> {
        let general = self.saved & Class::General.registers();
        self.frame_pointer.then_some(Reg::Rbp).into_iter().chain(general.iter())
    }

    /// The saved registers that cannot be pushed, each with its place between the prologue and the
    /// epilogue.
    pub fn stored(&self) -> impl Iterator<Item = (Reg, Address)> + use<> {
        let offsets = (self.locals + self.padding + self.outgoing..).step_by(16);
        let places = offsets.map(|offset| Address::at(Reg::Rsp, offset as i32));
        (self.saved & Class::Vector.registers()).iter().zip(places)
    }

    /// The bytes below the pushed registers.
    pub fn reserved(&self) -> u32 {
        let stored = 16 * (self.saved & Class::Vector.registers()).len() as u32;
        let gap = if stored > 0 { (8 + self.pushed_bytes()) % STACK_ALIGNMENT } else { 0 };
        gap + stored + self.locals + self.padding + self.outgoing
    }

    /// The bytes between `rsp` and the return address, while the `Dynamic` area is empty.
    #[inline]
    pub fn depth(&self) -> u32 {
        self.pushed_bytes() + self.reserved()
    }

    #[inline]
    fn pushed_bytes(&self) -> u32 {
        let general = self.saved & Class::General.registers();
        8 * (u32::from(self.frame_pointer) + general.len() as u32)
    }

    /// Whether the instruction is a `mov rsp, ...`, by which the `Dynamic` area grows or shrinks.
    pub fn is_resized_by(&self, kind: &InstKind) -> bool {
        self.is_dynamic && matches!(kind, InstKind::Mov { dest: Operand::Reg(Reg::Rsp), .. })
    }

    /// The instruction that frees the whole `Dynamic` area, with which the epilogue then starts.
    pub fn free_dynamic_area(&self) -> Option<InstKind> {
        let bottom = Address::at(Reg::Rbp, 8 - self.depth() as i32);
        self.is_dynamic.then(|| InstKind::lea(Reg::Rsp, bottom))
    }

    /// Whether the prologue must have run before this instruction does.
    pub fn is_needed_by(&self, kind: &InstKind) -> bool {
        let mut is_needed = matches!(kind, InstKind::Call { .. }) || self.is_resized_by(kind);
        kind.operands(|operand, role, _| {
            let is_saved = matches!(*operand, Operand::Reg(reg) if self.saved.contains(reg));
            is_needed |= operand.is_in_frame() || (is_saved && role.writes());
        });
        is_needed
    }

    /// An address as the processor takes it between the prologue and the epilogue, with a register
    /// for its area.
    #[inline]
    pub fn resolve(&self, address: Address) -> Address {
        let Some(area) = address.area else { return address };
        let (base, start) = self.locate(Slot { area, offset: 0, var: None });
        Address { area: None, base: Some(base.into()), offset: start + address.offset, ..address }
    }

    /// The register, and the distance from it, at which `slot` lies between the prologue and the
    /// epilogue.
    #[inline]
    pub fn locate(&self, slot: Slot) -> (Reg, i32) {
        let area = match slot.area {
            Area::Outgoing => 0,
            Area::Local | Area::Dynamic => self.outgoing + self.padding,
            Area::Incoming => self.depth() + 8,
        };
        let above_rsp = (area + slot.offset) as i32;
        if self.frame_pointer && matches!(slot.area, Area::Local | Area::Incoming) {
            (Reg::Rbp, above_rsp - (self.depth() - 8) as i32)
        } else {
            (Reg::Rsp, above_rsp)
        }
    }
}
