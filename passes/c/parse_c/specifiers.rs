//! What a declaration starts with: its storage class, qualifiers and base type.

use super::contextual::Keyword;
use super::parser::Parser;
use crate::framework::{Combinators, Diagnostic, Parsed, Stop, Symbol};
use crate::lang::c::surface::{self, Base, Declarator, Specifiers, Storage, TypeName};
use crate::lang::c::tokens::Fixed;
use crate::lang::c::{Flag, Integer, Kind, Qualifiers, Type, UNTAGGED};
use crate::symbol;

impl Parser<'_> {
    /// Whether specifiers start so far `ahead`.
    pub fn starts_type(&self, ahead: usize) -> bool {
        use Fixed::*;
        if let Some(name) = self.word(ahead) {
            let is_built_in = || {
                extended_type(name).is_some()
                    || self.keyword(ahead).is_some_and(|it| it.is_type() || it.is_modifier())
                    || self.is_gnu_keyword(ahead, symbol!("typeof"))
            };
            return self.is_type.get(name).unwrap_or_else(is_built_in);
        }
        self.starts_standard_attributes(ahead)
            || self.fixed(ahead).is_some_and(|token| {
                is_type_keyword(token)
                    || storage_class(token).is_some()
                    || matches!(
                        token,
                        Struct | Union | Enum | Typeof | Const | Volatile | Restrict | Atomic
                    )
                    || matches!(token, ThreadLocal | Inline | Noreturn | Alignas | Attribute)
            })
    }

    pub fn specifiers(&mut self) -> Parsed<Specifiers> {
        let (start, is_system) = (self.span(), self.is_in_system_header());
        let (mut storage, mut inline, mut is_auto) = (None, false, false);
        let (position, mut qualifiers) = (self.position(), Qualifiers::NONE);
        let (mut attributes, mut keywords, mut bases) = (Vec::new(), Vec::new(), Vec::new());
        loop {
            self.qualifiers(&mut qualifiers, &mut attributes)?;
            // After a type, even the name of a `typedef` is what is being declared.
            let completes_complex =
                keywords == [Fixed::Complex] && self.word(0).and_then(extended_type).is_some();
            let wants_base = bases.is_empty() && (keywords.is_empty() || completes_complex);
            let token = match self.fixed(0) {
                None if self.keyword(0) == Some(Keyword::BitInt) => {
                    return Err(self.refuse(self.span(), "`_BitInt` is not supported"));
                }
                None if self.eat_keyword(Keyword::Alignas) => {
                    attributes.push(self.alignment()?);
                    continue;
                }
                None if self.eat_keyword(Keyword::Constexpr) => {
                    qualifiers.constant = true;
                    attributes.push(surface::Attribute::Constexpr);
                    continue;
                }
                None if self.keyword(0) == Some(Keyword::ThreadLocal) => Fixed::ThreadLocal,
                None if wants_base && self.starts_type(0) => {
                    bases.push(self.named_type()?);
                    continue;
                }
                Some(token) if token == Fixed::Extension || self.starts_type(0) => token,
                _ => break,
            };
            if !self.eat_keyword(Keyword::ThreadLocal) {
                self.advance();
            }
            match token {
                Fixed::Struct | Fixed::Union => bases.push(self.record(token == Fixed::Union)?),
                Fixed::Enum => bases.push(self.enumeration()?),
                Fixed::Typeof => bases.push(self.type_of()?),
                Fixed::Atomic => {
                    qualifiers.atomic = true;
                    bases.push(self.type_of()?);
                }
                Fixed::Alignas => attributes.push(self.alignment()?),
                Fixed::Noreturn => {
                    attributes.push(surface::Attribute::Flagged { flag: Flag::NoReturn })
                }
                Fixed::Inline => {
                    inline = true;
                    attributes.extend(self.has_gnu_inline.then_some(surface::Attribute::GnuInline));
                }
                Fixed::ThreadLocal => attributes.push(self.thread_local()),
                Fixed::Int128 => {
                    self.warner.extension(self.last_span(), "ISO C has no `__int128`");
                    keywords.push(token);
                }
                Fixed::Auto if !is_auto => is_auto = true,
                _ if is_type_keyword(token) => keywords.push(token),
                _ if storage.and(storage_class(token)).is_some() => {
                    return Err(
                        self.refuse(self.last_span(), "a declaration has only one storage class")
                    );
                }
                _ => storage = storage.or(storage_class(token)),
            }
        }

        let span = self.since(start);
        // With a type, `auto` is a storage class. With none, it asks for the type to be inferred.
        let infers = is_auto && bases.is_empty() && keywords.is_empty() && self.starts_inference();
        if infers {
            self.warner.since_c23(span, "before C23, `auto` does not infer a type");
            bases.push(Base::Keywords { ty: Type::inferred() });
        } else if is_auto && storage.replace(Storage::Auto).is_some() {
            return Err(self.refuse(span, "a declaration has only one storage class"));
        }
        let base = match (bases.pop(), keywords.is_empty()) {
            (None, true) => Some(self.implicit_int(position)?),
            (None, false) => keyword_type(&keywords, self.plain_char, Integer::long(self.target))
                .map(|ty| Base::Keywords { ty }),
            // With `_GNU_SOURCE`, <complex.h> has `_Complex _Float32` and the like.
            (Some(_), _) if keywords == [Fixed::Complex] => {
                Some(Base::Keywords { ty: unsupported("_Complex") })
            }
            (base, has_no_keywords) => base.filter(|_| has_no_keywords && bases.is_empty()),
        };
        let base = base.ok_or_else(|| self.refuse(span, "these words do not make one type"))?;
        Ok(Specifiers { storage, inline, qualifiers, base, attributes, is_system, span })
    }

    /// In C89, `auto x = 1.5;` declares an `int`.
    fn starts_inference(&self) -> bool {
        !self.warner.is_c89()
            && self.word(0).is_some()
            && self.is_ahead(self.past_attributes(1), Fixed::Assign)
    }

    pub fn missing_type(&mut self) -> Stop {
        let goes_on = self.word(1).is_some() || self.fixed(1) == Some(Fixed::Star);
        let Some(name) = self.word(0).filter(|_| goes_on) else { return self.unexpected("a type") };
        let mistake = Diagnostic::error(format!("`{name}` is not a type")).label(self.span(), "");
        let types = self
            .is_type
            .names()
            .filter(|&other| self.is_type.get(other) == Some(true))
            .map(Symbol::as_str);
        let keywords = [
            "void", "char", "short", "int", "long", "float", "double", "unsigned", "struct",
            "return",
        ];
        self.fail(mistake.suggest(name.as_str(), types.chain(keywords)))
    }

    fn named_type(&mut self) -> Parsed<Base> {
        if self.eat_keyword(Keyword::Bool) {
            return Ok(Base::Keywords { ty: Type::BOOL });
        } else if self.eat_keyword(Keyword::NullptrType) {
            return Ok(Base::Keywords { ty: Type::nullptr() });
        } else if self.eat_keyword(Keyword::TypeofUnqual) {
            let specifiers = Specifiers::only(self.type_of()?, self.last_span());
            let declarator = Declarator::blank(specifiers.span);
            return Ok(Base::Unqualified { of: Box::new(TypeName { specifiers, declarator }) });
        }
        let name = self.name()?;
        match (self.is_type.get(name), extended_type(name)) {
            (Some(_), _) => Ok(Base::Named { name }),
            (None, Some(ty)) => Ok(Base::Keywords { ty }),
            (None, None) => self.type_of(),
        }
    }

    fn type_of(&mut self) -> Parsed<Base> {
        self.parenthesised(|parser| match parser.starts_type(0) {
            true => Ok(Base::OfType { of: parser.type_name()? }),
            false => Ok(Base::OfExpr { value: Box::new(parser.expression()?) }),
        })
    }

    pub fn tag(&mut self) -> Parsed<Symbol> {
        if self.at(Fixed::OpenBrace) || self.starts_underlying_type() {
            Ok(Symbol::new(UNTAGGED))
        } else {
            self.name()
        }
    }

    fn record(&mut self, is_union: bool) -> Parsed<Base> {
        let (mut attributes, mut members) = (Vec::new(), None);
        self.attributes(&mut attributes)?;
        let tag = self.tag()?;
        if self.eat(Fixed::OpenBrace) {
            let members = members.insert(Vec::new());
            if self.at(Fixed::CloseBrace) {
                self.warner.extension(self.span(), "in ISO C a struct or a union needs a member");
            }
            while !self.eat(Fixed::CloseBrace) {
                if self.eat(Fixed::Semicolon) {
                    self.warner.extension(self.last_span(), "this `;` declares no member");
                } else {
                    members.push(self.nested(Parser::member)?);
                }
            }
            let pack = |bytes: u8| surface::Attribute::Pack { bytes: bytes.into() };
            attributes.extend(self.packing().map(pack));
            self.gnu_attributes(&mut attributes)?;
        }
        Ok(Base::Record { is_union, tag, members, attributes })
    }
}

