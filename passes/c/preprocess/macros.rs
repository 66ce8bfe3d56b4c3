//! `#define` and `#undef`.
//!
//! A small program gets thousands of macros from its headers, and uses a few dozen. So the body of
//! a macro stays text until its first use.

use std::cell::{Cell, OnceCell};
use std::fmt;
use std::rc::Rc;

use super::computed::Computed;
use super::options::Definitions;
use super::scanner::{Dialect, Kind, Scanner, Token, spell};
use super::{File, Outcome, Preprocessor};
use crate::framework::Diagnostic;
use crate::lang::c::Warning;

pub struct Macro<'a> {
    pub name: &'a str,
    /// An object-like macro has none. The last of a variadic one is usually `__VA_ARGS__`.
    pub parameters: Option<Vec<&'a str>>,
    pub is_variadic: bool,
    text: &'a str,
    body: OnceCell<Vec<Piece<'a>>>,
    /// What it is instead, if it has no fixed body, as `__LINE__` has none.
    pub computed: Option<Computed>,
    /// Whether its replacement is being read.
    pub is_active: Cell<bool>,
    /// The file and the offset of its definition.
    place: (&'a File, u32),
}

/// A part of a macro's body.
pub struct Piece<'a> {
    pub kind: PieceKind<'a>,
    pub has_space: bool,
    /// Whether `#` comes before it.
    pub is_stringified: bool,
    /// Whether `##` comes before it.
    pub is_pasted: bool,
}

pub enum PieceKind<'a> {
    Token(Token<'a>),
    /// The parameter with this index.
    Parameter(usize),
    /// `__VA_OPT__(...)`, which is there only if there are variable arguments.
    Optional(Vec<Piece<'a>>),
}

impl<'a> Macro<'a> {
    /// An object-like macro with an empty body.
    pub fn new(name: &'a str, computed: Option<Computed>, place: (&'a File, u32)) -> Macro<'a> {
        let (parameters, is_variadic, text, body, is_active) = Default::default();
        Macro { name, parameters, is_variadic, text, body, computed, is_active, place }
    }

    /// Whether one may be defined where the other is.
    fn is_same_as(&self, other: &Macro) -> bool {
        (&self.parameters, self.is_variadic) == (&other.parameters, other.is_variadic)
            && self.computed.is_none()
            && (self.text == other.text || self.to_string() == other.to_string())
    }

    pub fn body(&self, dialect: Dialect) -> Result<&[Piece<'a>], &'static str> {
        if let Some(body) = self.body.get() {
            return Ok(body);
        }
        let body = self.parse(&mut Scanner::new(self.text, dialect), dialect, false)?;
        Ok(self.body.get_or_init(|| body))
    }

    /// Reads a whole body, or what is between the parentheses of a `__VA_OPT__`.
    fn parse(
        &self,
        scanner: &mut Scanner<'a>,
        dialect: Dialect,
        is_optional: bool,
    ) -> Result<Vec<Piece<'a>>, &'static str> {
        const STRAY_PASTE: &str = "`##` needs a token on each side";
        let index_of = |name| self.parameters.iter().flatten().position(|&it| it == name);
        let is_option = |name| self.is_variadic && name == "__VA_OPT__";
        let (mut pieces, mut is_pasted, mut depth) = (Vec::new(), false, 0);
        loop {
            let mut token = scanner.token();
            let (has_space, mut is_stringified) = (token.has_space && !pieces.is_empty(), false);
            match token.text {
                "" if is_optional => return Err("`__VA_OPT__` has no `)`"),
                "" => break,
                ")" if is_optional && depth == 0 => break,
                ")" => depth -= 1,
                "(" => depth += 1,
                "##" | "%:%:" if pieces.is_empty() => return Err(STRAY_PASTE),
                "##" | "%:%:" => {
                    is_pasted = true;
                    continue;
                }
                "#" | "%:" if self.parameters.is_some() => {
                    let operand = scanner.clone().token().text;
                    if index_of(operand).is_some() || is_option(operand) {
                        (token, is_stringified) = (scanner.token(), true);
                    } else if !dialect.is_assembly {
                        return Err("`#` must be followed by a parameter of the macro");
                    }
                }
                _ => {}
            }
            let kind = if !is_option(token.text) {
                index_of(token.text).map_or(PieceKind::Token(token), PieceKind::Parameter)
            } else if is_optional {
                return Err("one `__VA_OPT__` cannot be inside another");
            } else if scanner.token().text != "(" {
                return Err("`__VA_OPT__` must be followed by `(`");
            } else {
                PieceKind::Optional(self.parse(scanner, dialect, true)?)
            };
            pieces.push(Piece { kind, has_space, is_stringified, is_pasted });
            is_pasted = false;
        }
        if is_pasted { Err(STRAY_PASTE) } else { Ok(pieces) }
    }
}

