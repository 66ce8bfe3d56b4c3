//! Reads the preprocessor's options, which the settings hold as gcc spells them.

use std::path::{Path, PathBuf};

use super::dependencies::{Rule, escape};
use super::scanner::Dialect;
use crate::framework::{Diagnostic, Error, Settings, Target};
use crate::lang::c::CSettings;

/// What `-E` shows of the definitions of macros.
#[derive(Default)]
pub enum Definitions {
    #[default]
    Omitted,
    /// `-dD`
    InPlace,
    /// `-dN`: the same without their bodies.
    Names,
    /// `-dM`: those that hold at the end, and nothing else.
    Alone,
}

#[derive(Default)]
pub struct Options {
    pub c: CSettings,
    pub target: Target,
    pub dialect: Dialect,
    pub has_trigraphs: bool,
    pub is_latin_1: bool,
    pub is_freestanding: bool,
    /// `-undef`
    pub omits_target_macros: bool,
    /// A `#define` for each `-D` and an `#undef` for each `-U`.
    pub directives: Vec<String>,
    /// `-imacros`
    pub macro_files: Vec<String>,
    /// `-include`
    pub first_files: Vec<String>,
    pub quote_folders: Vec<PathBuf>,
    pub user_folders: Vec<PathBuf>,
    pub system_folders: Vec<PathBuf>,
    pub last_folders: Vec<PathBuf>,
    /// `-nostdinc`
    pub omits_standard_folders: bool,
    pub sysroot: Option<PathBuf>,
    /// What `-iwithprefix` puts before its folder.
    prefix: String,
    /// The starts of paths that `__FILE__` replaces, and with what.
    prefix_maps: Vec<(String, String)>,
    pub most_includes: usize,
    /// `-P`
    pub omits_markers: bool,
    /// `-C`
    pub keeps_comments: bool,
    /// `-dI`
    pub lists_includes: bool,
    pub definitions: Definitions,
    /// `-H`
    pub shows_includes: bool,
    pub is_verbose: bool,
    pub rule: Rule,
}

/// The options whose value follows in the same word, or is the next. None starts a later one.
const WITH_VALUE: &str = "-D -U -I -MF -MT -MQ -include -imacros -isystem -iquote -idirafter \
    -isysroot -iprefix -iwithprefixbefore -iwithprefix --sysroot= --sysroot -finput-charset= \
    -fmacro-prefix-map= -ffile-prefix-map= -fmax-include-depth=";

/// However high `-fmax-include-depth` is, a header that includes itself is stopped here.
const MOST_INCLUDES: usize = 10_000;

impl Options {
    /// The options for the file with this name.
    pub fn new(name: &str, settings: &Settings) -> Result<Options, Error> {
        let c: CSettings = settings.get();
        let is_recent = c.is_c23() || matches!(c.standard.as_deref(), None | Some("17" | "18"));
        let mut options = Options {
            target: settings.target,
            dialect: Dialect { has_digit_separators: is_recent, is_assembly: false },
            has_trigraphs: c.strict && !c.is_c23(),
            user_folders: c.include_folders.clone(),
            most_includes: 200,
            is_verbose: settings.is_verbose,
            ..Options::default()
        };
        let words = c.macros.iter().chain(&c.dependency_options).chain(&c.cpp_options);
        options
            .read(words.map(String::as_str))
            .map_err(|it| Error::usage(Diagnostic::error(it)))?;
        // By custom, a file with such a name has been preprocessed already.
        if name.ends_with(".i") {
            (options.directives, options.macro_files, options.first_files) = Default::default();
            (options.has_trigraphs, options.is_latin_1) = (false, false);
        }
        if !c.only_preprocesses {
            (options.definitions, options.keeps_comments, options.lists_includes) =
                Default::default();
        }
        options.resolve_sysroot();
        Ok(Options { c, ..options })
    }

