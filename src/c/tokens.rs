//! C as a list of tokens.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Flags, MAX_DEPTH, MAX_NAME_LENGTH, literal};
use sic_core::framework::{
    self, Language, Name, Printer, Span, Spanned, Symbol, Verdict, Violation,
};
use sic_core::require;

/// A translation unit's tokens, in order.
#[derive(Clone, Debug, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Tokens {
    pub tokens: Vec<Token>,
}

impl Tokens {
    pub fn has_pragma(&self) -> bool {
        self.tokens.iter().any(|token| matches!(token.kind, TokenKind::Pragma { .. }))
    }
}

/// One word, literal or mark.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Token {
    pub kind: TokenKind,
    /// Whether it is in one of the system's headers.
    #[serde(default)]
    pub is_system: bool,
    #[serde(default, skip_serializing_if = "Pragmas::is_empty")]
    pub pragmas: Pragmas,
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
    /// A skipped declaration may have been a `typedef`, so one mistake can cause many.
    const MAX_MISTAKES: usize = 20;

    fn describe_fixed(fixed: Fixed) -> String {
        format!("`{}`", fixed.text())
    }

    fn describe(&self) -> String {
        format!("`{}`", self.kind)
    }
}

/// What the pragmas that are in force at a token ask for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Pragmas {
    /// The most alignment that a member may have, in a record that ends here.
    pub pack: Option<u8>,
    /// For the function that the token is in.
    pub flags: Flags,
    /// For what a declaration that starts here declares.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub visibility: Option<crate::Visibility>,
    /// Whether the token is a name that some `#pragma weak` of the file has.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub weak: bool,
}

impl Pragmas {
    fn is_empty(&self) -> bool {
        *self == Pragmas::default()
    }
}

/// Each of them, with a space before it.
impl fmt::Display for Pragmas {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.pack.iter().try_for_each(|bytes| write!(f, " [[pack({bytes})]]"))?;
        self.visibility.iter().try_for_each(|it| write!(f, " [[visibility({it})]]"))?;
        f.write_str(if self.weak { " [[weak]]" } else { "" })?;
        self.flags.iter().try_for_each(|flag| write!(f, " [[{flag}]]"))
    }
}

/// What a token is. A literal is held as it was written.
#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub enum TokenKind {
    Name {
        text: Symbol,
    },
    Number {
        text: Symbol,
    },
    Char {
        text: Symbol,
    },
    Str {
        text: Symbol,
    },
    /// A keyword, an operator or punctuation.
    Fixed {
        which: Fixed,
    },
    /// What follows `#pragma` on its line.
    Pragma {
        text: Symbol,
    },
}

sic_core::fixed_tokens! {
    OpenParen "("  CloseParen ")"  OpenBrace "{" | "<%"  CloseBrace "}" | "%>"
    OpenBracket "[" | "<:"  CloseBracket "]" | ":>"
    Comma ","  Semicolon ";"  Colon ":"  Question "?"  Dot "."  Arrow "->"  Ellipsis "..."

    Plus "+"  Minus "-"  Star "*"  Slash "/"  Percent "%"  Bang "!"  Tilde "~"
    Ampersand "&"  Bar "|"  Caret "^"  ShiftLeft "<<"  ShiftRight ">>"  And "&&"  Or "||"
    Equal "=="  NotEqual "!="  Less "<"  LessEqual "<="  Greater ">"  GreaterEqual ">="
    Increment "++"  Decrement "--"

    Assign "="  PlusAssign "+="  MinusAssign "-="  StarAssign "*="  SlashAssign "/="
    PercentAssign "%="  AmpersandAssign "&="  BarAssign "|="  CaretAssign "^="
    ShiftLeftAssign "<<="  ShiftRightAssign ">>="

    Break "break"  Case "case"  Continue "continue"  Default "default"  Do "do"  Else "else"
    For "for"  Goto "goto"  If "if"  Return "return"  Switch "switch"  While "while"

    Void "void"  Bool "_Bool"  Char "char"  Short "short"  Int "int"  Long "long"  Float "float"
    Double "double"  Signed "signed" | "__signed" | "__signed__"  Unsigned "unsigned"
    Complex "_Complex" | "__complex__" | "_Imaginary"  Int128 "__int128"
    Struct "struct"  Union "union"  Enum "enum"

    Typedef "typedef"  Extern "extern"  Static "static"  Auto "auto"  Register "register"
    ThreadLocal "_Thread_local" | "__thread"  Inline "inline" | "__inline" | "__inline__"
    Noreturn "_Noreturn"  Const "const" | "__const" | "__const__"  Atomic "_Atomic"
    Volatile "volatile" | "__volatile" | "__volatile__"
    Restrict "restrict" | "__restrict" | "__restrict__"

    Sizeof "sizeof"  Alignof "_Alignof" | "__alignof" | "__alignof__"  Alignas "_Alignas"
    Generic "_Generic"  StaticAssert "_Static_assert"
    Func "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__"

    Attribute "__attribute__" | "__attribute"  Asm "__asm__" | "__asm"  Extension "__extension__"
    Typeof "__typeof__" | "__typeof"
    VaStart "__builtin_va_start" | "__builtin_c23_va_start"  VaArg "__builtin_va_arg"
    Nan "__builtin_nan"
    Expect "__builtin_expect"  ConstantP "__builtin_constant_p"
}

