//! What `-g` asks for: functions, variables, their types, and the line of each instruction.
//!
//! `.debug_info` has a tree of debugging information entries (DIEs) for each source file. Its root
//! is the compilation unit, whose children are types, global variables and functions. Each entry
//! has attributes, and `.debug_abbrev` says which. `.debug_ranges` lists the addresses of an entry
//! whose code is in several pieces, and `.debug_line` has the line tables. See DWARF 4, chapter 3.

mod arrays;
mod lines;
mod scopes;
mod types;
mod variables;

use std::path::Path;

use gimli::write::{
    Address, AttributeValue, Dwarf, FileId, LineProgram, LineString, Range, RangeList, Sections,
    Unit, UnitEntryId,
};
use gimli::{DwAt, DwLang, DwTag, Encoding, Format, LineEncoding};
use rustc_hash::FxHashMap;

use super::{ENCODABLE, SectionWriter, SourceLine, address_of};
use crate::encoding::Placed;
use crate::{Section, SectionKind};
use sic_core::framework::{Pos, Sources, Symbol};
use sic_tac::Globals;
use sic_tac::debug::{self, Subprogram};
use sic_tac::runtime::CLOSURE_MARK;
use sic_x86::{Final, Function};

const ENCODING: Encoding = Encoding { format: Format::Dwarf32, version: 4, address_size: 8 };
const PRODUCER: &str = concat!("sic ", env!("CARGO_PKG_VERSION"));

/// The sections for debuggers, or none if there is nothing to tell. The names of the source files
/// are relative to `folder`.
pub fn debug_sections(
    globals: &Globals,
    functions: &[Final],
    placed: &[Placed],
    sources: &Sources,
    folder: &Path,
) -> Vec<Section> {
    let undescribed = [debug::Unit::default()];
    let descriptions = match &globals.debug[..] {
        [] if functions.is_empty() => return Vec::new(),
        [] => &undescribed,
        descriptions => descriptions,
    };
    // Relocations number the symbols: first the functions, and then the data.
    let mut symbols: Vec<Symbol> = functions.iter().map(|function| function.symbol).collect();
    symbols.extend(globals.data.iter().map(|datum| datum.symbol));
    // A thread-local variable has no one address.
    let thread_local = globals.symbols_with(sic_tac::Attribute::ThreadLocal);
    let data = globals.data.iter().zip(functions.len()..);
    let data = data.filter(|(it, _)| !thread_local.contains(&it.symbol));
    let data = data.map(|(it, number)| (it.symbol, (address_of(number), it.exported))).collect();

    let start = |description| CompilationUnit::new(description, &data, sources, folder);
    let mut units: Vec<CompilationUnit> = descriptions.iter().map(start).collect();
    let mut subprograms = FxHashMap::default();
    for (unit, description) in descriptions.iter().enumerate() {
        subprograms.extend(description.functions.iter().map(|it| (it.symbol, (unit, it))));
    }
    // A function that a pass has added goes into the unit of the one before it.
    let mut unit = 0;
    for (position, (function, placed)) in functions.iter().zip(placed).enumerate() {
        let described = subprograms.get(&function.symbol);
        unit = described.map_or(unit, |&(unit, _)| unit);
        let description = described.map(|&(_, description)| description);
        let code = Code { function, placed, start: address_of(position), description };
        units[unit].add_function(code);
        units[unit].add_lines(code);
    }

    let mut dwarf = Dwarf::new();
    for unit in units {
        dwarf.units.add(unit.finish());
    }
    let mut out = Sections::new(SectionWriter::new());
    dwarf.write(&mut out).expect(ENCODABLE);
    let sections = [
        (out.debug_abbrev.0, SectionKind::DebugAbbrev),
        (out.debug_info.0, SectionKind::DebugInfo),
        (out.debug_line.0, SectionKind::DebugLine),
        (out.debug_ranges.0, SectionKind::DebugRanges),
    ];
    sections.map(|(writer, kind)| writer.into_section(kind, |number| symbols[number])).into()
}

/// A function, its bytes, and what its front end has said of it.
#[derive(Clone, Copy)]
struct Code<'a> {
    function: &'a Function,
    placed: &'a Placed<'a>,
    start: Address,
    description: Option<&'a Subprogram>,
}

struct CompilationUnit<'a> {
    unit: Unit,
    sources: &'a Sources,
    /// The address of each datum of the program, and whether it is exported.
    data: &'a FxHashMap<Symbol, (Address, bool)>,
    /// The entry of each type of the description. `Void` has none.
    types: Vec<Option<UnitEntryId>>,
    /// The second entry of each type that has one: see [`arrays`].
    descriptors: FxHashMap<debug::TypeId, UnitEntryId>,
    /// The files that the line table lists so far, by name.
    files: FxHashMap<&'a str, FileId>,
    /// The addresses of the functions so far.
    ranges: Vec<Range>,
}

