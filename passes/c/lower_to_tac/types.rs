//! What C's types become.

use rustc_hash::FxHashSet;

use super::long_double;
use crate::lang::c::{Floating, Kind, Layouts, Type};
use crate::lang::tac::{MemoryType, Passing, Shape, Ty};

/// Whether a variable of `tac` can hold a value of this type.
pub fn fits_variable(ty: Type) -> bool {
    ty.is_scalar() && !is_aggregate(ty)
}

/// Whether a value of this type is copied and passed as bytes in memory.
pub fn is_aggregate(ty: Type) -> bool {
    matches!(ty.kind(), Kind::Record(_) | Kind::Floating(Floating::LongDouble))
}

/// How a scalar lies in memory. For any other type, it is how its address does.
pub fn memory_type(ty: Type) -> MemoryType {
    match ty.kind() {
        Kind::Integer(which) => match (which.bytes(), which.is_signed()) {
            (1, true) => MemoryType::I8,
            (1, false) => MemoryType::U8,
            (2, true) => MemoryType::I16,
            (2, false) => MemoryType::U16,
            (4, _) => MemoryType::I32,
            _ => MemoryType::I64,
        },
        Kind::Floating(Floating::Float) => MemoryType::F32,
        Kind::Floating(Floating::Double) => MemoryType::F64,
        _ => MemoryType::I64,
    }
}

pub fn lower_type(ty: Type) -> Ty {
    memory_type(ty).ty()
}

pub fn is_signed(ty: Type) -> bool {
    ty.as_integer().is_some_and(|which| which.is_signed())
}

/// The size of an object, which `c-supported` keeps small.
pub fn bytes(ty: Type, layouts: &Layouts) -> u32 {
    layouts.size(ty).expect("an object's type is complete") as u32
}

/// How many bytes a copy of a value moves.
pub fn value_bytes(ty: Type, layouts: &Layouts) -> u32 {
    if ty.bare() == Type::LONG_DOUBLE { long_double::VALUE_BYTES } else { bytes(ty, layouts) }
}

/// The alignment of a variable. System V gives an array of 16 bytes or more at least 16.
pub fn alignment(ty: Type, asked: Option<u32>, layouts: &Layouts) -> u32 {
    let least = if ty.element().is_some() && bytes(ty, layouts) >= 16 { 16 } else { 1 };
    layouts.align(ty).max(asked.unwrap_or(1)).max(least)
}

/// How values of these types are passed and returned.
pub fn passing(
    args: impl Iterator<Item = Type>,
    result: Type,
    fixed: Option<usize>,
    layouts: &Layouts,
) -> Passing {
    let mut shapes: Vec<_> = args.map(|ty| shape(ty, layouts)).collect();
    while shapes.pop_if(|shape| shape.is_none()).is_some() {}
    Passing { shapes, result: shape(result, layouts), fixed }
}

/// The shape of an [aggregate](is_aggregate).
pub fn shape(ty: Type, layouts: &Layouts) -> Option<Shape> {
    let size = is_aggregate(ty).then(|| bytes(ty, layouts))?;
    let mut cells = Vec::new();
    let mut pending = if size <= 16 { vec![(0, ty)] } else { Vec::new() };
    // Unions of unions would otherwise be walked exponentially often.
    let mut seen = FxHashSet::default();
    while let Some((offset, ty)) = pending.pop() {
        match ty.kind() {
            _ if !seen.insert((offset, ty)) => {}
            Kind::Array(element, length) => {
                let (stride, length) = (bytes(element, layouts), length.unwrap_or(0) as u32);
                pending.extend((0..length.min(16)).map(|index| (offset + index * stride, element)));
            }
            Kind::Record(_) => {
                for field in &layouts.get(ty)?.fields {
                    let start = offset + field.spot.offset as u32;
                    match field.spot.bits {
                        Some(bits) => {
                            pending.extend((0..bits.bytes()).map(|at| (start + at, Type::CHAR)))
                        }
                        None => pending.push((start, field.ty)),
                    }
                }
            }
            Kind::Floating(Floating::LongDouble) => {}
            _ => cells.push((offset, memory_type(ty))),
        }
    }
    cells.sort_by_key(|&(offset, _)| offset);
    let extended = long_double::decides_passing(ty, layouts);
    // An alignment that a `typedef` has given makes no difference to how a value is passed.
    Some(Shape { bytes: size, align: layouts.align(ty.bare()), cells, extended })
}
