//! Works out from their symbols what a program's objects need to become an executable.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use object::read::archive::ArchiveFile;

use super::{Object, Runtime};
use sic_core::framework::{
    Diagnostic, Error, LinkWord, Os, Settings, Target, command_name, read_file,
};
use sic_tac::runtime::ENTRY;
use sic_x86::PROBE;

/// The function that the C library calls to run a program.
const C_ENTRY: &str = "main";

/// Symbols that no file need define, because the linker or any runtime does.
const LINKER_SYMBOLS: [&str; 3] = ["_GLOBAL_OFFSET_TABLE_", "__ehdr_start", PROBE];

/// Parts of the C library that `-l` may name. They need nothing of the runtime.
const SYSTEM_LIBRARIES: [&str; 7] = ["c", "m", "dl", "pthread", "rt", "kernel32", "user32"];

/// An object to link, and what messages call it.
#[derive(Debug)]
pub struct Part {
    /// Its name, ready for a message.
    pub title: String,
    /// Its code.
    pub object: Object,
    /// See [`Settings::files_of_symbols`].
    files_of_symbols: BTreeMap<String, String>,
}

impl Part {
    /// An object that messages call `title`.
    pub fn new(title: String, object: Object) -> Part {
        Part { title, object, files_of_symbols: BTreeMap::new() }
    }

    /// What a message about one of its symbols calls it.
    pub fn title_for(&self, symbol: &str) -> String {
        self.files_of_symbols.get(symbol).map_or_else(|| self.title.clone(), |it| format!("`{it}`"))
    }

    fn named(name: &str, bytes: Vec<u8>) -> Result<Part, Error> {
        Ok(Part::new(format!("`{name}`"), Object::from_file(name, bytes)?))
    }

    fn require(&self, target: Target) -> Result<(), Error> {
        let Some(own) = self.object.target().filter(|&own| own != target) else { return Ok(()) };
        let message = format!("{} is for {own}, but this build is for {target}", self.title);
        let help = format!("compile it again, or give `--target {own}`");
        Err(Error::input(Diagnostic::error(message).help(help)))
    }
}

/// The objects of one executable, except the runtime.
#[derive(Debug, Default)]
pub struct Linkage {
    /// The program, then the further objects, then the members of archives that they use.
    pub parts: Vec<Part>,
    /// The archives that stand for DLLs. The linker must get each whole, as it builds the table of
    /// imports in the order of the members' names.
    pub import_libraries: Vec<Vec<u8>>,
    defined: BTreeSet<String>,
    /// The symbols that some part uses and none defines.
    wanted: BTreeSet<String>,
    has_libraries: bool,
    /// Whether some library may hold Si code, or `main`.
    has_unknown_libraries: bool,
    /// Whether the linker is given options, which may ask for something other than a program.
    has_options: bool,
}

impl Linkage {
    /// Reads the files that `settings` name to go with `program`.
    pub fn gather(program: Part, settings: &Settings) -> Result<Linkage, Error> {
        let is_unknown = |name: &String| !SYSTEM_LIBRARIES.contains(&name.as_str());
        let has_opaque = settings.link_line.iter().any(|it| matches!(it, LinkWord::Opaque(_)));
        let mut linkage = Linkage {
            has_libraries: has_opaque || !settings.libraries.is_empty(),
            has_unknown_libraries: has_opaque || settings.libraries.iter().any(is_unknown),
            has_options: settings.link_line.iter().any(|word| word.option().is_some()),
            ..Linkage::default()
        };
        linkage.add(Part { files_of_symbols: settings.files_of_symbols.clone(), ..program });
        for file in &settings.compiled {
            linkage.add(Part::named(&file.name, file.bytes.clone())?);
        }
        let mut members = Vec::new();
        for path in &settings.objects {
            let name = path.display().to_string();
            let bytes = read_file(path).map_err(|error| cannot("read", &name, error))?;
            if !is_archive(path) {
                linkage.add(Part::named(&name, bytes)?);
                continue;
            }
            let own = members_of(&name, &bytes)?;
            if settings.target.os == Os::Windows && own.iter().any(|it| it.object.is_import()) {
                linkage.import_libraries.push(bytes);
            } else {
                members.extend(own);
            }
        }
        linkage.add_used(members);
        linkage.parts.iter().try_for_each(|part| part.require(settings.target))?;

        if !linkage.has_main() && !linkage.has_unknown_libraries && !linkage.has_options {
            return Err(Error::input(Linkage::no_main()));
        }
        Ok(linkage)
    }

    /// The mistake of a program that has nowhere to start.
    pub fn no_main() -> Diagnostic {
        Diagnostic::error("undefined symbol `main`: no file defines it")
            .help(format!("`{} -c` compiles a library without linking it", command_name()))
    }

    fn has_main(&self) -> bool {
        self.defined.contains(ENTRY) || self.defined.contains(C_ENTRY)
    }

    fn add(&mut self, part: Part) {
        for symbol in part.object.definitions() {
            self.wanted.remove(&symbol);
            self.defined.insert(symbol);
        }
        let imports = part.object.imports().into_iter();
        self.wanted.extend(imports.filter(|symbol| !self.defined.contains(symbol)));
        self.parts.push(part);
    }

