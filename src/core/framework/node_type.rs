//! The grammar of a tree language as data. `languages!` writes one [`NodeType`] for each type.
//!
//! What is derived from this data is written once, here, and is not compiled again for each type of
//! each language.

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::AnyType;

/// A struct or an enum of a grammar.
pub struct NodeType {
    /// Its doc comment.
    pub about: &'static str,
    /// What it holds.
    pub body: NodeBody,
}

/// What a node holds.
pub enum NodeBody {
    /// All of these fields.
    Struct(&'static [NodeField]),
    /// One of these forms.
    Enum(&'static [NodeForm]),
    /// One of these forms, of which none has fields. A dump has just its name.
    Names(&'static [NodeForm]),
}

/// One variant of an enum.
pub struct NodeForm {
    /// Its name.
    pub name: &'static str,
    /// Its doc comment.
    pub about: &'static str,
    /// Its fields.
    pub fields: &'static [NodeField],
}

/// One field of a struct or a form.
pub struct NodeField {
    /// Its name.
    pub name: &'static str,
    /// Its doc comment.
    pub about: &'static str,
    /// What it holds.
    pub ty: FieldType,
    /// Whether a dump must have it.
    pub is_required: bool,
    /// The value that a dump has for it by default, unless it is then left out.
    pub default: Option<fn() -> Value>,
}

/// The type of a field. A `Box` makes no difference to a dump, so there is none here.
pub enum FieldType {
    /// A node or a leaf, which gives its own schema.
    Named(AnyType),
    /// A `Vec`.
    List(&'static FieldType),
    /// An `Option`.
    Optional(&'static FieldType),
}

impl FieldType {
    /// The type `T`.
    pub const fn of<T: JsonSchema>() -> FieldType {
        FieldType::Named(AnyType::of::<T>())
    }

    fn schema(&self, generator: &mut SchemaGenerator) -> Value {
        match self {
            FieldType::Named(ty) => ty.subschema(generator).to_value(),
            FieldType::List(item) => json!({"type": "array", "items": item.schema(generator)}),
            FieldType::Optional(inner) => {
                let mut schema = inner.schema(generator);
                match schema.get_mut("type") {
                    Some(ty @ Value::String(_)) => *ty = json!([ty.take(), "null"]),
                    _ => schema = json!({"anyOf": [schema, {"type": "null"}]}),
                }
                schema
            }
        }
    }
}

impl NodeField {
    /// The [default](NodeField::default) of a field of type `T`.
    pub fn default_of<T: Default + Serialize>() -> Value {
        serde_json::to_value(T::default()).unwrap_or_default()
    }
}

impl NodeType {
    /// Its JSON Schema, in the shape that schemars gives a derived one.
    pub fn schema(&self, generator: &mut SchemaGenerator) -> Schema {
        let schema = match self.body {
            NodeBody::Struct(fields) => object(fields, generator),
            NodeBody::Enum(forms) => {
                let schema = |NodeForm { name, about, fields }: &NodeForm| {
                    let properties = json!({*name: object(fields, generator)});
                    described(about, closed(properties, vec![name]))
                };
                json!({"oneOf": forms.iter().map(schema).collect::<Vec<_>>()})
            }
            NodeBody::Names(forms) => names(forms),
        };
        described(self.about, schema).try_into().expect("a schema is an object")
    }
}

fn object(fields: &[NodeField], generator: &mut SchemaGenerator) -> Value {
    let mut properties = Map::new();
    for field in fields {
        let mut schema = described(field.about, field.ty.schema(generator));
        if let (Some(default), Value::Object(schema)) = (field.default, &mut schema) {
            schema.insert("default".into(), default());
        }
        properties.insert(field.name.into(), schema);
    }
    let required = fields.iter().filter(|field| field.is_required).map(|field| field.name);
    closed(properties.into(), required.collect())
}

/// An object with these properties and no others.
fn closed(properties: Value, required: Vec<&str>) -> Value {
    let mut schema = json!({"type": "object", "additionalProperties": false});
    if properties.as_object().is_some_and(|properties| !properties.is_empty()) {
        schema["properties"] = properties;
    }
    if !required.is_empty() {
        schema["required"] = required.into();
    }
    schema
}

/// The forms with no doc comment are listed together, and each of the others by itself.
fn names(forms: &[NodeForm]) -> Value {
    let (plain, documented): (Vec<_>, Vec<_>) = forms.iter().partition(|it| it.about.is_empty());
    let plain: Vec<&str> = plain.iter().map(|form| form.name).collect();
    let together = json!({"type": "string", "enum": plain});
    if documented.is_empty() {
        return together;
    }
    let alone =
        |form: &NodeForm| described(form.about, json!({"type": "string", "const": form.name}));
    let choices = (!plain.is_empty()).then_some(together).into_iter();
    json!({"oneOf": choices.chain(documented.into_iter().map(alone)).collect::<Vec<_>>()})
}

fn described(about: &str, mut schema: Value) -> Value {
    if let (false, Value::Object(schema)) = (about.is_empty(), &mut schema) {
        schema.insert("description".into(), about.into());
    }
    schema
}
