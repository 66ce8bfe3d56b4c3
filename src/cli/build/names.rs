//! The name of an output that has no `-o`.
//!
//! sic writes it beside the input: `src/a.c` gives `src/a` or `src/a.o`. Other C compilers write
//! `a.out` or `a.o` in the working folder, and makefiles and configure scripts rely on that. So
//! where sic stands in for one of them, the output has both names.

use std::env;
use std::path::{Path, PathBuf};

use sic_core::framework::{Diagnostic, Error, Registry, command_name};

/// Where an output goes.
pub struct Names {
    pub path: PathBuf,
    /// Where it goes as well, if it can be written there.
    pub copy: Option<PathBuf>,
}

impl Names {
    /// The names for an output with this extension, whose first input is `first`.
    pub fn usual(
        registry: &Registry,
        first: Option<&Path>,
        extension: &str,
    ) -> Result<Names, Error> {
        let in_working_folder = |extension| {
            Path::new(first.and_then(Path::file_name).unwrap_or_default()).with_extension(extension)
        };
        let as_cc = match extension {
            "" => "a.out".into(),
            "exe" => "a.exe".into(),
            "asm" => in_working_folder("s"),
            _ => in_working_folder(extension),
        };
        // Nothing can be beside standard input or a device.
        let Some(first) = first.filter(|first| first.is_file()) else {
            return Ok(Names { path: as_cc, copy: None });
        };
        let beside = first.with_extension(extension);
        let refusal = refuse_name_of_source(registry, &beside, extension);
        let is_for_cc = |end| ["c", "i", "s", "S", "o", "a"].iter().any(|known| end == *known);
        if first.extension().is_none_or(is_for_cc) && stands_in_for_cc() {
            let copy = (refusal.is_ok() && beside != as_cc).then_some(beside);
            return Ok(Names { path: as_cc, copy });
        }
        refusal.map(|()| Names { path: beside, copy: None })
    }
}

/// Whether make runs sic, or the variable `CC` names it.
fn stands_in_for_cc() -> bool {
    let is_sic = |word: &str| Path::new(word).ends_with(command_name());
    env::var_os("MAKELEVEL").is_some()
        || env::var("CC").is_ok_and(|command| command.split_whitespace().any(is_sic))
}

/// Left to itself, `sic a.si.si` would write an executable over `a.si`.
fn refuse_name_of_source(registry: &Registry, path: &Path, own: &str) -> Result<(), Error> {
    let extensions = registry.languages().iter().filter_map(|language| language.extension);
    let mut extensions = extensions.chain(["ron", "json"]);
    if own.is_empty() && extensions.any(|known| path.extension() == Some(known.as_ref())) {
        let message =
            format!("the executable would be `{}`, as if it were a source", path.display());
        return Err(Error::usage(Diagnostic::error(message).help("name the output with `-o`")));
    }
    Ok(())
}
