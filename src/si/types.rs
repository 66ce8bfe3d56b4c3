//! The types of Si. Their parts are interned, so a type is copied and compared in one step.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::{LazyLock, Mutex};

use rustc_hash::FxHashMap;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use sic_core::framework::{Symbol, commas};

/// A type. Only a function's result, and so a call, can be `Void`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub enum Type {
    Int,
    Bool,
    Void,
    Long,
    Byte,
    Str,
    /// Left out, for `type-check` to find.
    Unknown,
    Array {
        element: Interned<Type>,
    },
    Struct {
        name: Symbol,
    },
    Function {
        params: Params,
        result: Interned<Type>,
    },
    /// A reference to one value, which `box-variables` makes of a variable.
    Box {
        content: Interned<Type>,
    },
}

/// The types of a function's parameters.
pub type Params = Interned<Vec<Type>>;

impl Type {
    /// The type `[element]`.
    pub fn array(element: Type) -> Type {
        Type::Array { element: Interned::new(element) }
    }

    /// The type `fn(params): result`.
    pub fn function(params: impl IntoIterator<Item = Type>, result: Type) -> Type {
        Type::Function { params: params.into_iter().collect(), result: Interned::new(result) }
    }

    /// The type of a box that holds `content`.
    pub fn boxed(content: Type) -> Type {
        Type::Box { content: Interned::new(content) }
    }

    /// The type that a name means. `long`, `byte` and `str` are types only where one is expected.
    pub fn named(name: Symbol) -> Type {
        match name.as_str() {
            "long" => Type::Long,
            "byte" => Type::Byte,
            "str" => Type::Str,
            _ => Type::Struct { name },
        }
    }

    /// Whether it is `int`, `long` or `byte`.
    pub fn is_integer(self) -> bool {
        matches!(self, Type::Int | Type::Long | Type::Byte)
    }

    /// Whether it is an integer type or `bool`: what `as` converts, and what C functions take.
    pub fn is_scalar(self) -> bool {
        self.is_integer() || self == Type::Bool
    }

    /// Whether `null` is one of its values.
    pub fn is_nullable(self) -> bool {
        matches!(self, Type::Array { .. } | Type::Struct { .. } | Type::Function { .. })
    }

    /// Whether its values are addresses.
    pub fn is_reference(self) -> bool {
        self.is_nullable() || matches!(self, Type::Str | Type::Box { .. })
    }

    /// The type of its elements, if it is an array or a `str`.
    pub fn element(self) -> Option<Type> {
        match self {
            Type::Array { element } => Some(*element),
            Type::Str => Some(Type::Byte),
            _ => None,
        }
    }

    /// The least and the greatest value of an integer type.
    pub fn range(self) -> Option<(i64, i64)> {
        match self {
            Type::Int => Some((i32::MIN.into(), i32::MAX.into())),
            Type::Long => Some((i64::MIN, i64::MAX)),
            Type::Byte => Some((0, u8::MAX.into())),
            _ => None,
        }
    }

    /// Whether an integer literal is one of this type's values.
    pub fn holds(self, literal: i64) -> bool {
        self.range().is_some_and(|(least, greatest)| (least..=greatest).contains(&literal))
    }

    /// How many bytes a value takes in memory.
    pub fn bytes(self) -> u32 {
        match self {
            Type::Bool | Type::Byte => 1,
            Type::Int => 4,
            _ => 8,
        }
    }

    /// How many types enclose its innermost part.
    pub fn depth(self) -> usize {
        match self {
            Type::Array { element: part } | Type::Box { content: part } => 1 + part.entry().depth,
            Type::Function { params, result } => 1 + params.entry().depth.max(result.entry().depth),
            _ => 0,
        }
    }

