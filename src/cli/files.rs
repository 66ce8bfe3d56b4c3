//! The files of a command line: what each is, and where it stands among the linker's options.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser};
use clap::{Arg, ArgAction, ArgMatches, Command, FromArgMatches, value_parser};

use sic_core::framework::{DumpFormat, LinkWord, Registry};
use sic_object::is_archive;

/// What a file is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// A source file or a dump, whose name or first line tells its language.
    Program,
    /// C under another name than `.c`.
    C,
    /// Assembly for the GNU assembler.
    Assembly,
    /// The same, with directives for the C preprocessor.
    AssemblyWithMacros,
    Object,
    Archive,
    /// What only the system's linker reads, such as a shared library or a linker script.
    ForLinker,
}

/// The values of `-x`. With `none`, a file's name decides again.
const LANGUAGES: [(&str, Option<Kind>); 6] = [
    ("c", Some(Kind::C)),
    ("c-header", Some(Kind::C)),
    ("cpp-output", Some(Kind::C)),
    ("assembler", Some(Kind::Assembly)),
    ("assembler-with-cpp", Some(Kind::AssemblyWithMacros)),
    ("none", None),
];

impl Kind {
    /// Whether such a file is compiled or assembled, and not only linked.
    pub fn is_source(self) -> bool {
        !matches!(self, Kind::Object | Kind::Archive | Kind::ForLinker)
    }

    fn of(registry: &Registry, path: &Path) -> Kind {
        let has_language = registry.language_of_file(path).is_ok()
            || registry.language_of_text_file(path).is_some()
            || DumpFormat::of_file(path).is_some();
        match path.extension().unwrap_or_default().as_encoded_bytes() {
            b"o" | b"obj" => Kind::Object,
            _ if has_language => Kind::Program,
            b"i" => Kind::C,
            b"s" => Kind::Assembly,
            b"S" | b"sx" => Kind::AssemblyWithMacros,
            extension => match start_of(path)[..] {
                // A thin archive holds only the names of its members.
                [b'!', b'<', b't', b'h', b'i', b'n', ..] => Kind::ForLinker,
                _ if is_archive(path) => Kind::Archive,
                // The last byte here is the low one of `e_type`, and 1 is `ET_REL`.
                [0x7f, b'E', b'L', b'F', .., 1] => Kind::Object,
                [0x7f, b'E', b'L', b'F', ..] | [b'!', b'<', b'a', b'r', b'c', b'h', ..] => {
                    Kind::ForLinker
                }
                _ if matches!(extension, b"so" | b"ld" | b"lds" | b"dll") => Kind::ForLinker,
                _ => Kind::Program,
            },
        }
    }
}

/// Enough of a file to tell its format by. A pipe is left unread.
fn start_of(path: &Path) -> Vec<u8> {
    let mut start = Vec::new();
    let read = path.is_file()
        && File::open(path).and_then(|it| it.take(17).read_to_end(&mut start)).is_ok();
    if read { start } else { Vec::new() }
}

/// The files, and the options whose place among them matters. Derived options would lose it.
pub struct Args {
    pub paths: Vec<PathBuf>,
    /// The files, the libraries and the linker's options, in order.
    pub line: Vec<LinkWord>,
    /// The files whose kind `-x` has stated.
    stated: Vec<(PathBuf, Kind)>,
    pub library_folders: Vec<PathBuf>,
}

impl Args {
    /// What a file of the command line is.
    pub fn kind(&self, registry: &Registry, path: &Path) -> Kind {
        let stated = self.stated.iter().find(|(file, _)| file == path);
        stated.map_or_else(|| Kind::of(registry, path), |&(_, kind)| kind)
    }

    /// The words of the options for the linker.
    pub fn linker_options(&self) -> impl Iterator<Item = &str> {
        self.line.iter().filter_map(LinkWord::option)
    }
}

impl clap::Args for Args {
    fn augment_args(command: Command) -> Command {
        let repeated = |id: &'static str| Arg::new(id).action(ArgAction::Append);
        let files = repeated("files")
            .num_args(1..)
            .required(true)
            .value_name("FILE")
            .value_parser(value_parser!(PathBuf))
            .help("Source files or dumps to resume from, and any objects and libraries to link");
        let libraries = repeated("libraries")
            .short('l')
            .value_name("NAME")
            .value_parser(NonEmptyStringValueParser::new())
            .help("Link with this library, and so with the C library");
        let folders = repeated("library_folders")
            .short('L')
            .value_name("DIR")
            .value_parser(value_parser!(PathBuf))
            .help("Look for libraries in this folder");
        let languages = repeated("languages")
            .short('x')
            .value_name("LANGUAGE")
            .value_parser(PossibleValuesParser::new(LANGUAGES.map(|(name, _)| name)))
            .help("The language of the files that follow, whatever their names");
        command.args([
            files,
            libraries,
            folders,
            languages,
            repeated("for-linker").long("for-linker").hide(true),
        ])
    }

    fn augment_args_for_update(command: Command) -> Command {
        Args::augment_args(command)
    }
}

impl FromArgMatches for Args {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Args, clap::Error> {
        let (files, languages) = (placed(matches, "files"), placed::<String>(matches, "languages"));
        let stated = files.iter().filter_map(|(place, file): &(usize, PathBuf)| {
            let (_, language) = languages.iter().rfind(|(earlier, _)| earlier < place)?;
            let (_, kind) = LANGUAGES.into_iter().find(|(name, _)| name == language)?;
            Some((file.clone(), kind?))
        });
        let stated = stated.collect();
        let paths = files.iter().map(|(_, file)| file.clone()).collect();

        let mut line = Vec::from_iter(files.into_iter().map(|(at, it)| (at, LinkWord::File(it))));
        line.extend(
            placed(matches, "libraries").into_iter().map(|(at, it)| (at, LinkWord::Library(it))),
        );
        line.extend(
            placed(matches, "for-linker").into_iter().map(|(at, it)| (at, LinkWord::Option(it))),
        );
        line.sort_by_key(|&(place, _)| place);
        Ok(Args {
            paths,
            line: line.into_iter().map(|(_, word)| word).collect(),
            stated,
            library_folders: matches
                .get_many("library_folders")
                .unwrap_or_default()
                .cloned()
                .collect(),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Args::from_arg_matches(matches).map(|args| *self = args)
    }
}

/// The values of an option, each with its place on the command line.
pub fn placed<T: Clone + Send + Sync + 'static>(matches: &ArgMatches, id: &str) -> Vec<(usize, T)> {
    let values = matches.get_many::<T>(id).into_iter().flatten().cloned();
    matches.indices_of(id).into_iter().flatten().zip(values).collect()
}
