//! The choices that affect a build's output, which every pass can read and every dump carries.
//!
//! The framework's own are the fields of [`Settings`]. A front end or a plugin declares more as a
//! struct, which is a [`SettingsGroup`].

mod declared;
mod wire;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub(super) use declared::GroupInfo;
pub use declared::{DeclaredSettings, SettingsGroup};

use super::{Diagnostic, Error, Target};

/// The choices of the command line that affect the output. A dump carries them.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, remote = "Self")]
pub struct Settings {
    /// The target to build for.
    pub target: Target,
    /// Further object files to link, and archives of them.
    pub objects: Vec<PathBuf>,
    /// The objects that were made of the files that could not be joined with the program.
    pub compiled: Vec<Compiled>,
    /// In a program that was joined from several files, the file that defines each public symbol,
    /// or else the first that uses it. A linker's errors name that file.
    pub files_of_symbols: BTreeMap<String, String>,
    /// The names of libraries to link.
    pub libraries: Vec<String>,
    /// Where to look for those, before the system's own folders.
    pub library_folders: Vec<PathBuf>,
    /// What the command line gives the linker, in its order. A dump does not carry it, since
    /// opening data must not choose what an outside tool runs or writes.
    #[serde(skip)]
    pub link_line: Vec<LinkWord>,
    /// Whether outside tools are to say what they do, as `-v` asks. A dump does not carry it.
    #[serde(skip)]
    pub is_verbose: bool,
    /// The settings that front ends and plugins have declared for themselves.
    #[serde(flatten)]
    pub declared: DeclaredSettings,
    /// Whether a front end is to add code that lets an interpreter find undefined behaviour. That
    /// is only for a side build whose result goes straight to the interpreter.
    #[serde(skip)]
    pub adds_probes: bool,
    /// With `-g`, the folder that the names of source files are relative to.
    pub debug_folder: Option<PathBuf>,
    /// Whether assembly is to quote the lines of the source.
    pub source_comments: bool,
    /// Whether the program is to be run, with nowhere else for its `main` to come from.
    pub needs_main: bool,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            target: Target::default(),
            objects: Vec::new(),
            compiled: Vec::new(),
            files_of_symbols: BTreeMap::new(),
            libraries: Vec::new(),
            library_folders: Vec::new(),
            link_line: Vec::new(),
            is_verbose: false,
            declared: DeclaredSettings::default(),
            adds_probes: false,
            debug_folder: None,
            source_comments: false,
            needs_main: true,
        }
    }
}

impl Settings {
    /// The values of a group of settings. Those that nothing has set have their defaults.
    ///
    /// # Panics
    ///
    /// If a value does not have its field's type. That cannot happen to a group that is
    /// [registered](super::Registry::with_settings), since its values are checked as they come in.
    pub fn get<G: SettingsGroup>(&self) -> G {
        self.declared.read().unwrap_or_else(|why| panic!("an unregistered setting is wrong: {why}"))
    }

    /// Replaces the values of a group of settings. It fails if a dump could not hold one of them.
    pub fn set<G: SettingsGroup>(&mut self, group: &G) -> Result<(), Error> {
        self.declared.write(group).map_err(|why| {
            Error::usage(Diagnostic::error(format!("cannot record a setting: {why}")))
        })
    }
}

/// One thing that a linker is given. Its place matters: a library supplies only the symbols that
/// are wanted so far, and many options hold from where they stand.
#[derive(Clone, Debug, PartialEq)]
pub enum LinkWord {
    /// The object that this build makes.
    Program,
    /// The one of [`Settings::compiled`] with this index.
    Compiled(usize),
    /// One of [`Settings::objects`].
    File(PathBuf),
    /// A file that sic does not look into, such as a shared library or a linker script.
    Opaque(PathBuf),
    /// One of [`Settings::libraries`].
    Library(String),
    /// A word of an option, as the system's C compiler takes it: `-shared` or `-Wl,--as-needed`.
    Option(String),
}

impl LinkWord {
    /// Its text, if it is a word of an option.
    pub fn option(&self) -> Option<&str> {
        if let LinkWord::Option(text) = self { Some(text) } else { None }
    }
}

/// What a source file was compiled to, which is not on disk.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Compiled {
    /// The name of the source file.
    pub name: String,
    /// The result. A dump has it in hexadecimal.
    #[serde(with = "hex")]
    pub bytes: Vec<u8>,
}
