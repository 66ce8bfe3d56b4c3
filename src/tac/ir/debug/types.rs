//! The types of a source language, as a debugger must know them to print a value.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::MemoryType;
use sic_core::framework::Symbol;

/// The types of one unit. They refer to each other by position, and so can be recursive.
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(rename = "DebugTypes")]
pub struct Types(Vec<Type>);

/// The position of a type among the [`Types`] of its unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(rename = "DebugTypeId")]
pub struct TypeId(pub usize);

/// A type.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "DebugType")]
pub enum Type {
    /// What a function with no result gives, and what a pointer to anything points at.
    Void {},
    /// A number, a character or a truth value.
    Base {
        name: Symbol,
        bytes: u32,
        encoding: Encoding,
    },
    /// An integer of the base type `held_as`, some of whose values have names.
    Enum {
        name: Option<Symbol>,
        held_as: TypeId,
        enumerators: Vec<Enumerator>,
    },
    Pointer {
        to: TypeId,
    },
    /// Elements that lie side by side. Their number may be unknown.
    Array {
        element: TypeId,
        length: Option<u64>,
    },
    /// The address of an array that knows its length, or null. The length is a 32-bit integer at
    /// that address, and the elements start `offset` bytes after it.
    ArrayReference {
        name: Symbol,
        element: TypeId,
        offset: u32,
    },
    /// A struct or a union. It has no size if it is only declared.
    Record {
        name: Option<Symbol>,
        is_union: bool,
        bytes: Option<u64>,
        members: Vec<Member>,
    },
    /// The type of code. It has no `params` if they are unknown.
    Function {
        result: TypeId,
        params: Option<Vec<TypeId>>,
        variadic: bool,
    },
    /// Another name for a type.
    Alias {
        name: Symbol,
        of: TypeId,
    },
    Qualified {
        qualifier: Qualifier,
        of: TypeId,
    },
}

/// How the bits of a base type are read.
#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "DebugEncoding")]
pub enum Encoding {
    Boolean,
    Signed,
    Unsigned,
    SignedCharacter,
    UnsignedCharacter,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "DebugQualifier")]
pub enum Qualifier {
    Constant,
    Volatile,
    Restrict,
    Atomic,
}

/// A named value of an enum.
#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "DebugEnumerator")]
pub struct Enumerator {
    pub name: Symbol,
    pub value: i64,
}

/// A part of a record. If it has no name, its own members count as the record's.
#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "DebugMember")]
pub struct Member {
    pub name: Option<Symbol>,
    pub ty: TypeId,
    /// How many bits of the record come before it.
    pub bit_offset: u64,
    /// How many bits it has, if it is a bit-field.
    pub width: Option<u8>,
}

impl Types {
    /// Adds a type.
    pub fn add(&mut self, ty: Type) -> TypeId {
        self.0.push(ty);
        TypeId(self.0.len() - 1)
    }

    /// Replaces a type. A recursive one is first added as `Void`, so that its parts can name it.
    pub fn set(&mut self, id: TypeId, ty: Type) {
        self.0[id.0] = ty;
    }

    /// A type, unless `id` comes from a damaged dump.
    pub fn get(&self, id: TypeId) -> Option<&Type> {
        self.0.get(id.0)
    }

    /// All of them, in the order of their positions.
    pub fn all(&self) -> &[Type] {
        &self.0
    }

    /// The size and the encoding of a base type, or of one that is held as a base type.
    pub fn base(&self, id: TypeId) -> Option<(u32, Encoding)> {
        let inner = |ty: &&Type| match **ty {
            Type::Alias { of, .. } | Type::Qualified { of, .. } => self.get(of),
            Type::Enum { held_as, .. } => self.get(held_as),
            _ => None,
        };
        match *std::iter::successors(self.get(id), inner).take(self.0.len()).last()? {
            Type::Base { bytes, encoding, .. } => Some((bytes, encoding)),
            _ => None,
        }
    }

    /// How memory holds a value of this type, if it is an integer of less than 32 bits.
    pub fn narrow_memory_type(&self, id: TypeId) -> Option<MemoryType> {
        let (bytes, encoding) = self.base(id)?;
        match (bytes, encoding.is_signed()) {
            (1, true) => Some(MemoryType::I8),
            (1, false) => Some(MemoryType::U8),
            (2, true) => Some(MemoryType::I16),
            (2, false) => Some(MemoryType::U16),
            _ => None,
        }
    }
}

impl Encoding {
    /// Whether it is that of an integer with a sign.
    pub fn is_signed(self) -> bool {
        matches!(self, Encoding::Signed | Encoding::SignedCharacter)
    }
}
