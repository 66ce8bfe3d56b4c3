//! Si as a list of tokens.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Bytes, MAX_DEPTH, MAX_NAME_LENGTH};
use sic_core::framework::Quoted;
use sic_core::framework::{self, Language, Printer, Span, Spanned, Symbol, Verdict, Violation};
use sic_core::require;

/// A program's tokens, in order.
#[derive(Clone, Debug, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Tokens {
    pub tokens: Vec<Token>,
}

/// One word, number or mark.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Token {
    pub kind: TokenKind,
    /// Whether it is the first on its line. Only error messages depend on this.
    #[serde(default)]
    pub starts_line: bool,
    #[serde(default)]
    pub span: Span,
}

impl framework::Token for Token {
    type Kind = TokenKind;
    type Fixed = Fixed;

    #[inline]
    fn kind(&self) -> TokenKind {
        self.kind
    }

    #[inline]
    fn is(&self, fixed: Fixed) -> bool {
        matches!(self.kind, TokenKind::Fixed { which } if which == fixed)
    }
}

impl Spanned for Token {
    #[inline]
    fn span(&self) -> Span {
        self.span
    }
}

impl framework::TokenSyntax for Token {
    const BRACKETS: &[(Fixed, Fixed)] = &[
        (Fixed::OpenParen, Fixed::CloseParen),
        (Fixed::OpenBracket, Fixed::CloseBracket),
        (Fixed::OpenBrace, Fixed::CloseBrace),
    ];
    const TERMINATORS: &[Fixed] = &[Fixed::Semicolon];
    const MAX_DEPTH: usize = MAX_DEPTH;
    const LEVELS: &str = "each block, `else if`, operator, call and pair of parentheses is a level";

    fn describe_fixed(fixed: Fixed) -> String {
        format!("`{}`", fixed.text())
    }

    fn describe(&self) -> String {
        match self.kind {
            TokenKind::Integer { .. } => "an integer".into(),
            TokenKind::Str { .. } => "a string".into(),
            TokenKind::Fixed { which } if which.text().starts_with(char::is_alphabetic) => {
                format!("the keyword `{}`", which.text())
            }
            kind => format!("`{kind}`"),
        }
    }

    fn is_invalid(&self) -> bool {
        self.kind == TokenKind::Invalid {}
    }
}

/// What a token is.
#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub enum TokenKind {
    Name {
        text: Symbol,
    },
    /// An integer as it was written: with no sign, and of any size.
    Integer {
        digits: Symbol,
    },
    Char {
        value: u8,
    },
    Str {
        value: Bytes,
    },
    /// A keyword, an operator or punctuation.
    Fixed {
        which: Fixed,
    },
    /// Text that has been reported as a mistake. It lets the parser go on to find more.
    Invalid {},
    /// Stands between the tokens of two files.
    NextFile {},
}

sic_core::fixed_tokens! {
    Fn "fn"  Let "let"  Return "return"  If "if"  Else "else"  While "while"
    Int "int"  Bool "bool"  Void "void"  True "true"  False "false"
    As "as"  Break "break"  Const "const"  Continue "continue"  Export "export"  Extern "extern"
    For "for"  Import "import"  In "in"  New "new"  Null "null"  Struct "struct"

    OpenParen "("  CloseParen ")"  OpenBrace "{"  CloseBrace "}"  OpenBracket "["  CloseBracket "]"
    Comma ","  Colon ":"  Semicolon ";"  Assign "="  Dot "."  DotDot ".."

    Plus "+"  Minus "-"  Star "*"  Slash "/"  Percent "%"  Bang "!"  Tilde "~"
    Ampersand "&"  Bar "|"  Caret "^"  ShiftLeft "<<"  ShiftRight ">>"  And "&&"  Or "||"
    Equal "=="  NotEqual "!="  Less "<"  LessEqual "<="  Greater ">"  GreaterEqual ">="

    PlusAssign "+="  MinusAssign "-="  StarAssign "*="  SlashAssign "/="  PercentAssign "%="
    AmpersandAssign "&="  BarAssign "|="  CaretAssign "^="
    ShiftLeftAssign "<<="  ShiftRightAssign ">>="
}

/// The value of an integer literal, if `text` is one. One that is too large gives `u64::MAX`.
pub fn integer_value(text: &str) -> Option<u64> {
    let (radix, digits) = text.strip_prefix("0x").map_or((10, text), |digits| (16, digits));
    let value_of = |digit: u8| char::from(digit).to_digit(radix);
    value_of(digits.bytes().next()?)?;
    digits.bytes().filter(|&byte| byte != b'_').try_fold(0_u64, |value, digit| {
        Some(value.saturating_mul(radix.into()).saturating_add(value_of(digit)?.into()))
    })
}

/// Checks that a Si file could use `name` as a name.
pub(super) fn verify_name(name: &str) -> Verdict {
    require!(name.len() <= MAX_NAME_LENGTH, "a name is longer than {MAX_NAME_LENGTH} characters");
    let starts_well = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
    let goes_on_well = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    require!(starts_well && goes_on_well, "{name:?} is not a name in Si");
    require!(Fixed::from_text(name).is_none(), "`{name}` is a keyword, not a name");
    Ok(())
}

impl TokenKind {
    fn verify(self) -> Verdict {
        match self {
            TokenKind::Name { text } => verify_name(text.as_str()),
            TokenKind::Integer { digits } => {
                require!(integer_value(digits.as_str()).is_some(), "{digits:?} is not an integer");
                Ok(())
            }
            TokenKind::Invalid {} => Err(Violation::new("a token is invalid")),
            _ => Ok(()),
        }
    }
}

impl fmt::Display for TokenKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            TokenKind::Name { text } | TokenKind::Integer { digits: text } => text.as_str(),
            TokenKind::Char { value } => return Quoted('\'', &[*value]).fmt(f),
            TokenKind::Str { value } => return value.fmt(f),
            TokenKind::Fixed { which } => which.text(),
            TokenKind::NextFile {} => "<next file>",
            TokenKind::Invalid {} => "<invalid>",
        })
    }
}

impl Language for Tokens {
    const NAME: &'static str = "si-tokens";
    const ABOUT: &'static str = "Si as a list of tokens, with no comments or white space.\n\n\
        - Names are well formed, and are not keywords.\n\
        - Integers are decimal digits, or `0x` and hexadecimal ones, with any `_` after the first.\n\
        - No token is `Invalid`.";

    fn print(&self, out: &mut Printer) {
        for line in self.tokens.chunk_by(|_, next| !next.starts_line) {
            let words: Vec<String> = line.iter().map(|token| format!("`{}`", token.kind)).collect();
            out.line_from(line[0].span.start, words.join(" "));
        }
    }

    fn verify(&self) -> Verdict {
        self.tokens.iter().try_for_each(|token| {
            token.kind.verify().map_err(|violation| violation.at(token.kind, token.span))
        })
    }
}
