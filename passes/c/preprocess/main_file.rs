//! How `cpp` is given the file that it starts from.
//!
//! It runs in the user's working folder, and if it can, it reads the file there. Then `__FILE__`,
//! the search for `#include "..."` and the rules for make are just as gcc has them. But the text may
//! not be on disk, or not as it is here: it may come from standard input or from a dump.

use std::path::Path;
use std::process::Command;

use super::markers;
use crate::framework::tool::TempFolder;
use crate::framework::{Error, read_file};
use crate::lang::c::{decode_leniently, encode_leniently};

const COPY: &str = "input.c";

pub struct MainFile<'a> {
    name: &'a Path,
    place: Place,
}

enum Place {
    OnDisk,
    /// For piped text, `#include "..."` looks in the working folder first.
    Piped(Vec<u8>),
    /// A file of another folder must not look there, so it is copied to where it is alone.
    Copied(TempFolder),
}

impl<'a> MainFile<'a> {
    pub fn new(name: &'a str, text: &str) -> Result<MainFile<'a>, Error> {
        let named = || encode_leniently(&format!("#line 1 \"{}\"\n{text}", markers::escaped(name)));
        let place = if is_on_disk(name, text) {
            Place::OnDisk
        } else if !name.contains('/') {
            Place::Piped(named())
        } else {
            let folder = TempFolder::new()?;
            folder.write(COPY, named())?;
            Place::Copied(folder)
        };
        Ok(MainFile { name: Path::new(name), place })
    }

    /// Whether `cpp` has been over it already, which by custom its name tells.
    pub fn is_preprocessed(&self) -> bool {
        self.name.extension().is_some_and(|extension| extension == "i")
    }

    /// Names it in a command, and gives what that is to read on its standard input.
    pub fn add_to(&self, command: &mut Command) -> &[u8] {
        match &self.place {
            Place::OnDisk => command.arg(self.name),
            Place::Piped(_) => command.arg("-"),
            Place::Copied(folder) => {
                let own = self.name.parent().unwrap_or(self.name);
                command.arg("-iquote").arg(own).arg(folder.path().join(COPY))
            }
        };
        if let Place::Piped(bytes) = &self.place { bytes } else { &[] }
    }
}

/// Whether `cpp` would find this text under this name.
fn is_on_disk(name: &str, text: &str) -> bool {
    // `cpp` would take the first two for options, and `/dev/stdin` is another file in each process.
    let is_special = ["-", "@", "/dev/", "/proc/"].iter().any(|start| name.starts_with(start));
    let is_same = |bytes: Vec<u8>| {
        decode_leniently(&bytes).trim_start_matches('\u{feff}').lines().eq(text.lines())
    };
    !is_special && Path::new(name).is_file() && read_file(Path::new(name)).is_ok_and(is_same)
}
