//! The options of C's front end, as C compilers have them.

mod dependencies;

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use clap::{Arg, ArgAction, ArgMatches, Command, FromArgMatches};

use super::files::placed;
use sic_c::{CSettings, Source, SymbolSettings, WarningSettings};
use sic_core::framework::{Diagnostic, Error, Language, Registry, Settings};

/// The heading of these options in the help.
pub const HEADING: &str = "As C compilers have them";

/// Whether the compiler has the front end that these options are for.
pub fn are_wanted(registry: &Registry) -> bool {
    registry.language(Source::NAME).is_ok()
}

/// How to preprocess, and what the program means.
#[derive(clap::Args)]
#[group(id = "c")]
#[command(next_help_heading = HEADING)]
pub struct Args {
    /// Look for headers in this folder
    #[arg(short = 'I', value_name = "DIR")]
    pub include_folders: Vec<PathBuf>,
    #[command(flatten)]
    macros: Macros,
    /// Turn a warning on, as `-Wall` does, or off, as `-Wno-format` does. `-Werror` makes errors of
    /// warnings, `-w` gives none, and `-pedantic` warns of what ISO C forbids
    // Each value is a whole option of gcc's, such as `-Wall` or `-w`.
    #[arg(short = 'W', value_name = "WARNING")]
    warnings: Vec<String>,
    /// The standard that macros and headers follow. With `c17` rather than `gnu17`, headers declare
    /// only ISO C's names, and not POSIX's
    #[arg(long = "std", value_name = "STANDARD", value_parser = standard)]
    standards: Vec<Standard>,
    /// One of gcc's, such as `-fPIC`. `-fwrapv` lets signed arithmetic wrap, and
    /// `-fno-strict-aliasing` lets any pointer reach any object
    #[arg(short = 'f', value_name = "FEATURE")]
    features: Vec<String>,
    /// As `-pthread`: link with the library of threads
    #[arg(long, action = ArgAction::Count)]
    pthread: u8,
    /// The words of options such as `-include` and `-isystem`.
    #[arg(long, hide = true)]
    for_cpp: Vec<String>,
    /// Those that count only with `-E`, such as `-P`.
    #[arg(long, hide = true)]
    pub for_cpp_output: Vec<String>,
    #[command(flatten)]
    pub dependencies: dependencies::Args,
}

impl Args {
    /// Passes the options on to the front end.
    pub fn apply(&self, settings: &mut Settings) -> Result<(), Error> {
        let mut c: CSettings = settings.get();
        if self.pthread > 0 {
            c.macros.push("-D_REENTRANT".into());
            settings.libraries.push("pthread".into());
        }
        match self.last(&["PIC", "pic", "PIE", "pie", "no-PIC", "no-pic", "no-PIE", "no-pie"]) {
            Some("PIC") => c.macros.extend(pic_macros(2)),
            Some("pic") => c.macros.extend(pic_macros(1)),
            _ => {}
        }
        c.include_folders.extend_from_slice(&self.include_folders);
        c.macros.extend_from_slice(&self.macros.0);
        // A dump must not choose what an outside tool runs or writes, so its own do not stay.
        c.cpp_options.clone_from(&self.for_cpp);
        c.dependency_options = self.dependencies.options();
        if let Some(standard) = self.standards.last() {
            c.strict |= standard.is_strict;
            c.standard = Some(standard.year.to_owned());
        }
        c.permissive |= self.has("permissive", "no-permissive");
        let overflow = self.last(&["wrapv", "no-strict-overflow", "no-wrapv", "strict-overflow"]);
        c.wraps |= matches!(overflow, Some("wrapv" | "no-strict-overflow"));
        c.aliases_freely |= self.has("no-strict-aliasing", "strict-aliasing");
        let is_for_one = |feature: &String| feature.starts_with("no-builtin-");
        c.no_builtins |= self.has("no-builtin", "builtin") || self.features.iter().any(is_for_one);
        if self.has("freestanding", "hosted") {
            c.no_builtins = true;
            c.cpp_options.push("-ffreestanding".to_owned());
        }
        c.unwinds |= self.has("exceptions", "no-exceptions");
        c.gnu_inline |= self.has("gnu89-inline", "no-gnu89-inline");
        let sign =
            self.last(&["unsigned-char", "no-signed-char", "signed-char", "no-unsigned-char"]);
        c.unsigned_char |= matches!(sign, Some("unsigned-char" | "no-signed-char"));
        c.fenv_access |= self.has("rounding-math", "no-rounding-math")
            || self.has("signaling-nans", "no-signaling-nans");
        settings.set(&c)?;

        let mut symbols: SymbolSettings = settings.get();
        for feature in &self.features {
            symbols.apply(feature).map_err(|why| Error::usage(Diagnostic::error(why)))?;
        }
        settings.set(&symbols)?;

        let mut warnings: WarningSettings = settings.get();
        warnings.warning_options.extend_from_slice(&self.warnings);
        settings.set(&warnings)
    }

