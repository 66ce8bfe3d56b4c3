//! The addresses of a program's functions and data, and the bytes of that data and of its heap.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::heap::{Heap, Kind};
use super::{HEADER_BYTES, library};
use crate::{Datum, Globals, Item, THREAD_POINTER};
use sic_core::framework::{Ending, Resource, Symbol, Violation};

/// Functions have addresses from here, though no bytes. They are above 4 GiB, like the objects', so
/// that an address that was cut to 32 bits leads nowhere.
const CODE: u64 = 0x5500_0000_0000;
const CODE_BYTES: u64 = 1 << 40;
const CODE_SPACING: u64 = 16;

/// A value as a trace has it. What may be an address is left out, since passes move things about.
pub fn traced(value: i64) -> Option<i64> {
    let is_address =
        (CODE..CODE + CODE_BYTES).contains(&(value as u64)) || Heap::spans(value as u64);
    (!is_address).then_some(value)
}

/// All that a program can address, except the x86 machine's stack.
pub struct Memory {
    pub(super) addresses: FxHashMap<Symbol, u64>,
    pub(super) heap: Heap,
    /// The address of the first function.
    code: u64,
    functions: usize,
    image: Image,
    /// Copies of the parts of the x86 machine's stack that a service is reading.
    lent: Vec<Image>,
}

/// Data that an assembler has laid out.
#[derive(Default)]
struct Image {
    /// The address of the first byte.
    start: u64,
    /// The read-only data, then the writable.
    bytes: Vec<u8>,
    writable_from: usize,
}

impl Memory {
    /// Gives an address to each of `functions`, and makes an object of each datum.
    ///
    /// All objects together get `limit` bytes.
    pub fn new(
        functions: impl Iterator<Item = Symbol>,
        globals: &Globals,
        limit: usize,
    ) -> Result<Memory, Ending> {
        Memory::laid_out(functions, globals, limit, false)
    }

    /// The same, with [other addresses](sic_core::framework::Host::varies_addresses) for everything
    /// if `is_scattered`.
    pub fn laid_out(
        functions: impl Iterator<Item = Symbol>,
        globals: &Globals,
        limit: usize,
        is_scattered: bool,
    ) -> Result<Memory, Ending> {
        let code = CODE + if is_scattered { 0x1234_5670 } else { 0 };
        let addresses: FxHashMap<_, _> =
            functions.zip((code..).step_by(CODE_SPACING as usize)).collect();
        let (functions, heap) = (addresses.len(), Heap::new(limit, is_scattered));
        let (image, lent) = Default::default();
        let mut memory = Memory { addresses, heap, code, functions, image, lent };
        for &symbol in &globals.outside_data {
            let bytes = library::datum(symbol.as_str()).map(u64::to_le_bytes);
            memory.named_object(symbol, Kind::Lasting, || bytes.into_iter().flatten().collect())?;
        }
        for datum in &globals.data {
            let object =
                memory.heap.allocate(Kind::Lasting, datum.bytes() as u64, datum.align.into())?;
            memory.addresses.insert(datum.symbol, object.address);
        }
        for alias in globals.aliases() {
            memory.addresses.insert(alias.symbol, memory.address(alias.target)?);
        }
        memory.addresses.insert(THREAD_POINTER.into(), 0);
        globals.data.iter().try_for_each(|datum| memory.initialise(datum))?;
        Ok(memory)
    }

    /// Data that is already laid out from the address `start`, with no symbols.
    ///
    /// The heap gets what the data leaves of `limit` bytes.
    pub fn from_image(start: u64, bytes: Vec<u8>, writable_from: usize, limit: usize) -> Memory {
        let heap = Heap::new(limit.saturating_sub(bytes.len()), false);
        let (addresses, image) = (FxHashMap::default(), Image { start, bytes, writable_from });
        Memory { addresses, heap, code: CODE, functions: 0, image, lent: Vec::new() }
    }

    fn initialise(&mut self, datum: &Datum) -> Result<(), Violation> {
        let start = self.address(datum.symbol)?;
        let mut next = start;
        for item in &datum.items {
            let bytes: &[u8] = match item {
                Item::Text { text } => text.as_bytes(),
                Item::Bytes { bytes } => bytes,
                Item::Int { cell, value } => &value.to_le_bytes()[..cell.bytes()],
                Item::Address { symbol, offset } => {
                    &self.address(*symbol)?.wrapping_add_signed(*offset).to_le_bytes()
                }
                Item::Zeros { .. } => &[],
            };
            self.bytes_mut(next, bytes.len())?.copy_from_slice(bytes);
            next += item.bytes() as u64;
        }
        if !datum.writable {
            self.heap.locate_mut(start, 0)?.0.kind = Kind::Constant;
        }
        Ok(())
    }

    /// The address of a function or datum.
    pub fn address(&self, symbol: Symbol) -> Result<u64, Violation> {
        self.addresses
            .get(&symbol)
            .copied()
            .ok_or_else(|| Violation::new(format!("`{symbol}` is not defined")))
    }

