//! What a declaration asks of the linker, and the options that choose defaults for that.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use sic_core::framework::Symbol;

/// The priority of a constructor or a destructor that states none. It is the highest there is.
pub const USUAL_PRIORITY: u16 = 65535;

/// Who sees an external name once its file is part of a shared library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum Visibility {
    /// The whole process sees it, and an earlier definition there replaces this one.
    Default,
    /// The whole process sees it, but the library always uses its own.
    Protected,
    /// Only the library sees it.
    Hidden,
}

impl Visibility {
    /// The one that an attribute, a pragma or an option calls `name`.
    pub fn named(name: &str) -> Option<Visibility> {
        match name {
            "default" => Some(Visibility::Default),
            "protected" => Some(Visibility::Protected),
            "hidden" | "internal" => Some(Visibility::Hidden),
            _ => None,
        }
    }
}

impl fmt::Display for Visibility {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// What attributes, pragmas and `_Thread_local` say of a function or a static variable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Linking {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub visibility: Option<Visibility>,
    /// What `#pragma GCC visibility` says, which holds if no attribute says otherwise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usual_visibility: Option<Visibility>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub section: Option<Symbol>,
    /// The symbol that this is a second name for. The alias itself counts as imported.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alias: Option<Symbol>,
    /// Whether the alias is `static`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_private_alias: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub weak: bool,
    /// `weakref`: a use of this name does not oblige any file to define the symbol.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub weak_reference: bool,
    /// Whether other files may define the variable too, if that has been decided.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub common: Option<bool>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub thread_local: bool,
    /// The priority with which the function runs before `main`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub constructor: Option<u16>,
    /// The priority with which it runs as the program exits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub destructor: Option<u16>,
}

impl Linking {
    /// All that either says. Where they disagree, this one's word holds.
    pub fn union(self, later: Linking) -> Linking {
        let stated = |priority: Option<u16>| priority.filter(|&it| it != USUAL_PRIORITY);
        Linking {
            visibility: self.visibility.or(later.visibility),
            usual_visibility: self.usual_visibility.or(later.usual_visibility),
            section: self.section.or(later.section),
            alias: self.alias.or(later.alias),
            is_private_alias: self.is_private_alias || later.is_private_alias,
            weak: self.weak || later.weak,
            weak_reference: self.weak_reference || later.weak_reference,
            common: self.common.or(later.common),
            thread_local: self.thread_local || later.thread_local,
            constructor: stated(self.constructor).or(later.constructor).or(self.constructor),
            destructor: stated(self.destructor).or(later.destructor).or(self.destructor),
        }
    }
}

/// Its requests, with commas between them.
impl fmt::Display for Linking {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let flag = |is_set: bool, word: &str| is_set.then(|| word.to_owned());
        let words = [
            self.visibility.map(|it| format!("visibility({it})")),
            self.usual_visibility.map(|it| format!("usual_visibility({it})")),
            self.section.map(|name| format!("section({name:?})")),
            self.alias.map(|target| format!("alias({target:?})")),
            flag(self.is_private_alias, "static"),
            flag(self.weak, "weak"),
            flag(self.weak_reference, "weakref"),
            self.common.map(|is_common| if is_common { "common" } else { "nocommon" }.to_owned()),
            flag(self.thread_local, "thread_local"),
            self.constructor.map(|priority| format!("constructor({priority})")),
            self.destructor.map(|priority| format!("destructor({priority})")),
        ];
        f.write_str(&words.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}

/// How the external names of C are bound.
#[sic::settings]
#[derive(Clone, Copy, Debug)]
pub struct SymbolSettings {
    /// `-fPIC`: the code may be part of a shared library, whose definitions others can replace.
    pub position_independent: bool,
    /// `-fvisibility=`: the visibility of each definition that states none.
    pub visibility: Option<Visibility>,
    /// `-fcommon`: several files may define a variable, if at most one of them initialises it.
    pub common: bool,
}

impl SymbolSettings {
    /// Heeds the option `-fFEATURE`, if it is one of these settings.
    pub fn apply(&mut self, feature: &str) -> Result<(), String> {
        match feature.split_once('=').unwrap_or((feature, "")) {
            ("PIC" | "pic", "") => self.position_independent = true,
            ("no-PIC" | "no-pic" | "PIE" | "pie", "") => self.position_independent = false,
            ("common" | "no-common", "") => self.common = feature == "common",
            ("visibility", name) => {
                let usage = "`-fvisibility=` takes `default`, `protected`, `hidden` or `internal`";
                self.visibility = Some(Visibility::named(name).ok_or(usage)?);
            }
            _ => {}
        }
        Ok(())
    }
}