    /// Whether a feature is asked for, and its opposite is not asked for later.
    fn has(&self, feature: &str, opposite: &str) -> bool {
        self.last(&[feature, opposite]) == Some(feature)
    }

    /// The one of these features that is asked for last.
    fn last(&self, choices: &[&str]) -> Option<&str> {
        self.features.iter().map(String::as_str).rfind(|feature| choices.contains(feature))
    }
}

/// What tells a program that it is compiled for a shared library, and not for an executable.
fn pic_macros(level: u8) -> impl Iterator<Item = String> {
    let forgotten = ["PIE", "pie", "PIC", "pic"].map(|name| format!("-U__{name}__"));
    forgotten.into_iter().chain(["PIC", "pic"].map(|name| format!("-D__{name}__={level}")))
}

/// A value of `-std`.
#[derive(Clone)]
struct Standard {
    year: &'static str,
    is_strict: bool,
}

/// The year of each standard, and what may follow `c`, `gnu` or `iso9899:` in its name.
const STANDARDS: [(&str, &[&str]); 6] = [
    ("89", &["89"]),
    ("90", &["90", "1990", "199409"]),
    ("99", &["99", "9x", "1999", "199x"]),
    ("11", &["11", "1x", "2011"]),
    ("17", &["17", "18", "2017", "2018"]),
    ("23", &["23", "2x", "2024"]),
];

fn standard(text: &str) -> Result<Standard, &'static str> {
    let name = ["c", "gnu", "iso9899:"].into_iter().find_map(|start| text.strip_prefix(start));
    let found = STANDARDS.into_iter().find(|(_, names)| name.is_some_and(|it| names.contains(&it)));
    let (year, _) =
        found.ok_or("the standards are c89, c99, c11, c17 and c23, or gnu89 and so on")?;
    Ok(Standard { year, is_strict: !text.starts_with("gnu") })
}

/// Each `-D` and `-U`, in order. Derived options would lose the order between the two.
struct Macros(Vec<String>);

impl clap::Args for Macros {
    fn augment_args(command: Command) -> Command {
        let option = |id: &'static str, letter| {
            Arg::new(id)
                .short(letter)
                .action(ArgAction::Append)
                .value_parser(NonEmptyStringValueParser::new())
        };
        command
            .arg(option("D", 'D').value_name("NAME[=TEXT]").help("Define a macro"))
            .arg(option("U", 'U').value_name("NAME").help("Forget a macro"))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Macros::augment_args(command)
    }
}

impl FromArgMatches for Macros {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Macros, clap::Error> {
        let mut words = Vec::new();
        for id in ["D", "U"] {
            let values = placed::<String>(matches, id).into_iter();
            words.extend(values.map(|(place, value)| (place, format!("-{id}{value}"))));
        }
        words.sort();
        Ok(Macros(words.into_iter().map(|(_, word)| word).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Macros::from_arg_matches(matches).map(|macros| *self = macros)
    }
}
