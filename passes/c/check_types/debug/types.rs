//! Describes C's types, with the `typedef` names that their declarations used.
//!
//! A [`Type`] does not know what it was called. But a declaration starts with at most one `typedef`
//! name, and derives its type from that. So the name belongs at the one level of the derived type
//! that equals the `typedef`'s own: in `size_t *a[3]`, at the `unsigned long`.

use rustc_hash::FxHashMap;

use super::super::{Checker, Entity};
use super::Outline;
use crate::framework::Symbol;
use crate::lang::c::typed::Record;
use crate::lang::c::{Arity, Ident, Integer, Kind, Qualifiers, Tag, Type, UNTAGGED};
use crate::lang::tac::debug::{self, Encoding, Enumerator, Member, Qualifier, TypeId, Types};

pub struct Describer<'a> {
    pub types: Types,
    /// The variable-length arrays of the current function, each with the local for its length.
    pub variable_arrays: Vec<(TypeId, Ident)>,
    checker: &'a Checker<'a>,
    outline: &'a Outline,
    records: FxHashMap<Ident, &'a Record>,
    /// The types so far, each with the `typedef` that it was written with.
    known: FxHashMap<(Type, Option<Ident>), TypeId>,
    /// The keys of those that hold a variable length.
    variably_modified: Vec<(Type, Option<Ident>)>,
}

impl<'a> Describer<'a> {
    pub fn new(checker: &'a Checker<'a>, outline: &'a Outline) -> Self {
        let records = checker.records.iter().filter_map(|it| Some((it.ty.as_record()?.name, it)));
        let (types, variable_arrays, known, variably_modified) = Default::default();
        Describer {
            types,
            variable_arrays,
            checker,
            outline,
            records: records.collect(),
            known,
            variably_modified,
        }
    }

    /// Adds the types that the program defines, so that a debugger knows them even if no variable
    /// has them. They may be in a cast, or serve only for their enumerators.
    pub fn add_own_types(&mut self) {
        for &name in &self.outline.own_types {
            if let Some(ty) = self.meaning(name) {
                self.written(ty, Some(name));
            } else if let Some(ty) = self.records.get(&name).map(|record| record.ty) {
                self.written(ty, None);
            } else if let Some(&ty) = self.checker.enums.get(&name) {
                self.written(ty, None);
            }
        }
    }

    /// Has variably modified types described afresh, since each function keeps their lengths in a
    /// frame of its own.
    pub fn forget_variable_arrays(&mut self) {
        self.variable_arrays.clear();
        self.variably_modified.drain(..).for_each(|key| _ = self.known.remove(&key));
    }

    /// The type `ty`, as the declaration of `name` wrote it.
    pub fn declared_type(&mut self, name: Ident, ty: Type) -> TypeId {
        self.written(ty, self.outline.typedefs.get(&name).copied())
    }

    /// What a `typedef` name stands for.
    fn meaning(&self, typedef: Ident) -> Option<Type> {
        match self.checker.names.get(&typedef) {
            Some(&Entity::Type(ty)) => Some(ty),
            _ => None,
        }
    }

    /// The type `ty`, which may be derived from the one that `typedef` names.
    fn written(&mut self, ty: Type, typedef: Option<Ident>) -> TypeId {
        let named = typedef.and_then(|name| Some((name, self.meaning(name)?)));
        let named = named.filter(|&(_, meaning)| meaning.qualified(ty.qualifiers()) == ty);
        // A type that is derived from no other is the same whatever name it fails to have.
        let typedef = typedef.filter(|_| named.is_some() || ty.kind().inner_types().count() > 0);
        if let Some(&id) = self.known.get(&(ty, typedef)) {
            return id;
        }
        // The type is known before its parts are described, because they may point back at it.
        let id = self.types.add(debug::Type::Void {});
        self.known.insert((ty, typedef), id);
        self.variably_modified.extend(ty.is_variably_modified().then_some((ty, typedef)));
        let inherited = match named {
            Some((_, meaning)) => meaning.qualifiers(),
            // The qualifiers of an array are those of its elements.
            None if ty.element().is_some() => ty.qualifiers(),
            None => Qualifiers::NONE,
        };
        let described = if let Some((qualifier, rest)) = outermost_qualifier(ty, inherited) {
            debug::Type::Qualified { qualifier, of: self.written(rest, typedef) }
        } else if let Some((name, meaning)) = named {
            debug::Type::Alias { name: name.text(), of: self.declared_type(name, meaning) }
        } else {
            self.variable_arrays.extend(ty.variable_length().map(|length| (id, length)));
            self.unqualified(ty, typedef)
        };
        self.types.set(id, described);
        id
    }

