//! A small assembler, which stands in for nasm where that cannot be expected.
//!
//! Unlike the reader of the checked machine, it makes real machine code, with the encodings that
//! nasm chooses. It refuses what `nasm -Werror` does, and what it does not know.
//!
//! An instruction's length may depend on a label further down, and that label's address on the
//! length. So it goes through the text until no label moves. Each jump starts short. If the labels
//! have settled and some jump does not reach, that becomes long, and they must settle again. This is
//! known as *branch relaxation*.

mod data;
mod directives;
mod encode;
mod macros;
mod operands;
mod select;

use rustc_hash::{FxHashMap, FxHashSet};

use super::assembler::{Assembler, MAX_DATA_BYTES, Section};
use super::expression::Sum;
use super::nasm::starts_data;
use super::symbols::Linkage;
use super::token::{Cursor, Kind, Token, tokens};
use super::{Problem, Purpose, Reading, Syntax};
use crate::Size;
use crate::machine::{Rules, opcodes};
use sic_core::framework::Target;
use sic_tac::Binding;

/// After this many passes every jump becomes long, and after twice as many the text is refused.
const PATIENCE: usize = 40;

/// A section, or a symbol that another file defines. A relocation counts from one of these.
pub enum Base {
    Section(OwnSection),
    Extern(String, Binding),
}

/// A section of the file.
#[derive(Default)]
pub struct OwnSection {
    pub name: String,
    pub is_loaded: bool,
    pub is_code: bool,
    pub is_writable: bool,
    /// Whether it holds only zeros, which `size` counts and `bytes` leaves out.
    pub is_zeroed: bool,
    pub align: u64,
    pub size: u64,
    pub bytes: Vec<u8>,
    pub labels: Vec<Label>,
    pub fixups: Vec<Fixup>,
}

/// A name for a place in a section.
pub struct Label {
    pub name: String,
    pub is_global: bool,
    /// Whether it is weak, and its visibility.
    pub binding: Binding,
    pub offset: u64,
    pub size: u64,
}

/// A field that the linker is to work out from the base at the position `base`, plus `addend`.
pub struct Fixup {
    pub offset: u64,
    pub kind: FixupKind,
    pub base: usize,
    pub addend: i64,
}

/// What the field holds.
#[derive(Clone, Copy, PartialEq)]
pub enum FixupKind {
    /// The address, in this size.
    Absolute(Size),
    /// The distance to it from the field.
    Relative,
    /// The same, by way of the procedure linkage table: `wrt ..plt`.
    Call,
    /// The distance to its entry in the global offset table: `wrt ..got`.
    Indirect,
}

/// Why a text was refused.
#[derive(Debug)]
pub struct Refusal {
    /// The number of the line, counted from 1, unless it concerns the whole file.
    pub line: Option<usize>,
    pub message: String,
    pub help: Option<String>,
    /// Whether nasm is sure to refuse it too.
    pub is_certain: bool,
}

/// The sections of a text, and the symbols that it takes from other files.
pub fn assemble(text: &str) -> Result<Vec<Base>, Refusal> {
    let target = Target::X86_64_LINUX;
    let names = Assembler::new(text, Syntax::Nasm, Purpose::Assemble, Rules::Processor, target);
    let file = File {
        names,
        bases: Vec::new(),
        ids: FxHashMap::default(),
        bindings: FxHashMap::default(),
        long_jumps: FxHashSet::default(),
        pass: Pass::default(),
        passes: 0,
    };
    let tokens = tokens(text, Syntax::Nasm).and_then(|tokens| macros::expand(tokens));
    tokens.and_then(|tokens| file.run(&tokens)).map_err(|problem| {
        let Problem { is_certain, message, place, help } = problem;
        let breaks = |start| text.bytes().take(start).filter(|&byte| byte == b'\n').count();
        Refusal { line: place.map(|place| 1 + breaks(place.start)), message, help, is_certain }
    })
}

struct File<'a> {
    /// It keeps the symbols, and works out expressions.
    names: Assembler<'a>,
    bases: Vec<Base>,
    /// The position among those of each section, by its name.
    ids: FxHashMap<String, usize>,
    /// What the declarations have said of each symbol.
    bindings: FxHashMap<String, Binding>,
    /// The statements whose jumps have been found too short.
    long_jumps: FxHashSet<usize>,
    pass: Pass<'a>,
    passes: usize,
}

/// What one pass through the text has found so far.
#[derive(Default)]
struct Pass<'a> {
    statement: usize,
    /// The position among the bases of the section that is being filled.
    section: usize,
    is_relative_by_default: bool,
    /// The symbols that have been defined.
    defined: FxHashSet<usize>,
    has_moved: bool,
    /// The statements whose jumps do not reach.
    stretched: Vec<usize>,
    /// The expression for the size of each symbol that has one.
    sizes: Vec<(usize, Vec<Token<'a>>)>,
}

