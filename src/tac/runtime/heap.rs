//! The objects that a program can address: its data, what it allocates, and what `tac` stacks.
//!
//! Each lies in a window of addresses that is wider than any index can reach. So an access beyond
//! an object never lands in a neighbour, and is a fault. The window of an object that is gone stays
//! empty for a long while, so a late use of it is a fault too.

use std::collections::VecDeque;
use std::ops::Range;

use super::Class;
use sic_core::framework::{Ending, Resource, Violation};

/// The stack that Linux gives a program. One whose objects need more overflows it at every stage.
const STACK_BYTES: u64 = 8 << 20;

/// The address of the first window.
const START: u64 = 1 << 62;
/// An `int` times the size of an element reaches 2^34 bytes in each direction.
const WINDOW: u64 = 1 << 36;
const MOST_OBJECTS: usize = (START / WINDOW) as usize - 1;
/// How many windows stay empty before the oldest is used again.
const QUARANTINE: usize = 1 << 16;
/// About what it costs the interpreter to keep an object, beside its bytes.
const OVERHEAD: usize = 32;

/// Where an object comes from, or where it went.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Writable data, or an object that the collector would look after.
    Lasting,
    /// Read-only data.
    Constant,
    /// It is the program's to free.
    Allocated,
    /// It goes when its function returns.
    Stacked,
    /// It was `Allocated`.
    Freed,
    /// It was `Stacked`, and its function has returned.
    Popped,
    /// It was `Stacked`, and its block or its expression has ended.
    OutOfScope,
}

pub(super) struct Object {
    pub kind: Kind,
    pub address: u64,
    pub bytes: Box<[u8]>,
    /// For each byte, the bits that nothing has written. It is empty while there are none.
    pub undefined: Box<[u8]>,
    /// For each byte, the alias class that wrote it, or 0. It is empty until some class does.
    pub classes: Box<[Class]>,
}

pub(super) struct Heap {
    objects: Vec<Object>,
    gone: VecDeque<usize>,
    /// How many more bytes may be taken.
    room: usize,
    /// How much the live `Stacked` objects take.
    stacked_bytes: u64,
    /// Whether objects lie in the opposite order, and at odd places in their windows. A window is
    /// then used again at once, as a real stack or `malloc` would do.
    is_scattered: bool,
}

impl Heap {
    pub fn new(room: usize, is_scattered: bool) -> Heap {
        Heap { objects: Vec::new(), gone: VecDeque::new(), room, stacked_bytes: 0, is_scattered }
    }

    /// Whether an address is the heap's to judge.
    #[inline]
    pub fn spans(address: u64) -> bool {
        (START - WINDOW / 2..2 * START).contains(&address)
    }

    /// The window of the object at a position, or the other way round.
    #[inline]
    fn turned(&self, index: usize) -> usize {
        if self.is_scattered { index ^ MOST_OBJECTS } else { index }
    }

    /// Makes an object of `size` zeros.
    pub fn allocate(&mut self, kind: Kind, size: u64, align: u64) -> Result<&mut Object, Ending> {
        if kind == Kind::Stacked && self.stacked_bytes.saturating_add(size) > STACK_BYTES {
            return Err(Ending::Exhausted(Resource::Stack));
        }
        let fits = size < WINDOW / 4 && self.objects.len() < MOST_OBJECTS;
        let cost = OVERHEAD.saturating_add(size.try_into().unwrap_or(usize::MAX));
        let room = self.room.checked_sub(cost).filter(|_| fits);
        self.room = room.ok_or(Ending::Exhausted(Resource::Memory))?;

        self.stacked_bytes += if kind == Kind::Stacked { size } else { 0 };

        let reused = match self.gone.len() {
            _ if self.is_scattered => self.gone.pop_back(),
            ..=QUARANTINE => None,
            _ => self.gone.pop_front(),
        };
        let index = reused.unwrap_or(self.objects.len());
        let offset = if self.is_scattered { align * (2 * (index as u64 % 4093) + 1) } else { 0 };
        let address = START + WINDOW * self.turned(index) as u64 + offset;
        let (bytes, (undefined, classes)) = (vec![0; size as usize].into(), Default::default());
        let object = Object { kind, address, bytes, undefined, classes };
        match reused {
            Some(index) => self.objects[index] = object,
            None => self.objects.push(object),
        }
        Ok(&mut self.objects[index])
    }

    /// Ends the life of the object at `address`, which becomes of the kind `gone`.
    pub fn release(&mut self, address: u64, gone: Kind) {
        let index = self.index(address);
        if self.objects[index].kind == Kind::Stacked {
            self.stacked_bytes -= self.objects[index].bytes.len() as u64;
        }
        self.room += OVERHEAD + self.objects[index].bytes.len();
        let (bytes, undefined, classes) = Default::default();
        self.objects[index] = Object { kind: gone, address, bytes, undefined, classes };
        self.gone.push_back(index);
    }

    /// The object that `address` is in or near.
    #[inline]
    pub fn nearest(&self, address: u64) -> Option<&Object> {
        self.objects.get(self.index(address))
    }

    #[inline]
    fn index(&self, address: u64) -> usize {
        self.turned((address.wrapping_sub(START - WINDOW / 2) / WINDOW) as usize)
    }

    /// The object that holds all of the `size` bytes at `address`, and their place in it.
    #[inline]
    pub fn locate(&self, address: u64, size: usize) -> Result<(&Object, Range<usize>), Violation> {
        if let Some(object) = self.nearest(address) {
            let offset = address.wrapping_sub(object.address).try_into().unwrap_or(usize::MAX);
            if offset.saturating_add(size) <= object.bytes.len() {
                return Ok((object, offset..offset + size));
            }
        }
        Err(self.outside(address, size))
    }

    /// The same, for writing.
    #[inline]
    pub fn locate_mut(
        &mut self,
        address: u64,
        size: usize,
    ) -> Result<(&mut Object, Range<usize>), Violation> {
        let (object, range) = self.locate(address, size)?;
        sic_core::require!(
            object.kind != Kind::Constant,
            "it writes to read-only data, at {address:#x}"
        );
        let index = self.index(address);
        Ok((&mut self.objects[index], range))
    }

    #[cold]
    fn outside(&self, address: u64, size: usize) -> Violation {
        Violation::new(match self.nearest(address) {
            Some(Object { kind: Kind::Freed, .. }) => {
                "it uses memory that has been freed".to_owned()
            }
            Some(Object { kind: Kind::Popped, .. }) => {
                "it uses an object of a function that has returned".to_owned()
            }
            Some(Object { kind: Kind::OutOfScope, .. }) => {
                "it uses an object whose block or expression has ended".to_owned()
            }
            Some(object) => format!(
                "it uses {size} bytes at offset {} of an object of {} bytes",
                address.wrapping_sub(object.address) as i64,
                object.bytes.len()
            ),
            None => {
                format!("it uses the address {address:#x}, which is outside the program's memory")
            }
        })
    }
}
