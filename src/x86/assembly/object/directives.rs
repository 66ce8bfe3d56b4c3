//! The directives that open sections, declare symbols and align.

use super::{Base, File, OwnSection};
use crate::assembly::assembler::{MAX_ALIGNMENT, Section};
use crate::assembly::expression::Sum;
use crate::assembly::symbols::Linkage;
use crate::assembly::token::{Cursor, Kind};
use crate::assembly::{Problem, Reading, words};
use sic_tac::Visibility;

const DIRECTIVES: [&str; 11] = [
    "section",
    "segment",
    "global",
    "static",
    "extern",
    "bits",
    "use64",
    "default",
    "align",
    "alignb",
    "alignmode",
];

const NO_OP: u8 = 0x90;

pub(super) fn is_directive(word: &str) -> bool {
    DIRECTIVES.iter().any(|directive| word.eq_ignore_ascii_case(directive))
}

/// The text up to the next blank. A section's name and its attributes are cut so.
fn up_to_blank(cursor: &mut Cursor) -> Option<String> {
    let mut text = cursor.take_if(|token| token.text != "]")?.text.to_owned();
    while cursor.start() == cursor.end()
        && let Some(token) = cursor.take_if(|token| token.text != "]")
    {
        text += token.text;
    }
    Some(text)
}

fn require_alignment(alignment: u64) -> Reading<u64> {
    let problem =
        || Problem::doubtful(format!("an alignment is a power of two up to {MAX_ALIGNMENT}"));
    Some(alignment).filter(|&it| it.is_power_of_two() && it <= MAX_ALIGNMENT).ok_or_else(problem)
}

impl<'a> File<'a> {
    pub(super) fn directive(&mut self, cursor: &mut Cursor<'_, 'a>) -> Reading {
        let has_brackets = cursor.eat("[");
        let word = cursor.word("a directive")?;
        match &*word.text.to_ascii_lowercase() {
            "section" | "segment" => self.switch_section(cursor)?,
            "global" => cursor.list(|cursor| self.declare(Linkage::Global, cursor))?,
            "static" => cursor.list(|cursor| self.declare(Linkage::Static, cursor))?,
            "extern" => cursor.list(|cursor| self.declare(Linkage::Extern, cursor))?,
            "bits" => cursor.expect("64")?,
            "use64" => {}
            "default" if cursor.eat("abs") => self.pass.is_relative_by_default = false,
            "default" => self.pass.is_relative_by_default = cursor.expect("rel").map(|()| true)?,
            name @ ("align" | "alignb") => self.align(name == "alignb", cursor)?,
            "warning" | "alignmode" => while cursor.take_if(|token| token.text != "]").is_some() {},
            _ => {
                return Err(Problem::doubtful(format!(
                    "this assembler has no directive `{}`",
                    word.text
                )));
            }
        }
        if has_brackets { cursor.expect("]") } else { Ok(()) }
    }

    /// Goes on in the section of this name. A new one has the attributes that nasm gives it.
    pub(super) fn open(&mut self, name: &str) {
        let count = self.bases.len();
        self.pass.section = *self.ids.entry(name.to_owned()).or_insert(count);
        if self.pass.section == count {
            let is_known = [".rodata", ".data", ".bss"].contains(&name);
            self.bases.push(Base::Section(OwnSection {
                name: name.to_owned(),
                is_loaded: name != ".comment",
                is_code: name == ".text",
                is_writable: [".data", ".bss"].contains(&name),
                is_zeroed: name == ".bss",
                align: if name == ".text" {
                    16
                } else if is_known {
                    4
                } else {
                    1
                },
                ..OwnSection::default()
            }));
        }
    }

