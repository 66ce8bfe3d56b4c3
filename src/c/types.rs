//! The types of C. They are interned, so one is a pointer, and compares in one instruction.

mod arithmetic;
mod special;
mod spelling;
mod variable;
mod wire;

use std::hash::{Hash, Hasher};
use std::sync::{LazyLock, Mutex};

pub use arithmetic::{Floating, Integer};
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Ident, MAX_TYPE_DEPTH, MAX_TYPE_PARTS};
use sic_core::framework::Symbol;

/// A type with its qualifiers. The members of records are held apart, in [`Layouts`](super::Layouts).
#[derive(Clone, Copy)]
pub struct Type(&'static Node);

/// What a [`Type`] is, apart from its qualifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Void,
    /// An integer type, or an enum that is held as one.
    Integer(Integer),
    Floating(Floating),
    Pointer(Type),
    /// Its element, and its length if that is known and constant.
    Array(Type, Option<u64>),
    Function(&'static Signature),
    Record(Tag),
    /// A type that headers may name, but that nothing may have. It holds what makes it so.
    Unsupported(Symbol),
}

/// Which struct or union a type is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tag {
    pub name: Ident,
    pub is_union: bool,
}

/// The type of a function.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub result: Type,
    pub params: Vec<Type>,
    pub arity: Arity,
}

/// How many arguments a function takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum Arity {
    Fixed,
    Variadic,
    /// It has no prototype.
    Unknown,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Qualifiers {
    pub constant: bool,
    pub volatile: bool,
    pub restrict: bool,
    /// gcc's attribute, with which a type may be used for an object of any type, as `char` may.
    /// It passes to members and elements as a qualifier does, but makes no types incompatible.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub may_alias: bool,
    /// `_Atomic`: each read, assignment and update of the object is one atomic operation.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub atomic: bool,
}

impl Qualifiers {
    pub const NONE: Qualifiers = Qualifiers {
        constant: false,
        volatile: false,
        restrict: false,
        may_alias: false,
        atomic: false,
    };
    pub const CONST: Qualifiers = Qualifiers { constant: true, ..Qualifiers::NONE };
    pub const MAY_ALIAS: Qualifiers = Qualifiers { may_alias: true, ..Qualifiers::NONE };

    /// Whether two types that differ only in these are compatible.
    pub fn agree(self, other: Qualifiers) -> bool {
        self.union(Qualifiers::MAY_ALIAS) == other.union(Qualifiers::MAY_ALIAS)
    }