fn storage_class(token: Fixed) -> Option<Storage> {
    match token {
        Fixed::Typedef => Some(Storage::Typedef),
        Fixed::Extern => Some(Storage::Extern),
        Fixed::Static => Some(Storage::Static),
        Fixed::Auto => Some(Storage::Auto),
        Fixed::Register => Some(Storage::Register),
        _ => None,
    }
}

fn is_type_keyword(token: Fixed) -> bool {
    use Fixed::*;
    matches!(
        token,
        Void | Bool
            | Char
            | Short
            | Int
            | Long
            | Float
            | Double
            | Signed
            | Unsigned
            | Complex
            | Int128
    )
}

fn unsupported(name: &str) -> Type {
    Type::new(Kind::Unsupported(Symbol::new(name)))
}

/// The types that gcc has names for, which headers may instead declare for themselves.
pub fn extended_type(name: Symbol) -> Option<Type> {
    match name.as_str() {
        "_Float32" => Some(Type::FLOAT),
        "_Float64" | "_Float32x" => Some(Type::DOUBLE),
        "_Float64x" => Some(Type::LONG_DOUBLE),
        "__int128_t" => Some(Type::integer(Integer::Int128)),
        "__uint128_t" => Some(Type::integer(Integer::UInt128)),
        "__auto_type" => Some(Type::inferred()),
        text @ ("_Float16" | "_Float128" | "__float128") => Some(unsupported(text)),
        _ => None,
    }
}