    /// Adds the first member to define each wanted symbol, wherever its archive was named.
    fn add_used(&mut self, members: Vec<Part>) {
        let mut owners = BTreeMap::new();
        for (index, member) in members.iter().enumerate() {
            for symbol in member.object.definitions() {
                owners.entry(symbol).or_insert(index);
            }
        }
        let mut members: Vec<Option<Part>> = members.into_iter().map(Some).collect();
        let mut pending: Vec<String> = self.wanted.iter().cloned().collect();
        if !self.has_main() {
            let entry = if owners.contains_key(C_ENTRY) { C_ENTRY } else { ENTRY };
            pending.push(entry.into());
        }
        while let Some(symbol) = pending.pop() {
            let owner = owners.get(&symbol).filter(|_| !self.defined.contains(&symbol));
            if let Some(member) = owner.and_then(|&index| members[index].take()) {
                pending.extend(member.object.imports());
                self.add(member);
            }
        }
    }

    /// Why the program needs the C library, if it does.
    pub fn reason_for_libc(&self) -> Option<String> {
        let is_foreign = |symbol: &&String| {
            !Runtime::functions().chain(LINKER_SYMBOLS).any(|known| known == *symbol)
        };
        if self.defined.contains(C_ENTRY) {
            Some("its `main` is in C".into())
        } else if self.has_libraries {
            Some("a library is named".into())
        } else if self.has_options {
            Some("options for the linker are given".into())
        } else if let Some(symbol) = self.wanted.iter().find(is_foreign) {
            Some(format!("no file defines `{symbol}`"))
        } else {
            let part = self.parts.iter().find(|part| part.object.needs_c_start_up())?;
            Some(format!("{} has constructors or thread-local data", part.title))
        }
    }

    /// As much of a runtime as the parts need, which for C is none.
    pub fn runtime(&self, runtime: Runtime) -> Result<Option<Part>, Error> {
        self.runtime_with(runtime, |symbol| self.wanted.contains(*symbol))
    }

    /// All of a runtime, for a program with a library that turns out to hold Si code.
    pub fn whole_runtime(&self, runtime: Runtime) -> Result<Option<Part>, Error> {
        self.runtime_with(runtime, |_| true)
    }

    fn runtime_with(
        &self,
        runtime: Runtime,
        is_wanted: impl Fn(&&str) -> bool,
    ) -> Result<Option<Part>, Error> {
        let starts_in_si = self.defined.contains(ENTRY) && !self.defined.contains(C_ENTRY);
        let entry = starts_in_si.then(|| runtime.flavour.entry());
        let symbols = Runtime::functions().filter(is_wanted).chain(entry);
        let mut symbols = symbols.filter(|symbol| !self.defined.contains(*symbol)).peekable();
        if symbols.peek().is_none() {
            return Ok(None);
        }
        let object = runtime.with(symbols);
        self.reject_shadowing(&object, runtime.os)?;
        Ok(Some(Part::new("the runtime".into(), object)))
    }

    /// The linker would let a part's own `exit` or `fwrite` stand in for the system's.
    fn reject_shadowing(&self, runtime: &Object, os: Os) -> Result<(), Error> {
        let (owner, when) = match os {
            Os::Linux => ("the C library", "in a program that is linked with C"),
            Os::Windows => ("the system", "on Windows"),
        };
        let is_foreign = |name: &&String| !name.starts_with("si_") && !name.starts_with("sic_");
        let imports = runtime.imports();
        for name in imports.iter().filter(is_foreign).filter(|name| self.defined.contains(*name)) {
            if let Some(part) = self.parts.iter().find(|it| it.object.definitions().contains(name))
            {
                let message = format!(
                    "{} defines `{name}`, which would hide {owner}'s",
                    part.title_for(name)
                );
                let note = format!("the runtime of Si uses that one {when}");
                return Err(Error::input(Diagnostic::error(message).note(note).help("rename it")));
            }
        }
        Ok(())
    }
}

/// Whether a file is an archive of objects, by its name.
pub fn is_archive(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "a")
}

fn members_of(name: &str, bytes: &[u8]) -> Result<Vec<Part>, Error> {
    let malformed = |error| cannot("use", name, format_args!("it is not an archive ({error})"));
    let archive = ArchiveFile::parse(bytes).map_err(malformed)?;
    if archive.is_thin() {
        return Err(cannot("use", name, "it is a thin archive; name its objects instead"));
    }
    let read = |member: object::Result<object::read::archive::ArchiveMember>| {
        let member = member.map_err(malformed)?;
        let title = format!("`{name}({})`", String::from_utf8_lossy(member.name()));
        // A member that is no object defines nothing, and so is never used.
        Ok(Part::new(title, Object { bytes: member.data(bytes).map_err(malformed)?.into() }))
    };
    archive.members().map(read).collect()
}

fn cannot(action: &str, name: &str, cause: impl std::fmt::Display) -> Error {
    Error::input(Diagnostic::error(format!("cannot {action} `{name}`: {cause}")))
}