    /// The position, among those given to [`Memory::new`], of the function at `address`.
    pub fn function_at(&self, address: u64) -> Result<usize, Violation> {
        let offset = address.wrapping_sub(self.code);
        let index = (offset / CODE_SPACING) as usize;
        sic_core::require!(
            offset.is_multiple_of(CODE_SPACING) && index < self.functions,
            "no function is at {address:#x}"
        );
        Ok(index)
    }

    /// The `size` bytes at `address`, at most 8, as an unsigned number.
    #[inline]
    pub fn load(&self, address: u64, size: usize) -> Result<u64, Violation> {
        let mut bytes = [0; 8];
        bytes[..size].copy_from_slice(self.bytes(address, size)?);
        Ok(u64::from_le_bytes(bytes))
    }

    /// Writes the low `size` bytes of `value` at `address`.
    #[inline]
    pub fn store(&mut self, address: u64, size: usize, value: u64) -> Result<(), Violation> {
        self.bytes_mut(address, size)?.copy_from_slice(&value.to_le_bytes()[..size]);
        Ok(())
    }

    /// The address of a new object of `size` zeros.
    pub fn allocate(&mut self, size: u64) -> Result<u64, Ending> {
        Ok(self.heap.allocate(Kind::Lasting, size, 16)?.address)
    }

    /// The bytes of the string, or of the array of bytes, at `address`.
    pub fn string(&self, address: u64) -> Result<&[u8], Violation> {
        let length = self.load(address, 4)? as usize;
        self.written_bytes(address + HEADER_BYTES, length)
    }

    /// The address of a new string of these bytes.
    pub fn new_string(&mut self, bytes: &[u8]) -> Result<u64, Ending> {
        let length = i32::try_from(bytes.len()).or(Err(Ending::Exhausted(Resource::Memory)))?;
        let address = self.allocate(HEADER_BYTES + length as u64)?;
        self.store(address, 4, length as u64)?;
        self.bytes_mut(address + HEADER_BYTES, bytes.len())?.copy_from_slice(bytes);
        Ok(address)
    }

    /// The bytes from `address` up to the next zero.
    pub fn text(&self, address: u64) -> Result<&[u8], Violation> {
        let mut length = 0;
        while self.load(address.wrapping_add(length), 1)? != 0 {
            length += 1;
        }
        self.written_bytes(address, length as usize)
    }

    /// The `count` bytes at `address`, all of which must have been written.
    pub fn written_bytes(&self, address: u64, count: usize) -> Result<&[u8], Violation> {
        if count == 0 {
            return Ok(&[]);
        }
        if let Some(bytes) =
            self.lent.iter().chain([&self.image]).find_map(|it| it.get(address, count))
        {
            return Ok(bytes);
        }
        let (object, range) = self.heap.locate(address, count)?;
        let undefined = object.undefined.get(range.clone()).unwrap_or_default();
        sic_core::require!(
            undefined.iter().all(|&bits| bits == 0),
            "it gives the runtime memory that nothing has written, at {address:#x}"
        );
        Ok(&object.bytes[range])
    }

    /// Lets a service read `bytes` at the address `start`, which is not in this memory, until
    /// [`take_back`](Memory::take_back).
    pub fn lend(&mut self, start: u64, bytes: Vec<u8>) {
        self.lent.push(Image { start, writable_from: bytes.len(), bytes });
    }

    /// Forgets all that was [lent](Memory::lend).
    pub fn take_back(&mut self) {
        self.lent.clear();
    }

    #[inline]
    fn bytes(&self, address: u64, size: usize) -> Result<&[u8], Violation> {
        match self.image.range(address, size) {
            Some(range) => Ok(&self.image.bytes[range]),
            None => match self.heap.locate(address, size) {
                Ok((object, range)) => Ok(&object.bytes[range]),
                Err(wild) => self.lent.iter().find_map(|it| it.get(address, size)).ok_or(wild),
            },
        }
    }

    /// The `size` bytes at `address`, to write to.
    #[inline]
    pub fn bytes_mut(&mut self, address: u64, size: usize) -> Result<&mut [u8], Violation> {
        let Some(range) = self.image.range(address, size) else {
            let (object, range) = self.heap.locate_mut(address, size)?;
            return Ok(&mut object.bytes[range]);
        };
        sic_core::require!(
            range.start >= self.image.writable_from,
            "it writes to read-only data, at {address:#x}"
        );
        Ok(&mut self.image.bytes[range])
    }
}

impl Image {
    fn get(&self, address: u64, size: usize) -> Option<&[u8]> {
        self.range(address, size).map(|range| &self.bytes[range])
    }

    #[inline]
    fn range(&self, address: u64, size: usize) -> Option<Range<usize>> {
        let offset = usize::try_from(address.wrapping_sub(self.start)).ok()?;
        (offset.saturating_add(size) <= self.bytes.len()).then(|| offset..offset + size)
    }
}
