//! Conversions for the aliases in which the members of the union differ.

use super::{Local, any, flat};
use sic_core::framework::{Name, Symbol};

impl Local {
    /// What the source calls it.
    pub fn text(self) -> Symbol {
        self.0.text
    }
}

impl From<Symbol> for Local {
    fn from(text: Symbol) -> Local {
        Local(Name { text, number: 0 })
    }
}

impl From<Local> for Symbol {
    fn from(local: Local) -> Symbol {
        if local.0.number == 0 { local.0.text } else { Symbol::new(&local.to_string()) }
    }
}

impl From<flat::Atom> for any::Expr {
    fn from(atom: flat::Atom) -> any::Expr {
        let kind = match atom.kind {
            flat::AtomKind::Int { value } => any::ExprKind::Int { value },
            flat::AtomKind::Bool { value } => any::ExprKind::Bool { value },
            flat::AtomKind::Null => any::ExprKind::Null,
            flat::AtomKind::Var { name } => any::ExprKind::Var { name },
        };
        any::Expr { kind, span: atom.span, ty: Some(atom.ty) }
    }
}

impl TryFrom<any::Expr> for flat::Atom {
    type Error = String;

    fn try_from(expr: any::Expr) -> Result<flat::Atom, String> {
        let kind = match expr.kind {
            any::ExprKind::Int { value } => flat::AtomKind::Int { value },
            any::ExprKind::Bool { value } => flat::AtomKind::Bool { value },
            any::ExprKind::Null => flat::AtomKind::Null,
            any::ExprKind::Var { name } => flat::AtomKind::Var { name },
            _ => {
                let operand = super::print::excerpt(&expr);
                return Err(format!("the operand `{operand}` is not an atom"));
            }
        };
        let ty = expr.ty.ok_or_else(|| format!("the operand `{expr}` needs the field `ty`"))?;
        Ok(flat::Atom { kind, span: expr.span, ty })
    }
}

impl flat::Expr {
    /// The same expression as an atom, if it is one.
    pub fn as_atom(&self) -> Option<flat::Atom> {
        let kind = match self.kind {
            flat::ExprKind::Int { value } => flat::AtomKind::Int { value },
            flat::ExprKind::Bool { value } => flat::AtomKind::Bool { value },
            flat::ExprKind::Null => flat::AtomKind::Null,
            flat::ExprKind::Var { name } => flat::AtomKind::Var { name },
            _ => return None,
        };
        Some(flat::Atom { kind, span: self.span, ty: self.ty })
    }
}
