//! The directives of the GNU assembler, as people, gcc and clang write them for Linux and macOS.

use super::super::assembler::{Assembler, Section};
use super::super::symbols::Linkage;
use super::super::token::{Cursor, Kind, Token};
use super::super::{Problem, Reading, Syntax, words};
use crate::Size;

/// Directives that cannot change a run: they are for the linker or a debugger.
const IGNORED: &str = ".type .size .extern .local .hidden .protected .internal .att_syntax .code64 \
    .private_extern .weak_definition .weak_def_can_be_hidden .no_dead_strip .data_region \
    .end_data_region .loc .addrsig_sym";

/// More such directives, which show that a compiler has written the file.
const OF_COMPILERS: &str =
    ".file .ident .addrsig .build_version .macosx_version_min .subsections_via_symbols";

/// How the names of sections start that hold tables for other tools than the processor.
const FOR_TOOLS: &str = ".debug_ .note .comment .eh_frame .gcc_except_table .llvm_ __DWARF __LD";

/// The same for those that list functions which the C library would call, around `main`.
const OF_CONSTRUCTORS: &str =
    ".init_array .fini_array .preinit_array .ctors .dtors __mod_init_func __mod_term_func";

/// What a section holds.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Holds {
    #[default]
    Code,
    Data,
    /// Tables for tools, which are passed over.
    Tables,
}

impl<'a> Assembler<'a> {
    pub(super) fn x86lite_directive(
        &mut self,
        word: Token<'a>,
        cursor: &mut Cursor<'_, 'a>,
    ) -> Reading {
        let name = word.text.to_ascii_lowercase();
        let is_among = |names: &str| names.split_whitespace().any(|it| it == name);
        match &*name {
            ".text" => self.enter(Holds::Code),
            ".data" | ".bss" | ".rodata" | ".const" | ".cstring" => self.enter(Holds::Data),
            ".section" => self.section_directive(cursor)?,
            ".pushsection" => {
                self.x86lite.pushed.push(self.x86lite.section);
                self.section_directive(cursor)?;
            }
            ".popsection" => {
                let section = self.x86lite.pushed.pop();
                self.enter(section.ok_or_else(|| Problem::wrong("no section has been pushed"))?);
            }
            ".previous" => self.enter(self.x86lite.previous),
            ".globl" | ".global" => {
                cursor.list(|cursor| self.declare(cursor.word("a name")?, Linkage::Global))?
            }
            ".weak" | ".weak_reference" => cursor.list(|cursor| {
                let id = self.symbol(cursor.word("a name")?)?;
                self.links.weak.insert(id);
                Ok(())
            })?,
            ".equ" | ".set" => {
                let name = cursor.word("a name")?;
                cursor.expect(",")?;
                self.assignment(name, cursor)?;
            }
            ".comm" | ".lcomm" => self.common_directive(cursor)?,
            ".zerofill" => {
                for _ in ["segment", "section"] {
                    cursor.word("a section")?;
                    cursor.expect(",")?;
                }
                self.common_directive(cursor)?;
            }
            _ if is_among(IGNORED) || name.starts_with(".cfi_") => cursor.skip_rest(),
            _ if is_among(OF_COMPILERS) => {
                self.links.is_compiled = true;
                cursor.skip_rest();
            }
            _ if self.x86lite.section == Holds::Tables && name.starts_with('.') => {
                cursor.skip_rest()
            }
            _ => return self.data_directive(&name, word, cursor),
        }
        Ok(())
    }

