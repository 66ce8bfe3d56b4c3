//! The record that takes the place of `__int128`, in every type that is derived from it.

use rustc_hash::FxHashMap;

use super::{Halves, WORD};
use crate::framework::{Name, Symbol};
use crate::lang::c::supported::{self, Expr, ExprKind, Member, Program, Record, Visit};
use crate::lang::c::{Ident, Kind, Qualifiers, Signature, Tag, Type};

pub struct Types {
    /// It serves both the signed type and the unsigned one.
    pub record: Type,
    lowered: FxHashMap<Type, Type>,
}

impl Types {
    pub fn new() -> Types {
        let name = Ident(Name { text: Symbol::new("__int128"), number: 1 });
        let record = Type::new(Kind::Record(Tag { name, is_union: false }));
        Types { record, lowered: FxHashMap::default() }
    }

    pub fn lower(&mut self, ty: Type) -> Type {
        if let Some(&known) = self.lowered.get(&ty) {
            return known;
        }
        let unqualified = match ty.kind() {
            _ if ty.is_int128() => ty.alignment().into_iter().fold(self.record, Type::aligned),
            Kind::Pointer(_) | Kind::Array(..) => ty.with_inner(|inner| self.lower(inner)),
            Kind::Function(Signature { result, params, arity }) => Type::function(Signature {
                result: self.lower(*result),
                params: params.iter().map(|&param| self.lower(param)).collect(),
                arity: *arity,
            }),
            _ => return ty,
        };
        *self.lowered.entry(ty).or_insert(unqualified.qualified(ty.qualifiers()))
    }

    /// Lowers the types that are outside expressions, and defines the record.
    pub fn lower_declarations(&mut self, program: &mut Program) {
        let mut lower = |ty: &mut Type| *ty = self.lower(*ty);
        for record in &mut program.records {
            record.members.iter_mut().for_each(|member| lower(&mut member.ty));
        }
        program.globals.iter_mut().for_each(|global| lower(&mut global.ty));
        for function in &mut program.functions {
            lower(&mut function.result);
            function.params.iter_mut().chain(&mut function.locals).for_each(|it| lower(&mut it.ty));
        }
        let members = Vec::from(["low", "high"].map(|name| {
            let name = Some(Symbol::new(name));
            Member { name, ty: WORD, width: None, align: None, packed: false }
        }));
        let ty = self.record;
        program
            .records
            .insert(0, Record { ty, members, align: Some(16), pack: None, microsoft: false });
    }
}

/// The members of `record`, an lvalue with no side effects.
///
/// They may alias anything, since it no longer shows whether a cast or a union led to the record.
pub fn members(record: Expr) -> Halves {
    let ty = WORD.qualified(record.ty.qualifiers().union(Qualifiers::MAY_ALIAS));
    let [low, high] = [0, 1].map(|index| {
        let kind = ExprKind::Field { base: Box::new(record.clone()), index };
        Expr { kind, ty, span: record.span }
    });
    Halves { low, high }
}

/// Whether the program computes, passes or returns an `__int128`. Where it only sets memory aside
/// for one, or points to one, later passes need no more than its size.
pub fn has_int128(program: &Program) -> bool {
    let members = program.records.iter().flat_map(|it| &it.members).map(|member| member.ty);
    let passed = (program.functions.iter())
        .flat_map(|function| function.params.iter().map(|it| it.ty).chain([function.result]));
    let mut finder = Finder { found: false };
    finder.visit_program(program);
    finder.found || members.chain(passed).any(|ty| ty.innermost_element().is_int128())
}

struct Finder {
    found: bool,
}

impl Visit<'_> for Finder {
    fn visit_binding(&mut self, binding: &supported::Binding) {
        self.found |= binding.ty.is_int128();
    }

    fn visit_expr(&mut self, expr: &Expr) {
        self.found |= expr.ty.is_int128();
        supported::walk_expr(self, expr);
    }
}
