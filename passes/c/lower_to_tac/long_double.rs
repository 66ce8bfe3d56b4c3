//! Where a `long double` differs from a record of 16 bytes.

use rustc_hash::FxHashMap;

use super::types::bytes;
use crate::lang::c::{Bytes, Floating, Kind, Layouts, Type};

/// How many of its bytes hold its value. An assignment leaves the others as they were.
pub const VALUE_BYTES: u32 = 10;

/// A constant as it lies in memory.
pub fn image(significand: u64, top: u16) -> Bytes {
    Bytes::new(&(u128::from(top) << 64 | u128::from(significand)).to_le_bytes())
}

/// Whether a value of this type is small enough for registers, but is kept out of the usual ones by
/// a `long double`. That is so of any that holds one, unless it is a union that covers both halves
/// of the `long double` with integers.
pub fn decides_passing(ty: Type, layouts: &Layouts) -> bool {
    layouts.has_long_double(ty)
        && bytes(ty, layouts) == 16
        && Classifier { layouts, known: FxHashMap::default() }.classes(ty, 0) != [Class::Integer; 2]
}

/// What 8 bytes of a record hold. See the System V ABI for AMD64, section 3.2.3.
#[derive(Clone, Copy, PartialEq)]
enum Class {
    Nothing,
    Integer,
    Float,
    LongDouble,
    Memory,
}

/// The class of 8 bytes that two members share. With three members, the order matters.
fn merged(a: Class, b: Class) -> Class {
    match (a, b) {
        _ if a == b => a,
        (Class::Nothing, other) | (other, Class::Nothing) => other,
        (Class::Memory, _) | (_, Class::Memory) => Class::Memory,
        (Class::Integer, _) | (_, Class::Integer) => Class::Integer,
        _ => Class::Memory,
    }
}

struct Classifier<'a> {
    layouts: &'a Layouts,
    /// Unions of unions would otherwise be walked exponentially often.
    known: FxHashMap<(Type, u32), [Class; 2]>,
}

/// The classes of both halves, if only `count` bytes at `offset` hold anything.
fn covering(class: Class, offset: u32, count: u32) -> [Class; 2] {
    let is_covered = [offset < 8, offset + count > 8].map(|reaches| reaches && count > 0);
    is_covered.map(|is_covered| if is_covered { class } else { Class::Nothing })
}

impl Classifier<'_> {
    /// The classes that a part of type `ty` at `offset` gives to the two halves of the whole.
    fn classes(&mut self, ty: Type, offset: u32) -> [Class; 2] {
        if let Some(&known) = self.known.get(&(ty, offset)) {
            return known;
        }
        let layouts = self.layouts;
        let size = layouts.size(ty).unwrap_or(0) as u32;
        let parts: Vec<[Class; 2]> = match ty.kind() {
            Kind::Floating(Floating::LongDouble) => return [Class::LongDouble; 2],
            Kind::Floating(_) => return covering(Class::Float, offset, size),
            Kind::Array(element, _) => {
                let starts =
                    (offset..offset + size).step_by(bytes(element, layouts).max(1) as usize);
                starts.map(|start| self.classes(element, start)).collect()
            }
            Kind::Record(_) => {
                let fields = layouts.get(ty).into_iter().flat_map(|layout| &layout.fields);
                let classes = fields.map(|field| {
                    let start = offset + field.spot.offset as u32;
                    match field.spot.bits {
                        Some(bits) => covering(Class::Integer, start, bits.bytes()),
                        None => self.classes(field.ty, start),
                    }
                });
                classes.collect()
            }
            _ => return covering(Class::Integer, offset, size),
        };
        let merge = |a: [Class; 2], b: [Class; 2]| [merged(a[0], b[0]), merged(a[1], b[1])];
        let classes = match parts.into_iter().fold([Class::Nothing; 2], merge) {
            // No register takes the upper half of a `long double` alone.
            [low, Class::LongDouble] if low != Class::LongDouble => [Class::Memory; 2],
            classes => classes,
        };
        self.known.insert((ty, offset), classes);
        classes
    }
}
