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
    /// A C header. Compiling it only checks it, and it is passed over in a link.
    Header,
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
    ("c-header", Some(Kind::Header)),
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

    /// What is of no known kind goes to the linker, as in gcc, unless it `is_alone`.
    fn of(registry: &Registry, path: &Path, is_alone: bool) -> Kind {
        let has_language = registry.language_of_file(path).is_ok()
            || registry.language_of_text_file(path).is_some()
            || DumpFormat::of_file(path).is_some();
        match path.extension().unwrap_or_default().as_encoded_bytes() {
            b"o" | b"obj" => Kind::Object,
            _ if has_language => Kind::Program,
            b"i" => Kind::C,
            b"h" => Kind::Header,
            b"s" => Kind::Assembly,
            b"S" | b"sx" => Kind::AssemblyWithMacros,
            extension => Kind::of_contents(path, extension, is_alone),
        }
    }

    fn of_contents(path: &Path, extension: &[u8], is_alone: bool) -> Kind {
        let Some(start) = start_of(path) else {
            return if is_archive(path) { Kind::Archive } else { Kind::Program };
        };
        let starts_with = |texts: &[&str]| texts.iter().any(|it| start.starts_with(it.as_bytes()));
        let has_language = || {
            let text = String::from_utf8_lossy(&start);
            let is_dump = text.starts_with("== after ") || text.contains("language:");
            is_dump || OTHER_SOURCES.split(' ').any(|it| it.as_bytes() == extension)
        };
        // A thin archive holds only the names of its members, and glibc's `libm.a` is a script.
        if is_archive(path) && !starts_with(&["!<thin>", "/*", "GROUP", "INPUT"]) {
            Kind::Archive
        } else if starts_with(&["\x7fELF"]) {
            let e_type = start.get(16).copied().map(u16::from);
            if e_type == Some(ET_REL) { Kind::Object } else { Kind::ForLinker }
        } else if !starts_with(&["!<"]) && (is_alone || has_language()) {
            Kind::Program
        } else {
            Kind::ForLinker
        }
    }
}

/// The type of an ELF file that is relocatable.
const ET_REL: u16 = 1;

/// The extensions of languages that gcc compiles and sic does not. They mean nothing to a linker.
const OTHER_SOURCES: &str = "cc cpp cxx c++ hpp m mm f f90";

/// Enough of a file to tell its format by. A pipe is left unread.
fn start_of(path: &Path) -> Option<Vec<u8>> {
    let mut start = Vec::new();
    let file = path.is_file().then(|| File::open(path).ok())??;
    file.take(80).read_to_end(&mut start).ok().map(|_| start)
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
        stated.map_or_else(|| Kind::of(registry, path, self.line.len() == 1), |&(_, kind)| kind)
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
