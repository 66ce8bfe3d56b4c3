//! Atomic operations. The interpreter has one thread, so each is a plain load and a plain store.

use super::{Machine, Outcome};
use crate::runtime::Bits;
use crate::{Arg, AtomicOp, MemoryType};
use sic_core::framework::Ending;

impl Machine<'_, '_> {
    pub(super) fn atomic(
        &mut self,
        op: AtomicOp,
        cell: MemoryType,
        args: &[Arg],
    ) -> Outcome<Option<Bits>> {
        let address = self.address(args[0].value)?;
        let extended = |bits: Bits| bits.map(|bits| cell.extend(bits as u64));
        let old = self.memory.load_bits(address, cell.bytes(), 0);
        let old = extended(old.map_err(|wild| self.bad_access(address, wild))?);
        let argument = |position: usize| extended(self.read(args[position].value));
        // The padding of a record may be unwritten in a correct program.
        let number = |bits: Bits| match bits.undefined {
            0 => Ok(bits.value),
            _ => Err(Ending::Unsupported("atomic arithmetic on unwritten bytes".to_owned())),
        };
        let new = match op {
            AtomicOp::Load => None,
            AtomicOp::Store | AtomicOp::Exchange => Some(argument(1)),
            AtomicOp::FetchAdd => {
                Some(Bits::known(number(old)?.wrapping_add(number(argument(1))?)))
            }
            AtomicOp::CompareExchange => {
                (number(old)? == number(argument(1))?).then(|| argument(2))
            }
        };
        if let Some(new) = new {
            let stored = self.memory.store_bits(address, cell.bytes(), new, 0);
            stored.map_err(|wild| self.bad_access(address, wild))?;
        }
        Ok((op != AtomicOp::Store).then_some(old))
    }
}
