//! NASM's statements: labels, directives and data.

pub(super) mod operands;
mod x87;

use super::assembler::{Assembler, SECTIONS, Section};
use super::symbols::Linkage;
use super::token::{Cursor, Kind, Token};
use super::{Problem, Purpose, Reading, Syntax, mnemonic, words};
use crate::machine::Action;
use crate::{NO_OPS, REX_W, Size};
use sic_core::framework::{Os, Target};
use sic_tac::runtime;

/// What opens a function, before its name in the source.
pub const HEADING: &str = "; function ";

/// What a file for Windows opens with, before the name of the target.
pub const TARGET_HEADING: &str = "; target ";

/// The sections that the machine has, each with the attributes that it may be given.
type Sections = [(&'static str, Section, &'static [&'static str]); 5];

const ELF_SECTIONS: Sections = [
    (".text", Section::Text, &["progbits", "alloc", "exec", "nowrite"]),
    (".rodata", Section::Constants, &["progbits", "alloc", "noexec", "nowrite"]),
    (".data.rel.ro", Section::Relocated, &["progbits", "alloc", "noexec", "write"]),
    (".data", Section::Data, &["progbits", "alloc", "noexec", "write"]),
    (".bss", Section::Zeros, &["nobits", "alloc", "noexec", "write"]),
];

const COFF_SECTIONS: Sections = [
    (".text", Section::Text, &["code", "text"]),
    (".rdata", Section::Constants, &["rdata"]),
    (".rdata$r", Section::Relocated, &["rdata"]),
    (".data", Section::Data, &["data"]),
    (".bss", Section::Zeros, &["bss"]),
];

/// The attributes of the empty section that marks the stack as not executable.
const NOTE: &[&str] = &["progbits", "noalloc", "noexec", "nowrite"];

/// How the names of the sections start that only debuggers and unwinders read.
const FOR_TOOLS: [&str; 4] = [".eh_frame", ".debug_", ".pdata", ".xdata"];

/// What earlier lines have settled.
#[derive(Default)]
pub(super) struct State<'a> {
    /// The name of the function that is about to start.
    pub heading: Option<&'a str>,
    is_relative_by_default: bool,
    has_smartalign: bool,
    /// Whether the current section is for tools, so that its data does not matter to a run.
    is_for_tools: bool,
    /// Whether this is between `%if $ - $$` and its `%endif`.
    is_in_size_check: bool,
    has_opened: [bool; SECTIONS],
}

/// The name of the function that a line opens.
pub(super) fn heading(line: &str) -> Option<&str> {
    line.strip_prefix(HEADING).map(str::trim).filter(|name| !name.contains(' '))
}

/// The target that the first line of a file names.
pub fn stated_target(text: &str) -> Option<Target> {
    let name = text.lines().next()?.strip_prefix(TARGET_HEADING)?;
    Target::try_from(name.trim().to_owned()).ok()
}

/// The size that a word such as `dq` or `resq` ends with.
pub(super) fn sized(word: &str, stem: &str) -> Option<Size> {
    let letter = word.strip_prefix(stem)?;
    words::SIZES.into_iter().find(|size| size.keyword()[..1] == *letter)
}

pub(super) fn starts_data(word: &str) -> bool {
    word == "times" || sized(word, "d").or(sized(word, "res")).is_some()
}

impl<'a> Assembler<'a> {
    pub(super) fn nasm_statement(&mut self, cursor: &mut Cursor<'_, 'a>) -> Reading {
        if let [tokens @ .., last] = cursor.rest()
            && last.kind == Kind::Heading
        {
            self.nasm.heading = heading(last.text).filter(|_| tokens.is_empty());
            *cursor = Cursor::new(tokens);
        }
        if cursor.eat("%") {
            return self.preprocessor(cursor);
        }
        if self.nasm.is_in_size_check && !cursor.at_end() {
            self.nasm.is_in_size_check = false;
            return Err(Problem::doubtful(
                "the machine has no preprocessor, so `%if` can only warn",
            ));
        }
        if cursor.eat("[") {
            let word = cursor.word("a directive")?;
            if word.text.eq_ignore_ascii_case("warning") && cursor.eat("-") {
                // With one warning fewer, nasm accepts all that it did before.
                while cursor.take_if(|token| token.text != "]").is_some() {}
            } else {
                self.declaration(word, cursor)?;
            }
            return cursor.expect("]");
        }
        // With no colon, only nasm's full list of mnemonics could tell a label from an instruction.
        let may_lack_colon = matches!(self.purpose, Purpose::Simulate { .. })
            && cursor
                .rest()
                .get(1)
                .is_some_and(|token| words::in_lower_case(token.text, starts_data));
        if cursor.is_ahead(1, ":") || cursor.is_ahead(1, "equ") || may_lack_colon {
            let name = cursor.word("a label")?;
            cursor.eat(":");
            if cursor.eat("equ") {
                if mnemonic::intel(name.text).is_some() {
                    return Err(
                        Problem::doubtful("this name is that of an instruction").at(name.place())
                    );
                }
                return self.constant(cursor).and_then(|value| self.equate(name, value));
            }
            self.label(name)?;
            let name = name.text.strip_prefix('$').unwrap_or(name.text);
            if !name.starts_with('.') {
                self.symbols.scope = name;
            }
        }
        if cursor.at_end() {
            return Ok(());
        }
        let start = cursor.start();
        if let Some(op) = x87::eat_instruction(cursor) {
            return self
                .instruction(cursor, start, |this, cursor| this.x87_instruction(op, cursor));
        }
        let word = cursor.word("an instruction")?;
        let repeated = cursor.take_if(|_| word.text.eq_ignore_ascii_case("rep"));
        let mnemonic = match repeated {
            Some(repeated) => mnemonic::intel(&format!("rep {}", repeated.text)),
            None => mnemonic::intel(word.text).or_else(|| mnemonic::vector(word.text)),
        };
        let Some(mnemonic) = mnemonic else {
            return self.directive(word, cursor);
        };
        if matches!(mnemonic.action, Action::Call(_)) {
            self.note_call(cursor);
        }
        self.instruction(cursor, word.start, |this, cursor| this.nasm_instruction(mnemonic, cursor))
    }

    fn preprocessor(&mut self, cursor: &mut Cursor<'_, 'a>) -> Reading {
        if cursor.start() == cursor.end() && cursor.eat("use") && cursor.eat("smartalign") {
            self.nasm.has_smartalign = true;
            return Ok(());
        }
        // `emit-nasm` warns if the code has another size than it expects, which no run depends on.
        let is_size_check =
            ["if", "$", "-", "$$"].iter().zip(0..).all(|(it, n)| cursor.is_ahead(n, it));
        if is_size_check || (self.nasm.is_in_size_check && cursor.at("warning")) {
            self.nasm.is_in_size_check = true;
            cursor.skip_rest();
            return Ok(());
        }
        if std::mem::take(&mut self.nasm.is_in_size_check) && cursor.eat("endif") {
            return Ok(());
        }
        Err(Problem::doubtful("the machine has no preprocessor")
            .help("a constant can be named with `equ`"))
    }

    fn directive(&mut self, word: Token<'a>, cursor: &mut Cursor<'_, 'a>) -> Reading {
        match &*word.text.to_ascii_lowercase() {
            name if self.nasm.is_for_tools && (starts_data(name) || name == "align") => {
                cursor.skip_rest();
                Ok(())
            }
            "times" => {
                let times = self.count(cursor)?;
                self.nasm_data(cursor.word("data")?, times, cursor)
            }
            name if starts_data(name) => self.nasm_data(word, 1, cursor),
            "align" => match self.count(cursor).and_then(|alignment| self.padding(alignment))? {
                0 => Ok(()),
                bytes => self.data(&[0x90], bytes),
            },
            "alignb" if self.is_in(Section::Zeros) => {
                let bytes = self.count(cursor).and_then(|alignment| self.padding(alignment))?;
                self.reserve(bytes).map(drop)
            }
            "alignmode" if self.nasm.has_smartalign => {
                let is_known =
                    ["nop", "generic", "k7", "k8", "p6"].iter().any(|mode| cursor.eat(mode));
                if !is_known || (cursor.eat(",") && !cursor.eat("nojmp")) {
                    return Err(cursor.expected("a mode of alignment"));
                }
                Ok(())
            }
            _ => self.declaration(word, cursor),
        }
    }

    /// A directive that may stand in brackets.
    fn declaration(&mut self, word: Token<'a>, cursor: &mut Cursor<'_, 'a>) -> Reading {
        match &*word.text.to_ascii_lowercase() {
            "section" | "segment" => self.section(cursor),
            "global" => cursor.list(|cursor| self.linkage(Linkage::Global, cursor)),
            "static" => cursor.list(|cursor| self.linkage(Linkage::Static, cursor)),
            "extern" => cursor.list(|cursor| self.import(cursor)),
            "bits" => cursor.expect("64"),
            "default" => {
                self.nasm.is_relative_by_default = !cursor.eat("abs");
                if self.nasm.is_relative_by_default { cursor.expect("rel") } else { Ok(()) }
            }
            _ => Err(self.unknown_instruction(word)),
        }
    }

    /// `name`, or `name:hidden`.
    fn import(&mut self, cursor: &mut Cursor<'_, 'a>) -> Reading {
        let name = cursor.word("a name")?;
        let has_qualities = cursor.eat(":");
        let symbol = name.text.split(".@").next().unwrap_or_default();
        if cursor.at("weak") || symbol != name.text || runtime::is_section_bound(symbol) {
            return Err(Problem::doubtful(format!("only a linker can tell where `{symbol}` is")));
        }
        if has_qualities && !cursor.eat("hidden") {
            cursor.expect("protected")?;
        }
        self.declare(name, Linkage::Extern)
    }

    /// `name`, or `name:function` and perhaps its size.
    fn linkage(&mut self, linkage: Linkage, cursor: &mut Cursor<'_, 'a>) -> Reading {
        self.declare(cursor.word("a name")?, linkage)?;
        if cursor.eat(":") {
            self.require_elf("a symbol's type")?;
            if !["function", "data", "object"].iter().any(|kind| cursor.eat(kind)) {
                return Err(cursor.expected("`function` or `data`"));
            }
            // These matter only beside other files.
            while ["weak", "hidden", "protected"].iter().any(|word| cursor.eat(word)) {}
            // nasm works the size out at the end of the file, where local labels mean something else.
            let is_local = |token: &Token| {
                token.text.trim_start_matches('$').starts_with('.') || token.text == "$"
            };
            if cursor.rest().iter().any(is_local) {
                return Err(Problem::doubtful("a size cannot use local labels"));
            }
            if !cursor.at_end() && !cursor.at(",") && !cursor.at("]") {
                let size = self.sum(cursor, 0)?;
                if size.section.is_some() || !size.registers.is_empty() {
                    return Err(Problem::doubtful("a size is a number"));
                }
            }
        }
        Ok(())
    }

    fn require_elf(&self, what: &str) -> Reading {
        if self.target.os == Os::Linux {
            return Ok(());
        }
        Err(Problem::wrong(format!("{what} is for ELF files, and Windows has none")))
    }

    fn section(&mut self, cursor: &mut Cursor<'_, 'a>) -> Reading {
        let name = cursor.word("the name of a section")?;
        self.nasm.is_for_tools = FOR_TOOLS.iter().any(|start| name.text.starts_with(start));
        if self.nasm.is_for_tools {
            self.switch_to(None);
            while cursor.take_if(|token| token.text != "]").is_some() {}
            return Ok(());
        }
        // The name runs to the next blank.
        let mut is_known = true;
        while cursor.start() == cursor.end() && cursor.take_if(|token| token.text != "]").is_some()
        {
            is_known = false;
        }
        let sections = if self.target.os == Os::Linux { &ELF_SECTIONS } else { &COFF_SECTIONS };
        let known = sections.iter().find(|known| is_known && known.0 == name.text);
        let (section, attributes) = known.map_or((None, NOTE), |known| (Some(known.1), known.2));
        self.switch_to(section);
        // Any section that the machine lacks counts as that of the imports, which has no name.
        let has_opened = &mut self.nasm.has_opened[section.unwrap_or(Section::Imports).index()];
        if std::mem::replace(has_opened, true)
            && section.is_none_or(|it| it == Section::Relocated)
            && !cursor.at_end()
        {
            return Err(Problem::doubtful("a section has its attributes where it is first opened"));
        }
        while let Some(attribute) = cursor.take(Kind::Word) {
            if attribute.text == "align" && cursor.start() == cursor.end() && cursor.eat("=") {
                let number =
                    cursor.take(Kind::Number).ok_or_else(|| cursor.expected("a number"))?;
                self.require_alignment(words::number(number, Syntax::Nasm)? as u64)?;
            } else if !attributes.contains(&attribute.text) {
                return Err(
                    Problem::doubtful("the machine has no such section").at(attribute.place())
                );
            }
        }
        Ok(())
    }

    fn nasm_data(&mut self, word: Token<'a>, times: u64, cursor: &mut Cursor<'_, 'a>) -> Reading {
        let name = word.text.to_ascii_lowercase();
        if let Some(size) = sized(&name, "res") {
            if matches!(self.purpose, Purpose::Link) && !self.is_in(Section::Zeros) {
                return Err(Problem::doubtful("space is reserved outside `.bss`"));
            }
            let bytes = self.count(cursor)?.saturating_mul(size.bytes().into());
            return self.reserve(bytes.saturating_mul(times)).map(drop);
        }
        let size =
            sized(&name, "d").ok_or_else(|| Problem::doubtful("only data can be repeated"))?;
        // Among the code, the bytes of a no-op are padding. Before a jump, REX.W does nothing.
        if let [string @ Token { kind: Kind::Quoted, .. }] = *cursor.rest()
            && size == Size::Byte
            && self.is_in(Section::Text)
            && let bytes = words::string(string, Syntax::Nasm)?
            && (NO_OPS.contains(&bytes.as_slice())
                || bytes == [REX_W] && self.target.os == Os::Windows)
        {
            if !self.is_first_pass {
                self.lengths.pad(
                    u32::try_from(times).unwrap_or(u32::MAX).saturating_mul(bytes.len() as u32),
                );
            }
            cursor.skip_rest();
            return Ok(());
        }
        let mut bytes = Vec::new();
        cursor.list(|cursor| {
            let is_alone = cursor.rest().len() == 1 || cursor.is_ahead(1, ",");
            match cursor.take_if(|token| token.kind == Kind::Quoted && is_alone) {
                Some(string) => bytes.extend(words::string(string, Syntax::Nasm)?),
                None => bytes.extend(self.datum(cursor, size)?),
            }
            bytes.resize(bytes.len().next_multiple_of(size.bytes() as usize), 0);
            Ok(())
        })?;
        self.data(&bytes, times)
    }
}
