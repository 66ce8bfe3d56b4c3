//! The systems that a build can be for.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// An operating system and a processor: the value of `--target`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(with = "String")]
pub enum System {
    #[default]
    Linux,
    Windows,
}

impl System {
    /// Both.
    pub const ALL: [System; 2] = [System::Linux, System::Windows];

    /// What `--target` and dumps call it.
    pub fn name(self) -> &'static str {
        match self {
            System::Linux => "x86_64-linux",
            System::Windows => "x86_64-windows",
        }
    }

    /// How it ends the name of a file that on Linux ends with `extension`.
    pub fn extension(self, extension: &str) -> &str {
        match (self, extension) {
            (System::Windows, "") => "exe",
            (System::Windows, "o") => "obj",
            _ => extension,
        }
    }
}

impl TryFrom<String> for System {
    type Error = String;

    fn try_from(name: String) -> Result<System, String> {
        let found = System::ALL.into_iter().find(|system| system.name() == name);
        found.ok_or_else(|| {
            format!("`{name}` is none of the targets {}", super::commas(System::ALL))
        })
    }
}

impl From<System> for String {
    fn from(system: System) -> String {
        system.name().to_owned()
    }
}

impl fmt::Display for System {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
