//! Holds a program to what it promises about the bytes that it reserves.
//!
//! The optimiser relies on the classes of memory, and the collector on what is scanned. A broken
//! promise would show only there, and be blamed there. So each byte remembers its first use.

use rustc_hash::FxHashMap;

use super::Value;
use super::code::{Access, Format};
use super::objects::Objects;
use sic_core::framework::{Ending, Resource, Symbol, Violation};
use sic_core::require;

/// [`UNUSED`], or one more than the position of a byte's class.
type Mark = u16;
const UNUSED: Mark = 0;

/// About what it costs to keep a [`Reservation`], beside its marks.
const OVERHEAD: usize = 64;

struct Reservation {
    scanned: bool,
    marks: Box<[Mark]>,
}

pub struct Reserved {
    reservations: FxHashMap<Value, Reservation>,
    classes: Vec<Option<Symbol>>,
    marks: FxHashMap<Option<Symbol>, Mark>,
    /// How many more bytes the marks may take.
    room: usize,
}

impl Reserved {
    pub fn new(limit: usize) -> Reserved {
        let (reservations, classes, marks) = Default::default();
        Reserved { reservations, classes, marks, room: limit.saturating_mul(size_of::<Mark>()) }
    }

    pub fn reserve(
        &mut self,
        bytes: Value,
        scanned: bool,
        objects: &mut Objects,
    ) -> Result<Value, Ending> {
        let size = usize::try_from(bytes)
            .map_err(|_| Violation::new(format!("it reserves {bytes} bytes")))?;
        let base = objects.memory.allocate(size as u64)? as Value;
        self.adopt(base, size, scanned).map(|()| base)
    }

    /// Takes the `size` bytes at `base` for reserved, as when the runtime has made them.
    pub fn adopt(&mut self, base: Value, size: usize, scanned: bool) -> Result<(), Ending> {
        let room = self.room.checked_sub(OVERHEAD + size * size_of::<Mark>());
        self.room = room.ok_or(Ending::Exhausted(Resource::Memory))?;
        self.reservations.insert(base, Reservation { scanned, marks: vec![UNUSED; size].into() });
        Ok(())
    }

    pub fn load(
        &mut self,
        [base, index]: [Value; 2],
        access: Access,
        objects: &Objects,
    ) -> Result<Value, Violation> {
        let offset = offset(base, index, access)?;
        let value = objects.load((base as u64).wrapping_add(offset as u64), access.format)?;
        self.claim(base, offset, access)?;
        Ok(value)
    }

    pub fn store(
        &mut self,
        [base, index]: [Value; 2],
        access: Access,
        value: Value,
        objects: &mut Objects,
    ) -> Result<(), Violation> {
        let offset = offset(base, index, access)?;
        let Some(&Reservation { scanned, .. }) = self.reservations.get(&base) else {
            return Err(Violation::new("it writes to memory that it did not reserve"));
        };
        objects.store(base as u64 + offset as u64, access.format, value)?;
        let was_used = self.claim(base, offset, access)?;
        require!(
            access.class.is_some() || !was_used,
            "it writes to memory of no class that was already read or written"
        );
        let is_reference = !matches!(access.format, Format::Number(_)) && value != 0;
        require!(
            !is_reference || (scanned && offset.is_multiple_of(8)),
            "the collector would miss this reference, which is {}",
            if scanned { "not at a multiple of 8" } else { "in memory that is not scanned" }
        );
        Ok(())
    }

    /// Marks the bytes of an access, which is inside its object. Tells whether any was used before.
    fn claim(&mut self, base: Value, offset: usize, access: Access) -> Result<bool, Violation> {
        let Some(reservation) = self.reservations.get_mut(&base) else { return Ok(false) };
        let ours = *self.marks.entry(access.class).or_insert_with(|| {
            self.classes.push(access.class);
            // Any further classes share the last mark, and so are not told apart.
            Mark::try_from(self.classes.len()).unwrap_or(Mark::MAX)
        });
        let mut was_used = false;
        for mark in reservation.marks.iter_mut().skip(offset).take(access.format.bytes()) {
            require!(
                *mark == UNUSED || *mark == ours,
                "memory of {} overlaps that of {}, at offset {offset}",
                describe(access.class),
                describe(self.classes[usize::from(*mark) - 1])
            );
            was_used |= std::mem::replace(mark, ours) != UNUSED;
        }
        Ok(was_used)
    }
}

fn offset(base: Value, index: Value, access: Access) -> Result<usize, Violation> {
    require!(base != 0, "nothing checks for this: null reference");
    require!(index >= 0, "its index, {index}, is negative");
    Ok(access.offset as usize + index as usize * access.format.bytes())
}

fn describe(class: Option<Symbol>) -> String {
    class.map_or("no class".to_owned(), |class| format!("the class `{class}`"))
}
