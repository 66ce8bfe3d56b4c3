//! Objects and executables. sic reads and writes ELF itself. In the files of Windows it only looks
//! up symbols.

mod addends;
mod dynamic;
mod labels;
mod layout;
mod load;
mod read;
mod stand_ins;
mod symbol_table;
mod unwind_index;
mod write;

pub use dynamic::Dynamic;
pub use layout::Layout;
use object::read::elf::ElfFile64;
use object::{Architecture, Endianness, Object as _, ObjectKind, ObjectSection, ObjectSymbol};
use object::{BinaryFormat, File, FileKind, elf};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use stand_ins::STAND_IN;

use super::RelocationKind;
use sic_core::framework::{
    Diagnostic, Error, FileFormat, Language, Printer, Target, Verdict, Violation,
};
use sic_core::require;

type Elf<'a> = ElfFile64<'a, Endianness>;

/// What ELF calls each kind of relocation, in their order.
const RELOCATIONS: [(RelocationKind, elf::RelocationType); 6] = [
    (RelocationKind::Absolute, elf::R_X86_64_64),
    (RelocationKind::Relative, elf::R_X86_64_PC32),
    (RelocationKind::Call, elf::R_X86_64_PLT32),
    (RelocationKind::Indirect, elf::R_X86_64_GOTPCREL),
    (RelocationKind::Absolute32, elf::R_X86_64_32),
    (RelocationKind::ThreadOffset, elf::R_X86_64_GOTTPOFF),
];

/// A relocatable object file.
#[derive(Clone, Debug, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Object {
    /// The bytes of the file. A dump has them in hexadecimal.
    #[serde(with = "hex")]
    #[schemars(with = "String")]
    pub bytes: Vec<u8>,
}

/// A program that the system can run.
#[derive(Clone, Debug, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Executable {
    /// The bytes of the file. A dump has them in hexadecimal.
    #[serde(with = "hex")]
    #[schemars(with = "String")]
    pub bytes: Vec<u8>,
}

impl Object {
    /// Takes the bytes of a user's file, if they are an object.
    pub fn from_file(name: &str, bytes: Vec<u8>) -> Result<Object, Error> {
        accept(Object { bytes }, name)
    }

    /// The system whose format it has.
    pub fn target(&self) -> Option<Target> {
        let is_elf = open(&self.bytes).ok()?.format() == BinaryFormat::Elf;
        Some(if is_elf { Target::X86_64_LINUX } else { Target::X86_64_WINDOWS })
    }

    /// The symbols that it needs another file to define.
    pub fn imports(&self) -> Vec<String> {
        self.symbols(|symbol| symbol.is_undefined() && !symbol.is_weak())
    }

    /// The symbols that it defines for other files.
    pub fn definitions(&self) -> Vec<String> {
        self.symbols(|symbol| !symbol.is_undefined())
    }

    /// Those of them that no other file may define.
    pub fn exports(&self) -> Vec<String> {
        self.symbols(|symbol| !symbol.is_undefined() && !symbol.is_weak() && !symbol.is_common())
    }

    /// Whether it has constructors, destructors or thread-local data, which the C library must set up.
    pub fn needs_c_start_up(&self) -> bool {
        const SECTIONS: [&str; 9] = [
            ".CRT$",
            ".tls$",
            ".preinit_array",
            ".init_array",
            ".fini_array",
            ".ctors",
            ".dtors",
            ".tdata",
            ".tbss",
        ];
        self.has_section(&SECTIONS)
    }

    /// Whether it stands for a part of a DLL, as the members of an import library do.
    pub fn is_import(&self) -> bool {
        self.has_section(&[".idata$"])
            || matches!(FileKind::parse(&*self.bytes), Ok(FileKind::CoffImport))
    }

    /// The bytes of `.text`, with zeros in the place of each relocation.
    pub fn unrelocated_code(&self) -> Vec<u8> {
        let file = open(&self.bytes).ok();
        let Some(section) = file.as_ref().and_then(|file| file.section_by_name(".text")) else {
            return Vec::new();
        };
        let mut code = section.data().unwrap_or_default().to_vec();
        for (offset, relocation) in section.relocations() {
            let field = code.iter_mut().skip(offset as usize);
            field.take(usize::from(relocation.size() / 8)).for_each(|byte| *byte = 0);
        }
        code
    }

    /// Whether the name of some section starts in one of these ways.
    fn has_section(&self, starts: &[&str]) -> bool {
        let Ok(file) = open(&self.bytes) else { return false };
        let mut names = file.sections().filter_map(|section| section.name().ok());
        names.any(|name| starts.iter().any(|start| name.starts_with(start)))
    }

