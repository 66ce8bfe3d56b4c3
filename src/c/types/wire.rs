//! Types in dumps: text that reads from left to right, such as `[3]*const char`.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Arity, Floating, Integer, Kind, Qualifiers, Signature, Tag, Type};
use crate::{Ident, MAX_ALIGN, MAX_TYPE_DEPTH};
use sic_core::framework::{Name, Symbol};

fn write(ty: Type) -> String {
    let kind = match (ty.kind(), ty.enum_tag()) {
        (Kind::Integer(which), Some(tag)) => format!("enum {tag} {}", which.name()),
        (Kind::Pointer(target), _) => format!("*{}", write(target)),
        (Kind::Array(element, None), _) => match ty.variable_length() {
            Some(length) => format!("[{length}]{}", write(element)),
            None => format!("[]{}", write(element)),
        },
        (Kind::Array(element, Some(length)), _) => format!("[{length}]{}", write(element)),
        (Kind::Function(Signature { result, params, arity }), _) => {
            let mut params: Vec<String> = params.iter().copied().map(write).collect();
            params.extend((*arity == Arity::Variadic).then(|| "...".to_owned()));
            params.extend((*arity == Arity::Unknown).then(|| "?".to_owned()));
            format!("fn({}) {}", params.join(", "), write(*result))
        }
        (Kind::Unsupported(name), _) => format!("<{name}>"),
        (kind, _) => format!("{:#}", Type::new(kind)),
    };
    let aligned = ty.0.key.align.map(|bytes| format!("aligned {bytes} ")).unwrap_or_default();
    format!("{aligned}{}{kind}", ty.0.key.qualifiers)
}

fn is_alignment(bytes: u32) -> bool {
    bytes.is_power_of_two() && bytes <= MAX_ALIGN
}

/// The text that is still to be read.
struct Reader<'a>(&'a str);

impl<'a> Reader<'a> {
    fn eat(&mut self, start: &str) -> bool {
        self.0.strip_prefix(start).map(|rest| self.0 = rest).is_some()
    }

    fn up_to(&mut self, ends: &[char]) -> &'a str {
        let (taken, rest) = self.0.split_at(self.0.find(ends).unwrap_or(self.0.len()));
        self.0 = rest;
        taken
    }

    fn tag(&mut self) -> Option<Ident> {
        let written = self.up_to(&[' ', ',', ')']);
        (!written.is_empty()).then(|| Ident(Name::from(written.to_owned())))
    }

    fn ty(&mut self, depth: u32) -> Option<Type> {
        let align = match self.eat("aligned ") {
            true => Some(
                self.up_to(&[' '])
                    .parse()
                    .ok()
                    .filter(|&bytes| is_alignment(bytes) && self.eat(" "))?,
            ),
            false => None,
        };
        let qualifiers = Qualifiers {
            constant: self.eat("const "),
            volatile: self.eat("volatile "),
            restrict: self.eat("restrict "),
            may_alias: self.eat("may_alias "),
            atomic: self.eat("_Atomic "),
        };
        // Taking addresses makes types somewhat deeper than any that was declared.
        let ty = (depth <= 2 * MAX_TYPE_DEPTH).then(|| self.unqualified(depth + 1))??;
        Some(align.into_iter().fold(ty.qualified(qualifiers), Type::aligned))
    }

    fn unqualified(&mut self, depth: u32) -> Option<Type> {
        if self.eat("*") {
            Some(self.ty(depth)?.pointer())
        } else if self.eat("[]") {
            Some(self.ty(depth)?.array(None))
        } else if self.eat("[") {
            let length = self.up_to(&[']']);
            self.eat("]");
            let (element, local) = (self.ty(depth)?, Ident(Name::from(length.to_owned())));
            match local.is_length() {
                true => Some(element.variable_array(local)),
                false => Some(element.array(Some(length.parse().ok()?))),
            }
        } else if self.eat("fn(") {
            self.function(depth)
        } else if self.eat("struct ") {
            Some(Type::new(Kind::Record(Tag { name: self.tag()?, is_union: false })))
        } else if self.eat("union ") {
            Some(Type::new(Kind::Record(Tag { name: self.tag()?, is_union: true })))
        } else if self.eat("enum ") {
            let tag = self.tag().filter(|_| self.eat(" "))?;
            Some(Type::enumeration(tag, self.ty(depth)?.as_integer()?))
        } else if self.eat("<") {
            let name = Symbol::new(self.up_to(&['>']));
            self.eat(">").then(|| Type::new(Kind::Unsupported(name)))
        } else {
            let name = self.up_to(&[',', ')']);
            let (name, width) = match name.split_once(':') {
                Some((name, width)) => (name, Some(width.parse().ok()?)),
                None => (name, None),
            };
            let integer = Integer::ALL.into_iter().find(|&which| {
                let own = matches!(which, Integer::BitField { .. }).then(|| which.width());
                own == width && which.name() == name
            });
            let floating = Floating::ALL.into_iter().find(|which| which.name() == name);
            let void = (name == "void").then_some(Type::VOID);
            integer.map(Type::integer).or(floating.map(Type::floating)).or(void)
        }
    }

    fn function(&mut self, depth: u32) -> Option<Type> {
        let mut params = Vec::new();
        let endings = [(") ", Arity::Fixed), ("...) ", Arity::Variadic), ("?) ", Arity::Unknown)];
        loop {
            if let Some((_, arity)) = endings.into_iter().find(|(text, _)| self.eat(text)) {
                return Some(Type::function(Signature { result: self.ty(depth)?, params, arity }));
            }
            params.push(self.ty(depth)?);
            self.eat(", ");
        }
    }
}

impl Serialize for Type {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&write(*self))
    }
}

impl<'de> Deserialize<'de> for Type {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Type, D::Error> {
        let text = String::deserialize(deserializer)?;
        let mut reader = Reader(&text);
        let ty = reader.ty(0).filter(|_| reader.0.is_empty());
        ty.ok_or_else(|| de::Error::custom(format!("{text:?} is not a type")))
    }
}

impl JsonSchema for Type {
    fn schema_name() -> Cow<'static, str> {
        "Type".into()
    }

    fn schema_id() -> Cow<'static, str> {
        module_path!().into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": "string",
            "description": "A type, read from left to right: `unsigned long`, `*const char`, \
                `[3]struct s.1`,\n`enum e.2 int`, `fn(int, ...) void`, or with no prototype `fn(?) int`.",
        })
    }
}