    fn switch_section(&mut self, cursor: &mut Cursor<'_, 'a>) -> Reading {
        let name = up_to_blank(cursor).ok_or_else(|| cursor.expected("the name of a section"))?;
        self.open(&name);
        let section = self.section();
        while let Some(attribute) = up_to_blank(cursor).map(|it| it.to_ascii_lowercase()) {
            let is_set = !attribute.starts_with("no");
            match attribute.strip_prefix("no").unwrap_or(&attribute) {
                "alloc" => section.is_loaded = is_set,
                "exec" => section.is_code = is_set,
                "write" => section.is_writable = is_set,
                "progbits" | "bits" if section.size == 0 => section.is_zeroed = !is_set,
                // The name of such a section says so too.
                "progbits" | "bits" | "init_array" | "fini_array" | "tls" => {}
                _ if attribute == "note" => {}
                _ => {
                    let number = attribute.strip_prefix("align=").and_then(|it| it.parse().ok());
                    let unknown =
                        || Problem::doubtful(format!("a section has no attribute `{attribute}`"));
                    section.align =
                        section.align.max(require_alignment(number.ok_or_else(unknown)?)?);
                }
            }
        }
        Ok(())
    }

    /// `name`, or `name:function` and perhaps its size.
    fn declare(&mut self, linkage: Linkage, cursor: &mut Cursor<'_, 'a>) -> Reading {
        let word = cursor.word("a name")?;
        // In these directives, nasm takes even its own words for names.
        let is_own_word = words::register(word.text).is_some() || words::is_reserved(word.text);
        let id = if is_own_word {
            self.names.symbols.id(word.text.into())
        } else {
            self.names.symbol(word)?
        };
        let entry = &mut self.names.symbols.entries[id];
        if entry
            .linkage
            .replace(linkage)
            .is_some_and(|it| (it == Linkage::Static) != (linkage == Linkage::Static))
        {
            return Err(Problem::wrong(format!("`{}` is both static and global", entry.name)));
        }
        if linkage == Linkage::Extern && entry.value.is_none() {
            entry.value = Some(Sum::in_section(Section::Base(self.bases.len()), 0));
            self.bases.push(Base::Extern(entry.name.to_string(), Default::default()));
        }
        if cursor.eat(":") {
            let has_kind = ["function", "data", "object"].iter().any(|kind| cursor.eat(kind));
            if !has_kind && linkage != Linkage::Extern {
                return Err(cursor.expected("`function` or `data`"));
            }
            let binding = self.bindings.entry(entry.name.to_string()).or_default();
            binding.is_weak |= cursor.eat("weak");
            if cursor.eat("hidden") || cursor.eat("internal") {
                binding.visibility = Visibility::Hidden;
            } else if cursor.eat("protected") {
                binding.visibility = Visibility::Protected;
            } else {
                cursor.eat("default");
            }
            binding.is_weak |= cursor.eat("weak");
            let size = Vec::from_iter(std::iter::from_fn(|| {
                cursor.take_if(|it| !matches!(it.text, "," | "]"))
            }));
            self.pass.sizes.extend((!size.is_empty()).then_some((id, size)));
        }
        Ok(())
    }

    /// `align 8`, perhaps with the byte to pad with: `align 8, db 0`.
    fn align(&mut self, reserves: bool, cursor: &mut Cursor<'_, 'a>) -> Reading {
        let alignment = require_alignment(self.names.count(cursor)?)?;
        let section = self.section();
        section.align = section.align.max(alignment);
        let (bytes, is_zeroed) =
            (section.size.next_multiple_of(alignment) - section.size, section.is_zeroed);
        if !cursor.eat(",") {
            return if is_zeroed && reserves {
                self.grow(bytes)
            } else {
                self.emit(&[if reserves { 0 } else { NO_OP }], bytes)
            };
        }
        let filling = cursor.rest().to_vec();
        cursor.skip_rest();
        if filling.first().is_none_or(|token| token.kind != Kind::Word) {
            return Err(cursor.expected("what to pad with"));
        }
        (0..bytes).try_for_each(|_| self.content(&mut Cursor::new(&filling)))
    }
}
