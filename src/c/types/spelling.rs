//! Types as C writes them. `{:#}` adds the numbers of tags.

use std::fmt;

use super::{Arity, Integer, Kind, Qualifiers, Type};
use crate::{Ident, UNTAGGED};

impl Type {
    /// A declaration of `name` with this type, with the numbers of tags.
    pub fn declaration(self, name: impl fmt::Display) -> String {
        self.around(name.to_string(), true)
    }

    fn around(self, inner: String, numbered: bool) -> String {
        let aligned = self.0.key.align.map(|bytes| format!("[[aligned({bytes})]] "));
        let qualifiers = format!("{}{}", aligned.unwrap_or_default(), self.0.key.qualifiers);
        let tagged = |keyword: &str, tag: Ident| match tag.text().as_str() {
            _ if numbered => format!("{keyword} {tag}"),
            UNTAGGED => format!("{keyword} {{...}}"),
            text => format!("{keyword} {text}"),
        };
        let base = match self.kind() {
            _ if self.is_nullptr() => "nullptr_t".to_owned(),
            Kind::Pointer(target) => {
                let inner = format!("*{qualifiers}{inner}").trim_end().to_owned();
                let binds_tighter = matches!(target.kind(), Kind::Array(..) | Kind::Function(_));
                let inner = if binds_tighter { format!("({inner})") } else { inner };
                return target.around(inner, numbered);
            }
            Kind::Array(element, length) => {
                let length = match self.variable_length() {
                    Some(local) if numbered => local.to_string(),
                    Some(_) => "*".to_owned(),
                    None => length.map(|length| length.to_string()).unwrap_or_default(),
                };
                return element.around(format!("{inner}[{length}]"), numbered);
            }
            Kind::Function(signature) => {
                let params = signature.params.iter().map(|ty| ty.around(String::new(), numbered));
                let params = signature.arity.list(params.collect());
                return signature.result.around(format!("{inner}({params})"), numbered);
            }
            Kind::Void => "void".to_owned(),
            Kind::Integer(which @ Integer::BitField { width, .. }) => {
                format!("{}:{width}", which.name())
            }
            Kind::Integer(which) => {
                let name = if numbered { which.name() } else { which.spelling() };
                self.enum_tag().map_or(name.to_owned(), |tag| tagged("enum", tag))
            }
            Kind::Floating(which) => which.name().to_owned(),
            Kind::Record(tag) => tagged(if tag.is_union { "union" } else { "struct" }, tag.name),
            Kind::Unsupported(name) => name.to_string(),
        };
        let gap = if inner.is_empty() || inner.starts_with('[') { "" } else { " " };
        format!("{qualifiers}{base}{gap}{inner}")
    }
}

impl Arity {
    /// What goes between the parentheses of a function with these parameters.
    pub fn list(self, mut params: Vec<String>) -> String {
        match self {
            Arity::Fixed if params.is_empty() => params.push("void".to_owned()),
            Arity::Variadic => params.push("...".to_owned()),
            _ => {}
        }
        params.join(", ")
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.around(String::new(), f.alternate()))
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{self:#}")
    }
}

/// Each keyword, with a space after it.
impl fmt::Display for Qualifiers {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let all = [
            (self.constant, "const "),
            (self.volatile, "volatile "),
            (self.restrict, "restrict "),
            (self.may_alias, "may_alias "),
            (self.atomic, "_Atomic "),
        ];
        all.into_iter().filter(|each| each.0).try_for_each(|(_, keyword)| f.write_str(keyword))
    }
}
