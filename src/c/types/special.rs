//! Two types of C23 that need no [`Kind`] of their own.

use super::{Kind, Tag, Type};
use sic_core::symbol;

impl Type {
    /// `nullptr_t`. It is a pointer to a struct that is never defined, so it is passed as a pointer
    /// is, `_Generic` tells it from every other, and it allows no arithmetic.
    pub fn nullptr() -> Type {
        let name = symbol!("__nullptr").into();
        Type::new(Kind::Record(Tag { name, is_union: false })).pointer()
    }

    pub fn is_nullptr(self) -> bool {
        let tag = self.target().and_then(Type::as_record);
        tag.is_some_and(|tag| tag.name == symbol!("__nullptr").into())
    }

    /// What `__auto_type` and `auto` name, until an initialiser gives the variable its type.
    pub fn inferred() -> Type {
        Type::new(Kind::Unsupported(symbol!("__auto_type")))
    }

    pub fn is_inferred(self) -> bool {
        self.kind() == Kind::Unsupported(symbol!("__auto_type"))
    }
}