/// The type that these keywords name, in whatever order.
fn keyword_type(keywords: &[Fixed], plain_char: Integer, long: Integer) -> Option<Type> {
    use Fixed::*;
    let count = |keyword| keywords.iter().filter(|&&each| each == keyword).count();
    let (signs, longs, ints) = (count(Signed) + count(Unsigned), count(Long), count(Int));
    let pick =
        |signed, unsigned| Type::integer(if count(Unsigned) > 0 { unsigned } else { signed });
    let mut others =
        keywords.iter().filter(|keyword| !matches!(keyword, Signed | Unsigned | Long | Int));
    Some(match (others.next(), signs, longs, ints) {
        _ if count(Complex) > 0 => unsupported("_Complex"),
        _ if others.next().is_some() => return None,
        (Some(Void), 0, 0, 0) => Type::VOID,
        (Some(Bool), 0, 0, 0) => Type::BOOL,
        (Some(Float), 0, 0, 0) => Type::FLOAT,
        (Some(Double), 0, 0, 0) => Type::DOUBLE,
        (Some(Double), 0, 1, 0) => Type::LONG_DOUBLE,
        (Some(Char), 0, 0, 0) => Type::integer(plain_char),
        (Some(Char), 1, 0, 0) => pick(Integer::SChar, Integer::UChar),
        (Some(Int128), ..=1, 0, 0) => pick(Integer::Int128, Integer::UInt128),
        (Some(Short), ..=1, 0, ..=1) => pick(Integer::Short, Integer::UShort),
        (None, ..=1, 0, ..=1) => pick(Integer::Int, Integer::UInt),
        (None, ..=1, 1, ..=1) => pick(long, long.unsigned()),
        (None, ..=1, 2, ..=1) => pick(Integer::LongLong, Integer::ULongLong),
        _ => return None,
    })
}
