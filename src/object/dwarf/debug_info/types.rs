//! The entries of types. See DWARF 4, chapter 5.

use gimli::write::AttributeValue::{self, Exprloc, FlagPresent, Sdata, Udata, UnitRef};
use gimli::write::{Expression, UnitEntryId};
use gimli::{DwAte, DwTag};

use super::{CompilationUnit, ENCODING};
use sic_core::framework::Symbol;
use sic_tac::debug::{Encoding, Enumerator, Member, Qualifier, Type, TypeId, Types};

pub(super) const ADDRESS_BYTES: u64 = ENCODING.address_size as u64;

impl CompilationUnit<'_> {
    /// A type may name a later one, so all the entries are made before any is filled in.
    pub(super) fn add_types(&mut self, types: &Types) {
        let root = self.unit.root();
        self.types = types.all().iter().map(|ty| Some(self.unit.add(root, tag(ty)?))).collect();
        self.add_descriptors(types);
        for (ty, entry) in types.all().iter().zip(self.types.clone()) {
            entry.into_iter().for_each(|entry| self.fill_in(entry, ty, types));
        }
    }

    /// Gives an entry a type. For `Void`, DWARF leaves the attribute out.
    pub(super) fn set_type(&mut self, entry: UnitEntryId, ty: TypeId) {
        if let Some(&Some(ty)) = self.types.get(ty.0) {
            self.set(entry, gimli::DW_AT_type, UnitRef(ty));
        }
    }

    fn fill_in(&mut self, entry: UnitEntryId, ty: &Type, types: &Types) {
        match *ty {
            Type::Void {} => {}
            Type::Base { name, bytes, encoding } => {
                self.set_name(entry, Some(name.as_str()));
                self.set(entry, gimli::DW_AT_byte_size, Udata(bytes.into()));
                self.set(entry, gimli::DW_AT_encoding, AttributeValue::Encoding(code(encoding)));
            }
            Type::Enum { name, held_as, ref enumerators } => {
                let (bytes, encoding) = types.base(held_as).unwrap_or((4, Encoding::Signed));
                self.set_name(entry, name.map(Symbol::as_str));
                self.set(entry, gimli::DW_AT_byte_size, Udata(bytes.into()));
                self.set_type(entry, held_as);
                for &Enumerator { name, value } in enumerators {
                    let child = self.add(entry, gimli::DW_TAG_enumerator, Some(name.as_str()));
                    let value =
                        if encoding.is_signed() { Sdata(value) } else { Udata(value as u64) };
                    self.set(child, gimli::DW_AT_const_value, value);
                }
            }
            Type::Pointer { to } => {
                self.set(entry, gimli::DW_AT_byte_size, Udata(ADDRESS_BYTES));
                self.set_type(entry, to);
            }
            Type::Array { element, length } => {
                self.fill_in_array(entry, element, length.map(Udata))
            }
            Type::ArrayReference { name, element, offset } => {
                self.fill_in_array_reference(entry, name, element, offset);
            }
            Type::Record { name, bytes, ref members, .. } => {
                self.set_name(entry, name.map(Symbol::as_str));
                match bytes {
                    Some(bytes) => self.set(entry, gimli::DW_AT_byte_size, Udata(bytes)),
                    None => self.set(entry, gimli::DW_AT_declaration, FlagPresent),
                }
                members.iter().for_each(|member| self.add_member(entry, member));
            }
            Type::Function { result, ref params, variadic } => {
                self.set(entry, gimli::DW_AT_prototyped, AttributeValue::Flag(params.is_some()));
                self.set_type(entry, result);
                for &param in params.iter().flatten() {
                    let child = self.add(entry, gimli::DW_TAG_formal_parameter, None);
                    self.set_type(child, param);
                }
                if variadic {
                    self.add(entry, gimli::DW_TAG_unspecified_parameters, None);
                }
            }
            Type::Alias { name, of } => {
                self.set_name(entry, Some(name.as_str()));
                self.set_type(entry, of);
            }
            Type::Qualified { of, .. } => self.set_type(entry, of),
        }
    }

    /// Gives an array type a length that a debugger must read from `address`.
    pub(super) fn set_length(&mut self, array: TypeId, mut address: Expression) {
        if let Some(&Some(array)) = self.types.get(array.0)
            && let Some(&indices) = self.unit.get(array).children().next()
        {
            address.op_deref();
            self.set(indices, gimli::DW_AT_count, Exprloc(address));
        }
    }

    pub(super) fn fill_in_array(
        &mut self,
        entry: UnitEntryId,
        element: TypeId,
        count: Option<AttributeValue>,
    ) {
        self.set_type(entry, element);
        let indices = self.add(entry, gimli::DW_TAG_subrange_type, None);
        self.set(indices, gimli::DW_AT_lower_bound, Udata(0));
        count.into_iter().for_each(|count| self.set(indices, gimli::DW_AT_count, count));
    }

    fn add_member(&mut self, record: UnitEntryId, member: &Member) {
        let &Member { name, ty, bit_offset, width } = member;
        let entry = self.add(record, gimli::DW_TAG_member, name.map(Symbol::as_str));
        self.set_stored_type(entry, ty);
        if let Some(width) = width {
            self.set(entry, gimli::DW_AT_bit_size, Udata(width.into()));
            self.set(entry, gimli::DW_AT_data_bit_offset, Udata(bit_offset));
        } else {
            self.set(entry, gimli::DW_AT_data_member_location, Udata(bit_offset / 8));
        }
    }
}

fn tag(ty: &Type) -> Option<DwTag> {
    Some(match ty {
        Type::Void {} => return None,
        Type::Base { .. } => gimli::DW_TAG_base_type,
        Type::Enum { .. } => gimli::DW_TAG_enumeration_type,
        Type::Pointer { .. } => gimli::DW_TAG_pointer_type,
        Type::Array { .. } => gimli::DW_TAG_array_type,
        Type::Record { is_union: true, .. } => gimli::DW_TAG_union_type,
        Type::Record { is_union: false, .. } => gimli::DW_TAG_structure_type,
        Type::Function { .. } => gimli::DW_TAG_subroutine_type,
        Type::Alias { .. } | Type::ArrayReference { .. } => gimli::DW_TAG_typedef,
        Type::Qualified { qualifier, .. } => match qualifier {
            Qualifier::Constant => gimli::DW_TAG_const_type,
            Qualifier::Volatile => gimli::DW_TAG_volatile_type,
            Qualifier::Restrict => gimli::DW_TAG_restrict_type,
            Qualifier::Atomic => gimli::DW_TAG_atomic_type,
        },
    })
}

fn code(encoding: Encoding) -> DwAte {
    match encoding {
        Encoding::Boolean => gimli::DW_ATE_boolean,
        Encoding::Signed => gimli::DW_ATE_signed,
        Encoding::Unsigned => gimli::DW_ATE_unsigned,
        Encoding::SignedCharacter => gimli::DW_ATE_signed_char,
        Encoding::UnsignedCharacter => gimli::DW_ATE_unsigned_char,
        Encoding::Float => gimli::DW_ATE_float,
    }
}