    fn read<'w>(&mut self, mut words: impl Iterator<Item = &'w str>) -> Result<(), String> {
        // What `-Wp,` and `-Xpreprocessor` pass on is read after the rest.
        let mut passed = Vec::new();
        while let Some(word) = words.next() {
            match word.strip_prefix("-Wp,") {
                Some(list) => passed.extend(list.split(',')),
                None if word == "-Xpreprocessor" => passed.extend(words.next()),
                None => self.read_one(word, &mut words)?,
            }
        }
        let mut words = passed.into_iter();
        while let Some(word) = words.next() {
            self.read_one(word, &mut words)?;
            // There, these two take the name of a file.
            if matches!(word, "-MD" | "-MMD") {
                self.read_one("-MF", &mut words)?;
            }
        }
        Ok(())
    }

    fn read_one<'w>(
        &mut self,
        word: &'w str,
        rest: &mut impl Iterator<Item = &'w str>,
    ) -> Result<(), String> {
        if let Some(option) = WITH_VALUE.split(' ').find(|option| word.starts_with(option)) {
            let joined = Some(&word[option.len()..]).filter(|value| !value.is_empty());
            let value = joined.or_else(|| rest.next());
            return self.set(option, value.ok_or_else(|| format!("`{option}` needs a value"))?);
        }
        match word {
            "-M" | "-MM" | "-MD" | "-MMD" => {
                self.rule.lists_system_headers = !word.starts_with("-MM");
                self.rule.is_by_product |= word.ends_with('D');
                self.rule.is_the_output |= word.ends_with('M');
            }
            "-MP" => self.rule.has_phony_targets = true,
            "-MG" => self.rule.lists_missing_headers = true,
            "-nostdinc" => self.omits_standard_folders = true,
            "-undef" => self.omits_target_macros = true,
            "-trigraphs" => self.has_trigraphs = true,
            "-ffreestanding" => self.is_freestanding = true,
            "-xassembler-with-cpp" => {
                self.dialect = Dialect { has_digit_separators: false, is_assembly: true };
            }
            "-P" => self.omits_markers = true,
            "-C" | "-CC" => self.keeps_comments = true,
            "-dD" => self.definitions = Definitions::InPlace,
            "-dN" => self.definitions = Definitions::Names,
            "-dM" => self.definitions = Definitions::Alone,
            "-dI" => self.lists_includes = true,
            "-H" => self.shows_includes = true,
            "-v" => self.is_verbose = true,
            // A text whose macros are expanded all the same means the same program.
            "-fdirectives-only" | "-fdollars-in-identifiers" | "-w" => {}
            _ if word.starts_with("-W") || word.starts_with("-pedantic") => {}
            _ => return Err(format!("the preprocessor has no option `{word}`")),
        }
        Ok(())
    }

    fn set(&mut self, option: &str, value: &str) -> Result<(), String> {
        let malformed = || format!("`{option}` cannot take `{value}`");
        let first_line = value.lines().next().unwrap_or_default();
        match option {
            "-D" => match first_line.split_once('=').unwrap_or((first_line, "1")) {
                // sic cannot make the checks that this asks for, which only catch undefined behaviour.
                ("_FORTIFY_SOURCE", _) => {}
                (name, body) => self.directives.push(format!("#define {name} {body}")),
            },
            "-U" => self.directives.push(format!("#undef {first_line}")),
            "-MF" => self.rule.file = Some(value.into()),
            "-MT" => self.rule.targets.push(value.into()),
            "-MQ" => self.rule.targets.push(escape(value)),
            "-include" => self.first_files.push(value.into()),
            "-imacros" => self.macro_files.push(value.into()),
            "-I" => self.user_folders.push(value.into()),
            "-isystem" => self.system_folders.push(value.into()),
            "-iquote" => self.quote_folders.push(value.into()),
            "-idirafter" => self.last_folders.push(value.into()),
            "-iprefix" => self.prefix = value.into(),
            "-iwithprefixbefore" => self.user_folders.push([&self.prefix, value].concat().into()),
            "-iwithprefix" => self.system_folders.push([&self.prefix, value].concat().into()),
            "-finput-charset=" => match &*value.to_lowercase().replace(['-', '_'], "") {
                "utf8" | "ascii" | "usascii" => self.is_latin_1 = false,
                "iso88591" | "latin1" => self.is_latin_1 = true,
                _ => {
                    return Err(format!("{}: the encodings are UTF-8 and ISO-8859-1", malformed()));
                }
            },
            "-fmacro-prefix-map=" | "-ffile-prefix-map=" => {
                let (old, new) = value.rsplit_once('=').ok_or_else(malformed)?;
                self.prefix_maps.push((old.into(), new.into()));
            }
            "-fmax-include-depth=" => {
                self.most_includes = MOST_INCLUDES.min(value.parse().map_err(|_| malformed())?);
            }
            _ => self.sysroot = Some(value.into()),
        }
        Ok(())
    }

    /// A folder such as `=/usr/include` lies under the root that `--sysroot` gives.
    fn resolve_sysroot(&mut self) {
        let root = self.sysroot.as_deref().unwrap_or(Path::new("/"));
        let Options { quote_folders, user_folders, system_folders, last_folders, .. } = self;
        for folder in
            [quote_folders, user_folders, system_folders, last_folders].into_iter().flatten()
        {
            if let Ok(rest) = folder.strip_prefix("=").or(folder.strip_prefix("$SYSROOT")) {
                *folder = root.join(rest);
            }
        }
    }

    /// The name of a file as `__FILE__` gives it.
    pub fn map_prefix(&self, name: &str) -> String {
        let mut maps = self.prefix_maps.iter().rev();
        let mapped = maps.find_map(|(old, new)| Some([new, name.strip_prefix(old)?].concat()));
        mapped.unwrap_or_else(|| name.to_owned())
    }
}
