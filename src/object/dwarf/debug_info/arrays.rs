//! The types of arrays that lie on the heap and start with their length.
//!
//! The attributes of such a type are expressions, which a debugger evaluates for each array that it
//! meets. The same value is described in two ways:
//!
//! - In a variable or a member it is a *descriptor*, as Fortran's arrays are: a word in memory from
//!   which the length and the elements can be found. gdb prints the elements in its place, and
//!   knows when it is null.
//! - A descriptor must have an address, and cannot be an element of another. So anywhere else the
//!   value is a *reference*, as in C++.

use gimli::write::AttributeValue::{Exprloc, Udata, UnitRef};
use gimli::write::{Expression, UnitEntryId};

use super::CompilationUnit;
use super::types::ADDRESS_BYTES;
use sic_core::framework::Symbol;
use sic_tac::debug::{Type, TypeId, Types};

const LENGTH_BYTES: u8 = 4;

impl CompilationUnit<'_> {
    pub(super) fn add_descriptors(&mut self, types: &Types) {
        for (position, ty) in types.all().iter().enumerate() {
            let &Type::ArrayReference { name, element, offset } = ty else { continue };
            let mut address = Expression::new();
            address.op(gimli::DW_OP_push_object_address);
            address.op_deref();
            let array = self.add_array_at(&address, name, element, offset);
            address.op_constu(0);
            address.op(gimli::DW_OP_ne);
            self.set(array, gimli::DW_AT_allocated, Exprloc(address));
            self.descriptors.insert(TypeId(position), array);
        }
    }

    /// Gives a type to the entry of a variable or a member that lies in memory.
    pub(super) fn set_stored_type(&mut self, entry: UnitEntryId, ty: TypeId) {
        match self.descriptors.get(&ty) {
            Some(&descriptor) => self.set(entry, gimli::DW_AT_type, UnitRef(descriptor)),
            None => self.set_type(entry, ty),
        }
    }

    pub(super) fn fill_in_array_reference(
        &mut self,
        alias: UnitEntryId,
        name: Symbol,
        element: TypeId,
        offset: u32,
    ) {
        let mut address = Expression::new();
        address.op(gimli::DW_OP_push_object_address);
        let array = self.add_array_at(&address, name, element, offset);
        let reference = self.add(self.unit.root(), gimli::DW_TAG_reference_type, None);
        self.set(reference, gimli::DW_AT_byte_size, Udata(ADDRESS_BYTES));
        self.set(reference, gimli::DW_AT_type, UnitRef(array));
        self.set_name(alias, Some(name.as_str()));
        self.set(alias, gimli::DW_AT_type, UnitRef(reference));
    }

    /// The type of an array whose length is at `address`, and whose elements are `offset` further.
    fn add_array_at(
        &mut self,
        address: &Expression,
        name: Symbol,
        element: TypeId,
        offset: u32,
    ) -> UnitEntryId {
        let (mut length, elements) = (address.clone(), elements(address.clone(), offset));
        length.op_deref_size(LENGTH_BYTES);
        let array = self.add(self.unit.root(), gimli::DW_TAG_array_type, Some(name.as_str()));
        self.fill_in_array(array, element, Some(Exprloc(length)));
        self.set(array, gimli::DW_AT_data_location, Exprloc(elements));
        array
    }
}

/// The address of an array's elements. That is the array's own `address` if it is null or empty,
/// because gdb prints an empty string as the C string that it finds there. A length of 0 reads as "".
fn elements(mut address: Expression, offset: u32) -> Expression {
    let mut exits = Vec::new();
    for tests_length in [false, true] {
        address.op(gimli::DW_OP_dup);
        if tests_length {
            address.op_deref_size(LENGTH_BYTES);
        }
        address.op_constu(0);
        address.op(gimli::DW_OP_eq);
        exits.push(address.op_bra());
    }
    address.op_plus_uconst(offset.into());
    let end = address.next_index();
    exits.into_iter().for_each(|exit| address.set_target(exit, end));
    address
}