impl<'a> CompilationUnit<'a> {
    /// A unit with its types and its global variables.
    ///
    /// It states a language only if its description does. If all claimed to be C, perf would expect
    /// each name to be a symbol, and would take a function whose name is not for an inlined one.
    fn new(
        description: &debug::Unit,
        data: &'a FxHashMap<Symbol, (Address, bool)>,
        sources: &'a Sources,
        folder: &Path,
    ) -> Self {
        let first_file = sources.files().next().map(|file| &file.name);
        let name = description.file.as_ref().or(first_file);
        let name = string(name.map(String::as_bytes).unwrap_or_default());
        let folder = string(folder.as_os_str().as_encoded_bytes());
        let lines = LineProgram::new(
            ENCODING,
            LineEncoding::default(),
            LineString::String(folder.clone()),
            None,
            LineString::String(name.clone()),
            None,
        );
        let (unit, (types, descriptors, files, ranges)) =
            (Unit::new(ENCODING, lines), Default::default());
        let mut this = CompilationUnit { unit, sources, data, types, descriptors, files, ranges };
        let root = this.unit.root();
        this.set(root, gimli::DW_AT_producer, AttributeValue::String(PRODUCER.into()));
        this.set(root, gimli::DW_AT_name, AttributeValue::String(name));
        this.set(root, gimli::DW_AT_comp_dir, AttributeValue::String(folder));
        if let Some(language) = description.language {
            this.set(root, gimli::DW_AT_language, AttributeValue::Language(DwLang(language)));
        }
        this.add_types(&description.types);
        description.globals.iter().for_each(|global| this.add_global(global));
        this
    }

    fn finish(mut self) -> Unit {
        let root = self.unit.root();
        if !self.ranges.is_empty() {
            let ranges = self.unit.ranges.add(RangeList(std::mem::take(&mut self.ranges)));
            self.set(root, gimli::DW_AT_low_pc, AttributeValue::Address(Address::Constant(0)));
            self.set(root, gimli::DW_AT_ranges, AttributeValue::RangeListRef(ranges));
        }
        self.unit
    }

    fn add_function(&mut self, code: Code) {
        let Code { function, placed, start, description } = code;
        let entry = self.add(self.unit.root(), gimli::DW_TAG_subprogram, Some(name(function)));
        self.set(entry, gimli::DW_AT_external, AttributeValue::Flag(function.exported));
        self.set_declared_at(entry, function.pos);
        self.set(entry, gimli::DW_AT_low_pc, AttributeValue::Address(start));
        self.set(entry, gimli::DW_AT_high_pc, AttributeValue::Udata(placed.size));
        if placed.size > 0 {
            self.ranges.push(Range::StartLength { begin: start, length: placed.size });
        }
        if let Some(description) = description {
            self.add_signature_and_variables(entry, code, description);
        }
    }

    fn add(&mut self, parent: UnitEntryId, tag: DwTag, name: Option<&str>) -> UnitEntryId {
        let entry = self.unit.add(parent, tag);
        self.set_name(entry, name);
        entry
    }

    fn set(&mut self, entry: UnitEntryId, attribute: DwAt, value: AttributeValue) {
        self.unit.get_mut(entry).set(attribute, value);
    }

    fn set_name(&mut self, entry: UnitEntryId, name: Option<&str>) {
        if let Some(name) = name {
            self.set(entry, gimli::DW_AT_name, AttributeValue::String(string(name.as_bytes())));
        }
    }

    fn set_declared_at(&mut self, entry: UnitEntryId, pos: Pos) {
        if let Some(line) = SourceLine::at(pos, self.sources) {
            let file = self.file(line);
            self.set(entry, gimli::DW_AT_decl_file, AttributeValue::FileIndex(Some(file)));
            self.set(entry, gimli::DW_AT_decl_line, AttributeValue::Udata(line.number as u64));
        }
    }
}

/// Overloads all go by the name that they have in the source. A closure has none there.
fn name(function: &Function) -> &'static str {
    let name = function.name;
    let is_plain = name == function.symbol || name.as_str().contains(CLOSURE_MARK);
    if is_plain { name.as_str() } else { name.stem() }
}

/// A text as DWARF can hold it. A zero would end the string, and an empty string would end a list.
fn string(text: &[u8]) -> Vec<u8> {
    let end = text.iter().position(|&byte| byte == 0).unwrap_or(text.len());
    if end == 0 { b"?".to_vec() } else { text[..end].to_vec() }
}
