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

/// Places a bit-field whose type has `bits` bits. The record so far ends at the bit `free`, and
/// `aligned` is the first bit from there that suits the member.
///
/// Returns the field's first bit, the new end of the record, and the unit that is then open.
pub fn place(
    open: Option<Unit>,
    free: u64,
    aligned: u64,
    bits: u64,
    width: u8,
) -> (u64, u64, Option<Unit>) {
    let width = u64::from(width);
    let (start, end) = match open {
        None if width == 0 => return (free, free, None),
        Some(unit) if width == 0 && unit.bits == bits => return (free, free, None),
        Some(_) if width == 0 => return (aligned, aligned, None),
        Some(unit) if unit.bits == bits && unit.next + width <= free => (unit.next, free),
        Some(unit) if unit.bits == bits => (free, free + bits),
        _ => (aligned, aligned + bits),
    };
    (start, end, Some(Unit { bits, next: start + width }))
}