    /// The types that it is made of.
    pub fn parts(self) -> impl Iterator<Item = Type> {
        let (params, last): (&[Type], _) = match self {
            Type::Array { element: part } | Type::Box { content: part } => (&[], Some(*part)),
            Type::Function { params, result } => (params.get(), Some(*result)),
            _ => (&[], None),
        };
        params.iter().copied().chain(last)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Type::Int => f.write_str("int"),
            Type::Bool => f.write_str("bool"),
            Type::Void => f.write_str("void"),
            Type::Long => f.write_str("long"),
            Type::Byte => f.write_str("byte"),
            Type::Str => f.write_str("str"),
            Type::Unknown => f.write_str("_"),
            Type::Array { element } => write!(f, "[{}]", *element),
            Type::Struct { name } => write!(f, "{name}"),
            Type::Function { params, result } => match *result {
                Type::Void => write!(f, "fn({})", commas(params.iter())),
                result => write!(f, "fn({}): {result}", commas(params.iter())),
            },
            Type::Box { content } => write!(f, "box<{}>", *content),
        }
    }
}

/// The one copy of a part of a type. In a dump it is the part itself.
///
/// It is a number and no pointer, because every expression holds a type, and should be small.
pub struct Interned<T>(u32, PhantomData<T>);

/// An interned part, and the depth of the deepest type in it.
struct Entry<T> {
    part: T,
    depth: usize,
}

/// All the parts of one kind.
pub struct Interner<T: 'static> {
    entries: boxcar::Vec<Entry<T>>,
    numbers: LazyLock<Mutex<FxHashMap<&'static T, u32>>>,
}

impl<T> Interner<T> {
    const fn new() -> Self {
        Interner { entries: boxcar::Vec::new(), numbers: LazyLock::new(Mutex::default) }
    }
}

/// What a type can be made of.
pub trait Part: Eq + Hash + Sized + 'static {
    fn interner() -> &'static Interner<Self>;
    fn deepest(&self) -> usize;
}

impl Part for Type {
    fn interner() -> &'static Interner<Type> {
        static TYPES: Interner<Type> = Interner::new();
        &TYPES
    }

    fn deepest(&self) -> usize {
        self.depth()
    }
}

impl Part for Vec<Type> {
    fn interner() -> &'static Interner<Vec<Type>> {
        static LISTS: Interner<Vec<Type>> = Interner::new();
        &LISTS
    }

    fn deepest(&self) -> usize {
        self.iter().map(|ty| ty.depth()).max().unwrap_or(0)
    }
}

impl<T: Part> Interned<T> {
    fn new(part: T) -> Self {
        let Interner { entries, numbers } = T::interner();
        let mut numbers = numbers.lock().expect("nothing panics while it holds the interner");
        let number = numbers.get(&part).copied().unwrap_or_else(|| {
            let index = entries.push(Entry { depth: part.deepest(), part });
            numbers.insert(&entries[index].part, index as u32);
            index as u32
        });
        Interned(number, PhantomData)
    }

    fn entry(self) -> &'static Entry<T> {
        &T::interner().entries[self.0 as usize]
    }

    /// The part, which lives as long as the compiler.
    pub fn get(self) -> &'static T {
        &self.entry().part
    }
}

impl FromIterator<Type> for Params {
    fn from_iter<I: IntoIterator<Item = Type>>(types: I) -> Params {
        Interned::new(types.into_iter().collect())
    }
}

impl<T: Part> Deref for Interned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.get()
    }
}

impl<T> Clone for Interned<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Interned<T> {}

impl<T> PartialEq for Interned<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Interned<T> {}

impl<T> Hash for Interned<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.hash(hasher);
    }
}

impl<T: Part + fmt::Debug> fmt::Debug for Interned<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.get().fmt(f)
    }
}

impl<T: Part + Serialize> Serialize for Interned<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.get().serialize(serializer)
    }
}

impl<'de, T: Part + Deserialize<'de>> Deserialize<'de> for Interned<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize(deserializer).map(Interned::new)
    }
}

impl<T: JsonSchema> JsonSchema for Interned<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("Interned{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}
