//! How a dump holds the settings: as one struct, with the declared ones among the framework's own.
//!
//! serde's `flatten` merges two structs so, but it treats the result as a map, which RON writes
//! with other brackets. The code here makes it a struct again.

use serde::de::Visitor;
use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer, forward_to_deserialize_any};

use super::Settings;
use crate::framework::Symbol;

/// The names that no declared setting may have: the framework's own, and JSON's tag of a form.
pub(super) const RESERVED_NAMES: [&str; 11] = [
    "target",
    "objects",
    "compiled",
    "files_of_symbols",
    "libraries",
    "library_folders",
    "adds_probes",
    "debug_folder",
    "source_comments",
    "needs_main",
    "form",
];

/// Most settings are left out while they are unset.
impl Serialize for Settings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Settings {
            target,
            objects,
            compiled,
            files_of_symbols,
            libraries,
            library_folders,
            link_line: _,
            is_verbose: _,
            declared,
            adds_probes: _,
            debug_folder,
            source_comments,
            needs_main,
        } = self;
        let mut fields = serializer.serialize_struct("Settings", RESERVED_NAMES.len())?;
        fields.serialize_field("target", target)?;
        fields.serialize_field("objects", objects)?;
        if !compiled.is_empty() {
            fields.serialize_field("compiled", compiled)?;
        }
        if !files_of_symbols.is_empty() {
            fields.serialize_field("files_of_symbols", files_of_symbols)?;
        }
        if !libraries.is_empty() {
            fields.serialize_field("libraries", libraries)?;
        }
        if !library_folders.is_empty() {
            fields.serialize_field("library_folders", library_folders)?;
        }
        for (name, value) in &declared.0 {
            // serde wants a field's name to be static, as the text of a symbol is.
            fields.serialize_field(Symbol::new(name).as_str(), value)?;
        }
        if debug_folder.is_some() {
            fields.serialize_field("debug_folder", debug_folder)?;
        }
        if *source_comments {
            fields.serialize_field("source_comments", source_comments)?;
        }
        fields.serialize_field("needs_main", needs_main)?;
        fields.end()
    }
}

impl<'de> Deserialize<'de> for Settings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Settings, D::Error> {
        // This is the derived function, which `remote = "Self"` has made an inherent one.
        Settings::deserialize(AsStruct(deserializer))
    }
}

/// Reads a struct, whatever it is asked for.
struct AsStruct<D>(D);

impl<'de, D: Deserializer<'de>> Deserializer<'de> for AsStruct<D> {
    type Error = D::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.0.deserialize_struct("Settings", &[], visitor)
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}