    fn symbols(&self, wanted: fn(&object::Symbol) -> bool) -> Vec<String> {
        let Ok(file) = open(&self.bytes) else { return Vec::new() };
        let symbols = file.symbols().filter(ObjectSymbol::is_global).filter(wanted);
        symbols.filter_map(|symbol| symbol.name().ok().map(String::from)).collect()
    }
}

impl Language for Object {
    const NAME: &'static str = "object";
    const ABOUT: &'static str = "\
Machine code that is not yet linked.

- It is a relocatable file for x86-64: ELF, or for Windows COFF.";

    const FILE: Option<FileFormat<Self>> = Some(FileFormat {
        extension: "o",
        read: |name, bytes, sources| {
            // It has no text, but messages need its name.
            sources.add(name, &[])?;
            Object::from_file(name, bytes)
        },
        bytes: |object| &object.bytes,
    });

    fn print(&self, out: &mut Printer) {
        print_contents(&self.bytes, out);
    }

    fn verify(&self) -> Verdict {
        let kind = open(&self.bytes)?.kind();
        require!(kind == ObjectKind::Relocatable, "the file is not a relocatable object");
        Ok(())
    }
}

impl Language for Executable {
    const NAME: &'static str = "executable";
    const ABOUT: &'static str = "\
A program that the system can run.

- It is an ELF or PE executable for x86-64, with an entry point, or else a shared library.";

    const FILE: Option<FileFormat<Self>> = Some(FileFormat {
        extension: "",
        read: |name, bytes, _| accept(Executable { bytes }, name),
        bytes: |executable| &executable.bytes,
    });

    fn print(&self, out: &mut Printer) {
        print_contents(&self.bytes, out);
    }

    fn verify(&self) -> Verdict {
        let file = open(&self.bytes)?;
        // ELF gives a position-independent executable the kind of a shared library.
        let linked = matches!(file.kind(), ObjectKind::Executable | ObjectKind::Dynamic);
        require!(linked, "the file is not an executable");
        let is_library = file.kind() == ObjectKind::Dynamic;
        require!(file.entry() != 0 || is_library, "the file has no entry point");
        Ok(())
    }
}

/// Takes a user's file if it is of the right kind.
fn accept<L: Language>(file: L, name: &str) -> Result<L, Error> {
    if let Err(violation) = file.verify() {
        return Err(Error::input(Diagnostic::error(format!("cannot use `{name}`: {violation}"))));
    }
    Ok(file)
}

/// Reads a file of either system.
fn open(bytes: &[u8]) -> Result<File<'_>, Violation> {
    let is_for_windows =
        matches!(FileKind::parse(bytes), Ok(FileKind::Coff | FileKind::CoffBig | FileKind::Pe64));
    if !is_for_windows {
        return parse(bytes).map(File::Elf64);
    }
    let file = File::parse(bytes)
        .map_err(|error| Violation::new(format!("it is not a COFF file ({error})")))?;
    require!(file.architecture() == Architecture::X86_64, "the COFF file is not for x86-64");
    Ok(file)
}

fn parse(bytes: &[u8]) -> Result<Elf<'_>, Violation> {
    let elf = Elf::parse(bytes)
        .map_err(|error| Violation::new(format!("it is not a 64-bit ELF file ({error})")))?;
    require!(elf.architecture() == Architecture::X86_64, "the ELF file is not for x86-64");
    Ok(elf)
}

/// Lists the sections that are loaded and the symbols that other files can see.
fn print_contents(bytes: &[u8], out: &mut Printer) {
    let file = match open(bytes) {
        Ok(file) => file,
        Err(violation) => return out.line(format_args!("{} bytes: {violation}", bytes.len())),
    };
    out.line("sections");
    out.indented(|out| {
        for section in file.sections().filter(is_loaded) {
            let name = section.name().unwrap_or("?");
            out.line(format_args!("{:08x} {:7} bytes  {name}", section.address(), section.size()));
        }
    });
    out.line("symbols");
    out.indented(|out| {
        for symbol in file.symbols().filter(ObjectSymbol::is_global) {
            let name = symbol.name().unwrap_or("?");
            if symbol.is_undefined() {
                out.line(format_args!("{:>22}  {name}", "undefined"));
            } else {
                let (address, size) = (symbol.address(), symbol.size());
                out.line(format_args!("{address:08x} {size:7} bytes  {name}"));
            }
        }
    });
}

fn is_loaded<'a>(section: &impl ObjectSection<'a>) -> bool {
    use object::SectionKind::*;
    matches!(section.kind(), Text | Data | ReadOnlyData | ReadOnlyString | UninitializedData)
}