    fn data_directive(&mut self, name: &str, word: Token, cursor: &mut Cursor<'_, 'a>) -> Reading {
        let mut integers = |size| {
            cursor.list(|cursor| {
                cursor.eat("$");
                self.datum(cursor, size).and_then(|bytes| self.data(&bytes, 1))
            })
        };
        match name {
            ".quad" | ".8byte" => integers(Size::Qword),
            ".long" | ".int" | ".4byte" => integers(Size::Dword),
            ".word" | ".short" | ".value" | ".2byte" => integers(Size::Word),
            ".byte" => integers(Size::Byte),
            ".double" => cursor.list(|cursor| self.data(&float::<f64>(cursor)?.to_le_bytes(), 1)),
            ".float" | ".single" => {
                cursor.list(|cursor| self.data(&float::<f32>(cursor)?.to_le_bytes(), 1))
            }
            ".asciz" | ".string" | ".ascii" | ".base64" => cursor.list(|cursor| {
                let string =
                    cursor.take(Kind::Quoted).ok_or_else(|| cursor.expected("a string"))?;
                let mut bytes = words::string(string, Syntax::X86lite)?;
                match name {
                    ".ascii" => {}
                    ".base64" => bytes = from_base64(&bytes)?,
                    _ => bytes.push(0),
                }
                self.data(&bytes, 1)
            }),
            ".zero" | ".space" | ".skip" => {
                let times = self.count(cursor)?;
                self.fill(times, Size::Byte, cursor)
            }
            ".fill" => {
                let times = self.count(cursor)?;
                let size = Size::new(if cursor.eat(",") { self.count(cursor)? as i64 } else { 1 });
                self.fill(
                    times,
                    size.ok_or_else(|| Problem::doubtful("a size is 1, 2, 4 or 8"))?,
                    cursor,
                )
            }
            ".align" | ".balign" | ".p2align" => {
                let number = self.count(cursor)?;
                let bytes =
                    self.padding(if name == ".p2align" { 1 << number.min(63) } else { number })?;
                cursor.skip_rest();
                if bytes > 0 { self.reserve(bytes).map(drop) } else { Ok(()) }
            }
            _ => Err(self.unknown_instruction(word)),
        }
    }

    /// Repeats the value that follows a comma, or else zero.
    fn fill(&mut self, times: u64, size: Size, cursor: &mut Cursor<'_, 'a>) -> Reading {
        let zero = || Ok(vec![0; size.bytes() as usize]);
        let value = if cursor.eat(",") { self.datum(cursor, size) } else { zero() }?;
        self.data(&value, times)
    }

    /// `name, bytes, alignment`: a variable that starts as zeros.
    fn common_directive(&mut self, cursor: &mut Cursor<'_, 'a>) -> Reading {
        let name = cursor.word("a name")?;
        cursor.expect(",")?;
        let bytes = self.count(cursor)?;
        let stated = if cursor.eat(",") { self.count(cursor)? } else { 0 };
        // Linux states an alignment, and macOS its logarithm. This suits both readings.
        let alignment = if stated <= 12 { 1 << stated.max(4) } else { stated };
        self.define_zeros(name, bytes, alignment)
    }

    /// A name for ELF, such as `.text.startup`, or two for Mach-O, such as `__TEXT,__cstring`.
    fn section_directive(&mut self, cursor: &mut Cursor<'_, 'a>) -> Reading {
        let names = cursor.rest().iter().filter(|token| token.text != ",").take(2);
        let names: Vec<&str> = names.map(|token| token.text.trim_matches('"')).collect();
        let is_any = |starts: &str| {
            starts.split(' ').any(|start| names.iter().any(|name| name.starts_with(start)))
        };
        cursor.skip_rest();
        if is_any(OF_CONSTRUCTORS) {
            return Err(Problem::doubtful("the machine runs no constructors or destructors"));
        }
        self.enter(match () {
            _ if is_any(FOR_TOOLS) => Holds::Tables,
            _ if is_any(".text __text") => Holds::Code,
            _ => Holds::Data,
        });
        Ok(())
    }

    pub(super) fn enter(&mut self, section: Holds) {
        self.x86lite.previous = std::mem::replace(&mut self.x86lite.section, section);
        self.switch_to(match section {
            Holds::Code => Some(Section::Text),
            Holds::Data => Some(Section::Data),
            Holds::Tables => None,
        });
    }
}

/// A float such as `-1.5e-3`, which the lexer has split into several tokens at its signs.
fn float<F: std::str::FromStr>(cursor: &mut Cursor) -> Reading<F> {
    let parts = std::iter::from_fn(|| cursor.take_if(|token| token.text != ","));
    let text: String = parts.map(|token| token.text).collect();
    text.parse().map_err(|_| Problem::doubtful(format!("`{text}` is not a float")))
}

/// Each digit of Base64 holds 6 bits.
fn from_base64(text: &[u8]) -> Reading<Vec<u8>> {
    const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let (mut bytes, mut bits, mut count) = (Vec::new(), 0, 0);
    for character in text.iter().take_while(|&&character| character != b'=') {
        let digit = DIGITS.iter().position(|digit| digit == character);
        bits = bits << 6 | digit.ok_or_else(|| Problem::wrong("this is not Base64"))?;
        count += 6;
        if count >= 8 {
            count -= 8;
            bytes.push((bits >> count) as u8);
        }
    }
    Ok(bytes)
}