    fn unqualified(&mut self, ty: Type, typedef: Option<Ident>) -> debug::Type {
        match ty.kind() {
            Kind::Void => debug::Type::Void {},
            Kind::Integer(which) => match ty.enum_tag() {
                Some(tag) => self.enumeration(tag, which),
                None => base(which.spelling(), which.bytes(), encoding(which)),
            },
            Kind::Floating(which) => base(which.name(), which.bytes(), Encoding::Float),
            Kind::Pointer(target) => debug::Type::Pointer { to: self.written(target, typedef) },
            Kind::Array(element, length) => {
                debug::Type::Array { element: self.written(element, typedef), length }
            }
            Kind::Function(signature) => {
                let params = signature.params.iter().map(|&param| self.written(param, None));
                debug::Type::Function {
                    params: (signature.arity != Arity::Unknown).then(|| params.collect()),
                    result: self.written(signature.result, typedef),
                    variadic: signature.arity == Arity::Variadic,
                }
            }
            Kind::Record(tag) => self.record(ty, tag),
            Kind::Unsupported(name) => {
                let members = Vec::new();
                debug::Type::Record { name: Some(name), is_union: false, bytes: None, members }
            }
        }
    }

    fn enumeration(&mut self, tag: Ident, held_as: Integer) -> debug::Type {
        let enumerator = |name: &Ident| match self.checker.names.get(name) {
            Some(&Entity::Enumerator(value, _)) => Some(Enumerator { name: name.text(), value }),
            _ => None,
        };
        let names = self.outline.enumerators.get(&tag).into_iter().flatten();
        let enumerators = names.filter_map(enumerator).collect();
        let held_as = self.written(Type::integer(held_as), None);
        debug::Type::Enum { name: tag_name(tag), held_as, enumerators }
    }

    fn record(&mut self, ty: Type, Tag { name: tag, is_union }: Tag) -> debug::Type {
        let layout = self.checker.layouts.get(ty);
        let declared = self.records.get(&tag).copied().into_iter().flat_map(|it| &it.members);
        let mut members = Vec::new();
        for (member, field) in declared.zip(layout.into_iter().flat_map(|it| &it.fields)) {
            if !field.is_padding() {
                let typedefs = &self.outline.member_typedefs;
                let typedef = member.name.and_then(|name| typedefs.get(&(tag, name)).copied());
                let shift = field.spot.bits.map_or(0, |bits| bits.shift);
                members.push(Member {
                    name: member.name,
                    ty: self.written(member.ty, typedef),
                    bit_offset: 8 * field.spot.offset + u64::from(shift),
                    width: member.width,
                });
            }
        }
        let bytes = layout.map(|layout| layout.bytes);
        debug::Type::Record { name: tag_name(tag), is_union, bytes, members }
    }
}

/// One of the qualifiers that `ty` has beside the `inherited` ones, and the type without it.
fn outermost_qualifier(ty: Type, inherited: Qualifiers) -> Option<(Qualifier, Type)> {
    let own = ty.qualifiers();
    let (qualifier, rest) = if own.constant && !inherited.constant {
        (Qualifier::Constant, Qualifiers { constant: false, ..own })
    } else if own.volatile && !inherited.volatile {
        (Qualifier::Volatile, Qualifiers { volatile: false, ..own })
    } else if own.restrict && !inherited.restrict {
        (Qualifier::Restrict, Qualifiers { restrict: false, ..own })
    } else if own.atomic && !inherited.atomic {
        (Qualifier::Atomic, Qualifiers { atomic: false, ..own })
    } else {
        return None;
    };
    Some((qualifier, ty.unqualified().qualified(rest)))
}

fn base(name: &str, bytes: u32, encoding: Encoding) -> debug::Type {
    debug::Type::Base { name: Symbol::new(name), bytes, encoding }
}

fn encoding(which: Integer) -> Encoding {
    match (which.bytes(), which.is_signed()) {
        _ if which == Integer::Bool => Encoding::Boolean,
        (1, true) => Encoding::SignedCharacter,
        (1, false) => Encoding::UnsignedCharacter,
        (_, true) => Encoding::Signed,
        (_, false) => Encoding::Unsigned,
    }
}

fn tag_name(tag: Ident) -> Option<Symbol> {
    Some(tag.text()).filter(|name| name.as_str() != UNTAGGED)
}
