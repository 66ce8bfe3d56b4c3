//! Settings that a crate other than the framework declares.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::wire::RESERVED_NAMES;
use crate::framework::{Diagnostic, OptionDoc, Registry, quoted_list};

/// A struct whose fields are settings. `#[sic::settings]` implements this trait.
///
/// Passes read the struct with [`Settings::get`](super::Settings::get). Once it is
/// [registered](Registry::with_settings), `--set NAME=VALUE` sets each field by its name.
pub trait SettingsGroup: Default + Serialize + DeserializeOwned {
    /// Its fields.
    const FIELDS: &'static [OptionDoc];
}

/// The value of each declared setting that has been set, by its name.
///
/// The values are held without their Rust types. So a compiler that resumes a dump keeps even the
/// settings that it does not know, and writes them into its own dumps.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct DeclaredSettings(pub(super) Map<String, Value>);

impl DeclaredSettings {
    pub(super) fn read<G: SettingsGroup>(&self) -> serde_json::Result<G> {
        let mut own = Map::new();
        for field in G::FIELDS {
            if let Some(value) = self.0.get(field.name) {
                own.insert(field.name.to_owned(), value.clone());
            }
        }
        serde_json::from_value(Value::Object(own))
    }

    /// A value that equals its default is not kept, so that dumps show only what was chosen.
    pub(super) fn write<G: SettingsGroup>(&mut self, group: &G) -> serde_json::Result<()> {
        let values = serde_json::to_value(group)?;
        let defaults = serde_json::to_value(G::default())?;
        for &OptionDoc { name, .. } in G::FIELDS {
            if values[name] == defaults[name] {
                self.0.shift_remove(name);
            } else {
                self.0.insert(name.to_owned(), values[name].clone());
            }
        }
        Ok(())
    }

    /// Sets one setting from its text on a command line, which is JSON or else a bare string.
    pub fn assign(
        &mut self,
        registry: &Registry,
        name: &str,
        text: &str,
    ) -> Result<(), Diagnostic> {
        let Some(group) = registry.settings.iter().find(|group| group.has(name)) else {
            return Err(unknown(registry, name));
        };
        let bare = Value::from(text);
        let mut value = serde_json::from_str(text).unwrap_or_else(|_| bare.clone());
        // `99` is a number in JSON, but it is a string to a field that wants one.
        if group.check(name, &value).is_err() && group.check(name, &bare).is_ok() {
            value = bare;
        }
        group.check(name, &value).map_err(Diagnostic::error)?;
        self.0.insert(name.to_owned(), value);
        Ok(())
    }

    /// Checks that each setting which `registry` knows has a value of its field's type.
    pub(in crate::framework) fn check(&self, registry: &Registry) -> Result<(), String> {
        for (name, value) in &self.0 {
            if let Some(group) = registry.settings.iter().find(|group| group.has(name)) {
                group.check(name, value)?;
            }
        }
        Ok(())
    }
}

fn unknown(registry: &Registry, name: &str) -> Diagnostic {
    let fields = registry.settings.iter().flat_map(|group| group.fields);
    let names: Vec<&str> = fields.map(|field| field.name).collect();
    let mistake = Diagnostic::error(format!("there is no setting named `{name}`"));
    if names.is_empty() {
        return mistake;
    }
    mistake.note(format!("this compiler has {}", quoted_list(&names))).suggest(name, names)
}

/// What a registry knows of a [`SettingsGroup`].
#[derive(Clone)]
pub(in crate::framework) struct GroupInfo {
    type_name: &'static str,
    fields: &'static [OptionDoc],
    /// Tries to make the group's struct from an object with some of its fields.
    read: fn(Value) -> serde_json::Result<()>,
}

impl GroupInfo {
    fn has(&self, name: &str) -> bool {
        self.fields.iter().any(|field| field.name == name)
    }

    fn check(&self, name: &str, value: &Value) -> Result<(), String> {
        let object = Map::from_iter([(name.to_owned(), value.clone())]);
        (self.read)(Value::Object(object))
            .map_err(|why| format!("the setting `{name}` has a wrong value: {why}"))
    }
}

impl Registry {
    /// Adds a group of settings, so that `--set` knows them and a dump's values are checked.
    ///
    /// # Panics
    ///
    /// If another setting has the name of one of them.
    pub fn with_settings<G: SettingsGroup>(mut self) -> Registry {
        let type_name = std::any::type_name::<G>();
        self.settings.retain(|group| group.type_name != type_name);
        for OptionDoc { name, .. } in G::FIELDS {
            let is_declared = self.settings.iter().any(|group| group.has(name));
            let is_taken = is_declared || RESERVED_NAMES.contains(name);
            assert!(!is_taken, "`{type_name}` cannot have a setting `{name}`: that name is taken");
        }
        let read = |object| serde_json::from_value::<G>(object).map(drop);
        self.settings.push(GroupInfo { type_name, fields: G::FIELDS, read });
        self
    }
}