/// Its definition, in a form that is the same for any two that C counts as the same.
impl fmt::Display for Macro<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "#define {}", self.name)?;
        if let Some(parameters) = &self.parameters {
            let list = parameters.join(",");
            match self.is_variadic {
                true => write!(f, "({}...)", list.strip_suffix("__VA_ARGS__").unwrap_or(&list))?,
                false => write!(f, "({list})")?,
            }
        }
        let dialect = Dialect { has_digit_separators: true, is_assembly: false };
        write!(f, " {}", spell(Scanner::new(self.text, dialect).tokens()))
    }
}

/// A body looks up each of its names among the parameters, so they must not be too many.
const MOST_PARAMETERS: usize = 4096;

impl<'a> Preprocessor<'a> {
    pub(super) fn define(&mut self) -> Outcome {
        let name = self.macro_name()?;
        if name.text == "defined" {
            return Err(self.mistake(name, "`defined` cannot be the name of a macro"));
        }
        // Without these keywords, the bodies that glibc offers would be definitions in every file.
        if matches!(name.text, "__attribute__" | "__inline") {
            self.macros.remove("__USE_EXTERN_INLINES");
        }
        let mut new = Macro::new(name.text, None, (self.input.file, name.offset));
        if self.input.file.text()[self.input.scanner.at..].starts_with('(') {
            self.read_parameters(&mut new)?;
        }
        new.text = self.input.scanner.rest_of_line();
        // Only a body with one of these operators can be malformed.
        if !self.input.is_system && (new.is_variadic || new.text.contains(['#', '%'])) {
            new.body(self.options.dialect).map_err(|why| self.bad_directive(why))?;
        }
        match self.options.definitions {
            Definitions::InPlace => self.write_directive(&new.to_string(), name.offset),
            Definitions::Names => {
                self.write_directive(&format!("#define {}", new.name), name.offset)
            }
            Definitions::Omitted | Definitions::Alone => {}
        }
        let new = Rc::new(new);
        if let Some(old) = self.macros.insert(name.text, new.clone())
            && !self.input.is_system
            // These are not macros in gcc, so a program may define its own.
            && old.place.0.name != super::builtins::FILE_NAME
            && !old.is_same_as(&new)
        {
            let mut warning = Diagnostic::warning(format!("\"{}\" redefined", name.text))
                .label(self.span_of(name), "");
            if let ((file, offset), None) = (old.place, old.computed) {
                let line = file.span(file.line_around(file.written_offset(offset)), self.sources);
                warning = warning.related(line, "it was defined here");
            }
            self.warner.report(Warning::VIOLATION, warning);
        }
        Ok(())
    }

    fn read_parameters(&mut self, new: &mut Macro<'a>) -> Outcome {
        let parameters = new.parameters.insert(Vec::new());
        self.input.scanner.token();
        loop {
            let token = self.input.scanner.token();
            match (token.kind, token.text) {
                (_, ")") if parameters.is_empty() => return Ok(()),
                (_, "...") => parameters.push("__VA_ARGS__"),
                (Kind::Name, name) if parameters.contains(&name) => {
                    return Err(self.mistake(token, format!("two parameters are named `{name}`")));
                }
                (Kind::Name, _) if parameters.len() == MOST_PARAMETERS => {
                    let message = format!("a macro has at most {MOST_PARAMETERS} parameters");
                    return Err(self.mistake(token, message));
                }
                (Kind::Name, name) => parameters.push(name),
                _ => return Err(self.mistake(token, "expected the name of a parameter")),
            }
            let mut next = self.input.scanner.token();
            new.is_variadic = token.text == "..." || next.text == "...";
            // In gcc, `rest...` gives the variable arguments a name.
            if token.kind == Kind::Name && next.text == "..." {
                next = self.input.scanner.token();
            }
            match next.text {
                ")" => return Ok(()),
                _ if new.is_variadic => return Err(self.mistake(next, "expected `)` after `...`")),
                "," => {}
                _ => return Err(self.mistake(next, "expected `,` or `)` after a parameter")),
            }
        }
    }

    pub(super) fn undefine(&mut self) -> Outcome {
        let name = self.macro_name()?;
        self.expect_end_of_line("undef");
        self.macros.remove(name.text);
        if matches!(self.options.definitions, Definitions::InPlace | Definitions::Names) {
            self.write_directive(&format!("#undef {}", name.text), name.offset);
        }
        Ok(())
    }

    pub(super) fn macro_name(&mut self) -> Outcome<Token<'a>> {
        match self.input.scanner.token() {
            name @ Token { kind: Kind::Name, .. } => Ok(name),
            other => Err(self.mistake(other, "expected the name of a macro")),
        }
    }
}
