//! Completes the description for debuggers with where each local is stored.

use super::Lowering;
use super::frame::{STACK_ALIGN, Storage};
use crate::lang::c::Ident;
use crate::lang::tac::debug::{Access, Location, Subprogram};

impl Lowering<'_, '_> {
    /// Replaces the C name in each local's location by its variable or its object.
    pub fn locate_locals(&self, description: &mut Subprogram) {
        for variable in description.variables_mut() {
            let Location::Local { name, access } = variable.location else { continue };
            let (name, access) = match self.storage.get(&Ident(name.0)) {
                Some(&Storage::Variable(name, _)) => (name, access),
                Some(&Storage::Object { name, align: ..=STACK_ALIGN }) => (name, access),
                Some(&Storage::Object { name, align }) => (name, Access::Aligned { align }),
                Some(&Storage::Passed(address)) => (address, Access::Indirect {}),
                None => {
                    variable.location = Location::Nowhere {};
                    continue;
                }
            };
            variable.location = Location::Local { name, access };
        }
    }
}