/// Checks that the lexer could have made this name.
pub(super) fn verify_name(name: &str) -> Verdict {
    require!(name.len() <= MAX_NAME_LENGTH, "a name is longer than {MAX_NAME_LENGTH} characters");
    require!(Name::is_well_formed(name) && !name.contains('.'), "{name:?} is not a name in C");
    Ok(())
}

impl TokenKind {
    fn verify(self) -> Verdict {
        let read = match self {
            TokenKind::Name { text } => return verify_name(text.as_str()),
            TokenKind::Number { text } => literal::number(text.as_str(), literal::WIDEST).map(drop),
            TokenKind::Char { text } => {
                literal::character(text.as_str(), literal::WIDEST, crate::Integer::Char).map(drop)
            }
            TokenKind::Str { text } => literal::string(&[text.as_str()], literal::WIDEST).map(drop),
            TokenKind::Fixed { .. } | TokenKind::Pragma { .. } => Ok(()),
        };
        read.map_err(Violation::new)
    }
}

impl fmt::Display for TokenKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            TokenKind::Name { text }
            | TokenKind::Number { text }
            | TokenKind::Char { text }
            | TokenKind::Str { text } => text.fmt(f),
            TokenKind::Fixed { which } => f.write_str(which.text()),
            TokenKind::Pragma { text } => write!(f, "#pragma {text}"),
        }
    }
}

impl Language for Tokens {
    const NAME: &'static str = "c-tokens";
    const ABOUT: &'static str = "C as a list of tokens, with no comments or white space.\n\n\
        - Names and literals are well formed.";

    fn print(&self, out: &mut Printer) {
        let ends_line = |token: &Token| match token.kind {
            TokenKind::Fixed { which } => {
                matches!(which, Fixed::Semicolon | Fixed::OpenBrace | Fixed::CloseBrace)
            }
            kind => matches!(kind, TokenKind::Pragma { .. }),
        };
        for line in self.tokens.split_inclusive(ends_line) {
            let words: Vec<String> = line.iter().map(|token| format!("`{}`", token.kind)).collect();
            let pragmas = line[line.len() - 1].pragmas;
            out.line_from(line[0].span.start, format_args!("{}{pragmas}", words.join(" ")));
        }
    }

    fn verify(&self) -> Verdict {
        self.tokens.iter().try_for_each(|token| {
            token.kind.verify().map_err(|violation| violation.at(token.kind, token.span))
        })
    }
}

/// Tokens among which there is no `Pragma`.
#[derive(Clone, Debug, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct PlainTokens(pub Tokens);

impl Language for PlainTokens {
    const NAME: &'static str = "c-plain-tokens";
    const ABOUT: &'static str = "C as a list of tokens, whose pragmas have been acted on.\n\n\
        The rules of `c-tokens` hold, and no token is a `Pragma`.";

    fn print(&self, out: &mut Printer) {
        self.0.print(out);
    }

    fn verify(&self) -> Verdict {
        require!(!self.0.has_pragma(), "a token is a pragma");
        self.0.verify()
    }
}
