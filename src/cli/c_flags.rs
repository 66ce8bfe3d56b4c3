//! The options that C compilers have, so that a makefile can use sic as its `CC`.

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use clap::{Arg, ArgAction, ArgMatches, Command, FromArgMatches};

use sic_c::{CSettings, Source, WarningSettings};
use sic_core::framework::{Error, Language, Registry, Settings};

/// The heading of these options in the help.
pub const HEADING: &str = "As C compilers have them";

/// Whether the compiler has the front end that these options are for.
pub fn are_wanted(registry: &Registry) -> bool {
    registry.language(Source::NAME).is_ok()
}

/// The standards whose programs are also C17, with or without `gnu` for `c`.
const STANDARDS: [&str; 6] = ["89", "90", "99", "11", "17", "18"];

/// What may follow `-f`. The last four say what sic does in any case.
const FEATURES: [&str; 10] = [
    "permissive",
    "no-permissive",
    "wrapv",
    "no-wrapv",
    "no-strict-aliasing",
    "strict-aliasing",
    "PIE",
    "pie",
    "no-common",
    "asynchronous-unwind-tables",
];

/// How to preprocess, and what changes nothing.
#[derive(clap::Args)]
#[group(id = "c")]
#[command(next_help_heading = HEADING)]
pub struct Args {
    /// Look for headers in this folder
    #[arg(short = 'I', value_name = "DIR")]
    include_folders: Vec<PathBuf>,
    #[command(flatten)]
    macros: Macros,
    /// Turn a warning on, as `-Wall` does, or off, as `-Wno-format` does. `-Werror` makes errors of
    /// warnings, and `-pedantic` warns of what ISO C forbids
    #[arg(short = 'W', value_name = "WARNING", value_parser = warning)]
    warnings: Vec<String>,
    /// Give no warnings
    #[arg(short = 'w', action = ArgAction::Count)]
    quiet: u8,
    /// As `-pedantic-errors`: refuse what ISO C forbids
    #[arg(long, action = ArgAction::Count)]
    pedantic_errors: u8,
    /// The standard that macros and headers follow. With `c17` rather than `gnu17`, headers declare
    /// only ISO C's names, and not POSIX's
    #[arg(long = "std", value_name = "STANDARD", value_parser = standard)]
    standards: Vec<String>,
    /// `-fpermissive` lets pointers to different types mix with no cast, `-fwrapv` lets signed
    /// arithmetic wrap, and `-fno-strict-aliasing` lets any pointer reach any object
    #[arg(short = 'f', value_name = "FEATURE", value_parser = FEATURES, hide_possible_values = true)]
    features: Vec<String>,
    /// As `-pthread`: link with the library of threads
    #[arg(long, action = ArgAction::Count)]
    pthread: u8,
}

impl Args {
    /// Passes the options on to the front end.
    pub fn apply(&self, settings: &mut Settings) -> Result<(), Error> {
        let mut c: CSettings = settings.get();
        c.include_folders.extend_from_slice(&self.include_folders);
        c.macros.extend_from_slice(&self.macros.0);
        if let Some(name) = self.standards.last() {
            c.strict |= name.starts_with('c');
            c.standard = Some(name.trim_start_matches(char::is_alphabetic).to_owned());
        }
        c.permissive |= self.has("permissive", "no-permissive");
        c.wraps |= self.has("wrapv", "no-wrapv");
        c.aliases_freely |= self.has("no-strict-aliasing", "strict-aliasing");
        if self.pthread > 0 {
            c.macros.insert(0, "-D_REENTRANT".into());
            settings.libraries.push("pthread".into());
        }
        let mut warnings: WarningSettings = settings.get();
        let options = &mut warnings.warning_options;
        options.extend((self.pedantic_errors > 0).then(|| "-pedantic-errors".to_owned()));
        options.extend(self.warnings.iter().map(|name| format!("-W{name}")));
        options.extend((self.quiet > 0).then(|| "-w".to_owned()));
        settings.set(&warnings)?;
        settings.set(&c)
    }

    /// Whether a feature is asked for, and its opposite is not asked for later.
    fn has(&self, feature: &str, opposite: &str) -> bool {
        let last = self.features.iter().rfind(|&it| it == feature || it == opposite);
        last.is_some_and(|it| it == feature)
    }
}

fn warning(text: &str) -> Result<String, &'static str> {
    let is_for_a_tool = ["l,", "a,", "p,"].iter().any(|tool| text.starts_with(tool));
    if is_for_a_tool { Err("sic passes no options on to its tools") } else { Ok(text.to_owned()) }
}

fn standard(text: &str) -> Result<String, &'static str> {
    let year = text.strip_prefix("gnu").or(text.strip_prefix("c"));
    year.filter(|year| STANDARDS.contains(year)).map(|_| text.to_owned()).ok_or("sic compiles C17")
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
            let values = matches.get_many::<String>(id).into_iter().flatten();
            let positions = matches.indices_of(id).into_iter().flatten();
            words.extend(positions.zip(values.map(|value| format!("-{id}{value}"))));
        }
        words.sort();
        Ok(Macros(words.into_iter().map(|(_, word)| word).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Macros::from_arg_matches(matches).map(|macros| *self = macros)
    }
}
