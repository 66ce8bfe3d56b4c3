//! Bit-fields as Microsoft lays them out, which MinGW's gcc does too.
//!
//! A bit-field opens a whole unit of its declared type. Only the bit-fields that follow it at once,
//! with a type of the same size, may share that unit.

/// The unit of the member before, which is a bit-field. It ends where the record does so far.
#[derive(Clone, Copy)]
pub struct Unit {
    bits: u64,
    /// Its first bit that is not taken.
    next: u64,
}

/// The first bit from `free` that has the alignment that a member asks for, in bytes.
///
/// gcc tests the bit after the last bit-field, and not the end of its unit. If that one has the
/// alignment, it looks no further.
pub fn realigned(open: Option<Unit>, free: u64, align: u32) -> u64 {
    let bits = 8 * u64::from(align);
    if open.is_some_and(|unit| unit.next.is_multiple_of(bits)) {
        free
    } else {
        free.next_multiple_of(bits)
    }
}

/// Places a bit-field whose type has `bits` bits. The record so far ends at the bit `free`. A unit
/// that continues a run starts at `asked`, and any other where its type is `natural`ly aligned too.
///
/// Returns the field's first bit, the new end of the record, and the unit that is then open.
pub fn place(
    open: Option<Unit>,
    [free, asked]: [u64; 2],
    natural: u32,
    bits: u64,
    width: u64,
) -> (u64, u64, Option<Unit>) {
    let aligned = asked.next_multiple_of(8 * u64::from(natural));
    let (start, end) = match open {
        Some(unit) if width == 0 && unit.bits != bits => return (aligned, aligned, None),
        _ if width == 0 => return (asked, asked, None),
        Some(unit) if unit.bits == bits && unit.next + width <= free => (unit.next, free),
        Some(unit) if unit.bits == bits => (asked, asked + bits),
        _ => (aligned, aligned + bits),
    };
    (start, end, Some(Unit { bits, next: start + width }))
}