impl<'a> File<'a> {
    fn run(mut self, tokens: &[Token<'a>]) -> Reading<Vec<Base>> {
        while self.passes < 2 * PATIENCE {
            // While labels move, a value may be out of range only for now.
            let problem = self.go_through(tokens);
            (self.passes, self.names.is_first_pass) = (self.passes + 1, false);
            if self.pass.has_moved || self.passes == 1 {
                continue;
            }
            if self.pass.stretched.is_empty() {
                return problem.map_or_else(|| self.finish(), Err);
            }
            self.long_jumps.extend(&self.pass.stretched);
        }
        Err(Problem::doubtful("the addresses of the labels never settle"))
    }

    /// Makes one pass, and gives its first problem.
    fn go_through(&mut self, tokens: &[Token<'a>]) -> Option<Problem> {
        (self.pass, self.names.symbols.scope) = Default::default();
        for base in &mut self.bases {
            if let Base::Section(section) = base {
                (section.size, section.bytes, section.fixups) = Default::default();
            }
        }
        self.open(".text");
        let mut first_problem = None;
        for statement in tokens.split(|token| token.kind == Kind::Break) {
            let Some(first) = statement.first() else { continue };
            let mut cursor = Cursor::new(statement);
            self.pass.statement += 1;
            self.names.statement_start = self.here();
            let problem = self.statement(&mut cursor).err();
            let problem = problem
                .or_else(|| (!cursor.at_end()).then(|| cursor.expected("the end of the line")));
            first_problem = first_problem.or(problem.map(|it| it.at(first.place())));
        }
        first_problem
    }

    fn statement(&mut self, cursor: &mut Cursor<'_, 'a>) -> Reading {
        let is_operation = |token: &Token| {
            let word = token.text.to_ascii_lowercase();
            word == "equ" || starts_data(&word) || opcodes::encodings_of(&word).next().is_some()
        };
        let has_label = match cursor.rest() {
            [first, ..] if directives::is_directive(first.text) => false,
            [_, second, ..] if second.text == ":" => true,
            // A label needs no colon if something follows it.
            [first, second, ..] => {
                first.text != "["
                    && !is_operation(first)
                    && !select::is_repeat(first)
                    && !select::is_lock(first)
                    && is_operation(second)
            }
            _ => false,
        };
        if has_label {
            let name = cursor.word("a label")?;
            cursor.eat(":");
            if cursor.eat("equ") {
                return self.names.constant(cursor).and_then(|value| self.define(name, value));
            }
            self.define(name, self.here())?;
            let name = name.text.strip_prefix('$').unwrap_or(name.text);
            if !name.starts_with('.') {
                self.names.symbols.scope = name;
            }
        }
        match cursor.rest() {
            [] => Ok(()),
            [first, ..] if first.text == "[" || directives::is_directive(first.text) => {
                self.directive(cursor)
            }
            _ if cursor.eat("times") => self.repeat(cursor),
            _ => self.content(cursor),
        }
    }

    /// Data, or an instruction.
    fn content(&mut self, cursor: &mut Cursor<'_, 'a>) -> Reading {
        let word = cursor.word("an instruction")?;
        let name = word.text.to_ascii_lowercase();
        if starts_data(&name) { self.data(&name, cursor) } else { self.instruction(word, cursor) }
    }

    fn define(&mut self, name: Token<'a>, value: Sum) -> Reading {
        let id = self.names.symbol(name)?;
        let entry = &mut self.names.symbols.entries[id];
        let has_changed = entry.value.as_ref() != Some(&value);
        // nasm allows a second definition with the same value.
        if !self.pass.defined.insert(id) && has_changed {
            return Err(Problem::wrong(format!("`{}` is defined twice", entry.name)));
        }
        self.pass.has_moved |= has_changed;
        entry.value = Some(value);
        Ok(())
    }

    fn section(&mut self) -> &mut OwnSection {
        match &mut self.bases[self.pass.section] {
            Base::Section(section) => section,
            Base::Extern(..) => unreachable!("only sections are opened"),
        }
    }

    fn here(&self) -> Sum {
        let Base::Section(section) = &self.bases[self.pass.section] else { return Sum::default() };
        Sum::in_section(Section::Base(self.pass.section), section.size)
    }

    /// Adds `bytes` to the section, `times` over.
    fn emit(&mut self, bytes: &[u8], times: u64) -> Reading {
        if self.section().is_zeroed && !bytes.is_empty() && times > 0 {
            let message = format!("`{}` holds no values", self.section().name);
            return Err(Problem::wrong(message).help("use `resb`, or another section"));
        }
        self.grow(times.saturating_mul(bytes.len() as u64))?;
        (0..times)
            .take_while(|_| !bytes.is_empty())
            .for_each(|_| self.section().bytes.extend_from_slice(bytes));
        Ok(())
    }

    fn grow(&mut self, bytes: u64) -> Reading {
        if bytes > MAX_DATA_BYTES - self.section().size {
            return Err(Problem::doubtful(format!(
                "the section takes more than {MAX_DATA_BYTES} bytes"
            )));
        }
        self.section().size += bytes;
        Ok(())
    }

    /// Gives each section its labels.
    fn finish(mut self) -> Reading<Vec<Base>> {
        let mut sizes = FxHashMap::default();
        for (id, tokens) in std::mem::take(&mut self.pass.sizes) {
            let size = self.names.count(&mut Cursor::new(&tokens))?;
            sizes.insert(id, size);
        }
        for (id, entry) in self.names.symbols.entries.iter().enumerate() {
            let Some(Sum { number, section: Some(Section::Base(base)), .. }) = entry.value else {
                continue;
            };
            // nasm makes a symbol global if it is declared `extern`, and then defined.
            let is_global = matches!(entry.linkage, Some(Linkage::Global | Linkage::Extern));
            if let Base::Section(section) = &mut self.bases[base]
                && let Some(room) = section.size.checked_sub(number as u64)
            {
                let (name, size) =
                    (entry.name.to_string(), sizes.get(&id).map_or(0, |&it| it.min(room)));
                let binding = self.bindings.get(&name).copied().unwrap_or_default();
                section.labels.push(Label {
                    name,
                    is_global,
                    binding,
                    offset: number as u64,
                    size,
                });
            }
        }
        for base in &mut self.bases {
            if let Base::Extern(name, binding) = base {
                *binding = self.bindings.get(name).copied().unwrap_or_default();
            }
        }
        Ok(self.bases)
    }
}
