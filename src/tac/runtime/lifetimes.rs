//! Objects that come and go.

use super::Memory;
use super::heap::Kind;
use sic_core::framework::{Ending, Symbol, Violation};

impl Memory {
    /// The address of a new object in which nothing has been written.
    pub fn allocate_blank(&mut self, kind: Kind, size: u64, align: u64) -> Result<u64, Ending> {
        let object = self.heap.allocate(kind, size, align)?;
        object.undefined = vec![u8::MAX; object.bytes.len()].into();
        Ok(object.address)
    }

    /// The address of the object `symbol`, which is made of `bytes` when it is first asked for.
    pub(super) fn named_object(
        &mut self,
        symbol: Symbol,
        kind: Kind,
        bytes: impl FnOnce() -> Vec<u8>,
    ) -> Result<u64, Ending> {
        if !self.addresses.contains_key(&symbol) {
            let bytes = bytes();
            let object = self.heap.allocate(kind, bytes.len() as u64, 8)?;
            object.bytes = bytes.into();
            self.addresses.insert(symbol, object.address);
        }
        Ok(self.addresses[&symbol])
    }

    /// The size of the object at `address`, if the program may free it.
    pub(super) fn allocated_size(&self, address: u64) -> Result<u64, Violation> {
        match self.heap.nearest(address).filter(|object| object.address == address) {
            Some(object) if object.kind == Kind::Allocated => Ok(object.bytes.len() as u64),
            Some(object) if object.kind == Kind::Freed => {
                Err(Violation::new("it frees memory twice"))
            }
            _ => Err(Violation::new("it frees an address that no allocation gave")),
        }
    }

    /// Ends the life of an `Allocated` object.
    pub(super) fn free(&mut self, address: u64) -> Result<(), Violation> {
        self.allocated_size(address).map(|_| self.heap.release(address, Kind::Freed))
    }

    /// Ends the life of a `Stacked` object.
    pub fn pop(&mut self, address: u64) {
        self.heap.release(address, Kind::Popped);
    }

    /// Ends it before its function returns.
    pub fn end_scope(&mut self, address: u64) {
        self.heap.release(address, Kind::OutOfScope);
    }

    /// Whether `address` is in or near the object `symbol`.
    pub fn is_near(&self, address: u64, symbol: Symbol) -> bool {
        let nearest = self.heap.nearest(address).map(|object| &object.address);
        nearest.is_some() && nearest == self.addresses.get(&symbol)
    }
}
