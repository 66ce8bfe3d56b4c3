//! Describes Si's types for a debugger, by what their values are in memory.

use rustc_hash::FxHashMap;

use crate::framework::Symbol;
use crate::lang::si::low::Struct;
use crate::lang::si::{ARRAY_HEADER_BYTES, Type};
use crate::lang::tac::debug::{self, Encoding, Member, TypeId, Types};
use crate::symbol;

pub struct Describer<'a> {
    pub types: Types,
    structs: FxHashMap<Symbol, &'a Struct>,
    known: FxHashMap<Type, TypeId>,
}

impl<'a> Describer<'a> {
    pub fn new(structs: &'a [Struct]) -> Self {
        let (types, known) = Default::default();
        Describer { types, structs: structs.iter().map(|it| (it.name, it)).collect(), known }
    }

    pub fn ty(&mut self, ty: Type) -> TypeId {
        if let Some(&id) = self.known.get(&ty) {
            return id;
        }
        // The type is known before its parts are described, because they may refer back to it.
        let id = self.types.add(debug::Type::Void {});
        self.known.insert(ty, id);
        let (name, bytes) = (Symbol::new(&ty.to_string()), ty.bytes());
        let described = match ty {
            Type::Void | Type::Unknown => debug::Type::Void {},
            Type::Int | Type::Long => debug::Type::Base { name, bytes, encoding: Encoding::Signed },
            Type::Bool => debug::Type::Base { name, bytes, encoding: Encoding::Boolean },
            Type::Byte => debug::Type::Base { name, bytes, encoding: Encoding::UnsignedCharacter },
            Type::Str => self.array(name, Type::Byte),
            Type::Array { element } => self.array(name, *element),
            Type::Struct { name } => debug::Type::Pointer { to: self.object(name) },
            Type::Function { .. } => self.closure(name),
            Type::Box { content } => debug::Type::Pointer { to: self.ty(*content) },
        };
        self.types.set(id, described);
        id
    }

    fn array(&mut self, name: Symbol, element: Type) -> debug::Type {
        debug::Type::ArrayReference { name, element: self.ty(element), offset: ARRAY_HEADER_BYTES }
    }

    /// The object that a value of this struct refers to. Its fields are listed as declared.
    fn object(&mut self, name: Symbol) -> TypeId {
        let declared = self.structs[&name];
        let offsets: FxHashMap<_, _> = declared.offsets().map(|(it, at)| (it.name, at)).collect();
        let members = declared.fields.iter().map(|field| Member {
            name: Some(field.name),
            ty: self.ty(field.ty),
            bit_offset: 8 * u64::from(offsets[&field.name]),
            width: None,
        });
        let members = members.collect();
        let bytes = Some(declared.fields.iter().map(|field| u64::from(field.ty.bytes())).sum());
        self.types.add(debug::Type::Record { name: Some(name), is_union: false, bytes, members })
    }

    /// A function value points at the address of its code. What follows that depends on the closure.
    fn closure(&mut self, name: Symbol) -> debug::Type {
        let result = self.ty(Type::Void);
        let code = self.types.add(debug::Type::Function { result, params: None, variadic: false });
        let ty = self.types.add(debug::Type::Pointer { to: code });
        let members = vec![Member { name: Some(symbol!("code")), ty, bit_offset: 0, width: None }];
        let closure = debug::Type::Record { name: None, is_union: false, bytes: Some(8), members };
        let to = self.types.add(closure);
        debug::Type::Alias { name, of: self.types.add(debug::Type::Pointer { to }) }
    }
}
