//! A type that has a JSON Schema, as a value.
//!
//! schemars takes types only as generic arguments, so Rust would compile its generator once for
//! each of the hundreds of node types. Here it is compiled for the one type [`Proxy`], which stands
//! for whichever type is being described at the moment.

use std::borrow::Cow;
use std::cell::Cell;

use schemars::{JsonSchema, Schema, SchemaGenerator};

/// The methods of some type's [`JsonSchema`].
#[derive(Clone, Copy)]
pub struct AnyType {
    is_inline: fn() -> bool,
    name: fn() -> Cow<'static, str>,
    id: fn() -> Cow<'static, str>,
    schema: fn(&mut SchemaGenerator) -> Schema,
}

thread_local! {
    static CURRENT: Cell<AnyType> = const { Cell::new(AnyType::of::<()>()) };
}

impl AnyType {
    /// The type `T`.
    pub const fn of<T: JsonSchema>() -> AnyType {
        AnyType {
            is_inline: T::inline_schema,
            name: T::schema_name,
            id: T::schema_id,
            schema: T::json_schema,
        }
    }

    /// Its schema as a part of another's, which is usually a reference to its definition.
    pub(super) fn subschema(self, generator: &mut SchemaGenerator) -> Schema {
        self.as_proxy(|| generator.subschema_for::<Proxy>())
    }

    /// Its whole schema, with the definitions of all that it holds.
    pub(super) fn root_schema(self) -> Schema {
        self.as_proxy(|| SchemaGenerator::default().root_schema_for::<Proxy>())
    }

    fn as_proxy(self, describe: impl FnOnce() -> Schema) -> Schema {
        let outer = CURRENT.replace(self);
        let schema = describe();
        CURRENT.set(outer);
        schema
    }
}

struct Proxy;

impl JsonSchema for Proxy {
    fn inline_schema() -> bool {
        (CURRENT.get().is_inline)()
    }

    fn schema_name() -> Cow<'static, str> {
        (CURRENT.get().name)()
    }

    fn schema_id() -> Cow<'static, str> {
        (CURRENT.get().id)()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        (CURRENT.get().schema)(generator)
    }
}