    /// Those that either has.
    pub fn union(self, other: Qualifiers) -> Qualifiers {
        Qualifiers {
            constant: self.constant || other.constant,
            volatile: self.volatile || other.volatile,
            restrict: self.restrict || other.restrict,
            may_alias: self.may_alias || other.may_alias,
            atomic: self.atomic || other.atomic,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    kind: Kind,
    qualifiers: Qualifiers,
    enumeration: Option<Ident>,
    /// For a variable-length array, the local that holds its length.
    length: Option<Ident>,
    /// What `aligned` on a `typedef` has put in the place of the natural alignment.
    align: Option<u32>,
}

struct Node {
    key: Key,
    depth: u32,
    parts: u32,
    is_variably_modified: bool,
}

const fn basic(kind: Kind) -> Node {
    let key =
        Key { kind, qualifiers: Qualifiers::NONE, enumeration: None, length: None, align: None };
    Node { key, depth: 0, parts: 1, is_variably_modified: false }
}

/// `void`, the integers and the floating types, which are made without taking a lock.
static BASIC: [Node; 4 + Integer::COUNT] = {
    let mut nodes = [const { basic(Kind::Void) }; 4 + Integer::COUNT];
    let mut index = 1;
    while index < nodes.len() {
        nodes[index] = basic(match index {
            ..4 => Kind::Floating(Floating::ALL[index - 1]),
            _ => Kind::Integer(Integer::ALL[index - 4]),
        });
        index += 1;
    }
    nodes
};

static TYPES: LazyLock<Mutex<FxHashMap<Key, Type>>> = LazyLock::new(Mutex::default);
static SIGNATURES: LazyLock<Mutex<FxHashSet<&Signature>>> = LazyLock::new(Mutex::default);
const UNPOISONED: &str = "nothing panics while it interns a type";

impl Type {
    pub const VOID: Type = Type(&BASIC[0]);
    pub const BOOL: Type = Type::integer(Integer::Bool);
    pub const CHAR: Type = Type::integer(Integer::Char);
    pub const INT: Type = Type::integer(Integer::Int);
    pub const LONG: Type = Type::integer(Integer::Long);
    pub const FLOAT: Type = Type::floating(Floating::Float);
    pub const DOUBLE: Type = Type::floating(Floating::Double);
    pub const LONG_DOUBLE: Type = Type::floating(Floating::LongDouble);

    pub const fn integer(which: Integer) -> Type {
        Type(&BASIC[4 + which.position()])
    }

    pub const fn floating(which: Floating) -> Type {
        Type(&BASIC[1 + which as usize])
    }

    /// The type of this kind, with no qualifiers of its own.
    pub fn new(kind: Kind) -> Type {
        match kind {
            Kind::Void => Type::VOID,
            Kind::Integer(which) => Type::integer(which),
            Kind::Floating(which) => Type::floating(which),
            _ => Type::intern(basic(kind).key),
        }
    }

    pub fn enumeration(tag: Ident, held_as: Integer) -> Type {
        Type::intern(Key { enumeration: Some(tag), ..basic(Kind::Integer(held_as)).key })
    }

    pub fn function(signature: Signature) -> Type {
        let mut signatures = SIGNATURES.lock().expect(UNPOISONED);
        let known = signatures.get(&signature).copied();
        let signature = known.unwrap_or_else(|| Box::leak(Box::new(signature)));
        signatures.insert(signature);
        Type::new(Kind::Function(signature))
    }

    /// A pointer to this type.
    pub fn pointer(self) -> Type {
        Type::new(Kind::Pointer(self))
    }

    pub fn array(self, length: Option<u64>) -> Type {
        Type::new(Kind::Array(self, length))
    }

    fn intern(key: Key) -> Type {
        *TYPES.lock().expect(UNPOISONED).entry(key).or_insert_with(|| {
            let inner = key.kind.inner_types();
            let depth = inner.clone().map(|ty| ty.0.depth + 1).max().unwrap_or(0);
            let is_variably_modified =
                key.length.is_some() || inner.clone().any(Type::is_variably_modified);
            let parts = inner.map(|ty| ty.0.parts).fold(1, u32::saturating_add);
            Type(Box::leak(Box::new(Node { key, depth, parts, is_variably_modified })))
        })
    }

    /// Whether it is past [`MAX_TYPE_DEPTH`] or [`MAX_TYPE_PARTS`].
    pub fn is_too_complex(self) -> bool {
        self.0.depth > MAX_TYPE_DEPTH || self.0.parts > MAX_TYPE_PARTS
    }

    pub fn kind(self) -> Kind {
        self.0.key.kind
    }

    /// Its tag, if it is an enum.
    pub fn enum_tag(self) -> Option<Ident> {
        self.0.key.enumeration
    }

    /// Its qualifiers, which for an array are those of its elements.
    pub fn qualifiers(self) -> Qualifiers {
        match self.kind() {
            Kind::Array(element, _) => element.qualifiers(),
            _ => self.0.key.qualifiers,
        }
    }

    /// The same type with these qualifiers too.
    pub fn qualified(self, more: Qualifiers) -> Type {
        self.with_qualifiers(self.qualifiers().union(more))
    }

    /// The type with no qualifiers, and with its natural alignment.
    pub fn unqualified(self) -> Type {
        self.naturally_aligned().with_qualifiers(Qualifiers::NONE)
    }

    /// The same type with another alignment, which may be lower. The two are compatible.
    pub fn aligned(self, bytes: u32) -> Type {
        Type::intern(Key { align: Some(bytes), ..self.0.key })
    }

    /// The alignment that it or its elements have been [given](Type::aligned).
    pub fn alignment(self) -> Option<u32> {
        self.0.key.align.or_else(|| self.element()?.alignment())
    }

    fn naturally_aligned(self) -> Type {
        match self.kind() {
            _ if self.alignment().is_none() => self,
            Kind::Array(..) => {
                let array = self.with_inner(Type::naturally_aligned);
                Type::intern(Key { align: None, ..array.0.key })
            }
            kind if self.enum_tag().is_none() => Type::new(kind).qualified(self.qualifiers()),
            _ => Type::intern(Key { align: None, ..self.0.key }),
        }
    }

    /// The same type, derived from what `replace` makes of its target, its element or its result.
    pub fn with_inner(self, replace: impl FnOnce(Type) -> Type) -> Type {
        let kind = match self.kind() {
            Kind::Pointer(target) => Kind::Pointer(replace(target)),
            Kind::Array(element, length) => Kind::Array(replace(element), length),
            Kind::Function(Signature { result, params, arity }) => {
                let (result, params) = (replace(*result), params.clone());
                return Type::function(Signature { result, params, arity: *arity });
            }
            _ => return self,
        };
        Type::intern(Key { kind, ..self.0.key })
    }

    fn with_qualifiers(self, qualifiers: Qualifiers) -> Type {
        match self.kind() {
            _ if qualifiers == self.qualifiers() => self,
            Kind::Function(_) => self,
            Kind::Array(..) => self.with_inner(|element| element.with_qualifiers(qualifiers)),
            kind if (Key { qualifiers, ..self.0.key }) == basic(kind).key => Type::new(kind),
            _ => Type::intern(Key { qualifiers, ..self.0.key }),
        }
    }
}

impl Kind {
    /// The types that it is derived from.
    pub fn inner_types(self) -> impl Iterator<Item = Type> + Clone {
        let (first, rest) = match self {
            Kind::Pointer(inner) | Kind::Array(inner, _) => (Some(inner), &[][..]),
            Kind::Function(signature) => (Some(signature.result), &signature.params[..]),
            _ => (None, &[][..]),
        };
        first.into_iter().chain(rest.iter().copied())
    }
}

impl PartialEq for Type {
    fn eq(&self, other: &Type) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Type {}

impl Hash for Type {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}
