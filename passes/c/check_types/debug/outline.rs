//! What the declarations say that checking forgets: where each name is declared, and with which
//! `typedef`.

use rustc_hash::FxHashMap;

use crate::framework::{Pos, Span, Symbol};
use crate::lang::c::Ident;
use crate::lang::c::jumping::{
    self, Base, Declarator, Expr, ExprKind, Program, Specifiers, Step, Stmt, StmtKind, Storage,
    TypeName, Visit,
};

#[derive(Default)]
pub struct Outline {
    /// For each name whose declaration starts with a `typedef`'s name, that name.
    pub typedefs: FxHashMap<Ident, Ident>,
    /// The same for each member, by its record's tag and its own name.
    pub member_typedefs: FxHashMap<(Ident, Symbol), Ident>,
    /// The enumerators of each enum, by its tag.
    pub enumerators: FxHashMap<Ident, Vec<Ident>>,
    /// The tags and the `typedef`s that are defined outside the system's headers.
    pub own_types: Vec<Ident>,
    pub definitions: FxHashMap<Ident, Definition>,
    /// The function that is being read, and the position of its innermost open block.
    current: Option<(Definition, usize)>,
}

/// What a function declares.
pub struct Definition {
    pub params: Vec<Declared>,
    /// Where its first statement starts, or else its closing brace.
    pub body: Pos,
    /// Its body, and then each block inside that has a declaration.
    pub blocks: Vec<Block>,
}

pub struct Block {
    pub span: Span,
    /// The position of the block around it.
    pub parent: usize,
    pub declared: Vec<Declared>,
}

pub struct Declared {
    pub name: Ident,
    pub pos: Pos,
}

impl Outline {
    pub fn of(program: &Program) -> Outline {
        let mut outline = Outline::default();
        outline.visit_program(program);
        outline
    }

    fn declare(&mut self, specifiers: &Specifiers, declarator: &Declarator) -> Option<Declared> {
        let name = declarator.name?;
        if let Base::Named { name: typedef } = specifiers.base
            && typedef != name
        {
            self.typedefs.insert(name, typedef);
        }
        if specifiers.storage == Some(Storage::Typedef) && !specifiers.is_system {
            self.own_types.push(name);
        }
        Some(Declared { name, pos: declarator.span.start })
    }

    fn define(&mut self, head: &TypeName, body: &[Stmt], end: Span) {
        let Some(Declared { name, .. }) = self.declare(&head.specifiers, &head.declarator) else {
            return;
        };
        let Some(Step::Function { params, .. }) = head.declarator.steps.first() else { return };
        let params = params.iter().filter_map(|it| self.declare(&it.specifiers, &it.declarator));
        let blocks = vec![Block { span: Span::NONE, parent: 0, declared: Vec::new() }];
        let start = body.first().map_or(end, |stmt| stmt.span).start;
        self.current = Some((Definition { params: params.collect(), body: start, blocks }, 0));
        self.visit_type_name(head);
        body.iter().for_each(|stmt| self.visit_stmt(stmt));
        self.definitions.extend(self.current.take().map(|(definition, _)| (name, definition)));
    }

    /// Reads `statements`, and the `value` that ends a statement expression.
    fn block(&mut self, statements: &[Stmt], value: Option<&Expr>) {
        let outer = self.current.as_ref().map_or(0, |&(_, open)| open);
        // The labels that `label-loops` has added have the span of their whole loop.
        let written = statements.iter().filter(|it| !matches!(it.kind, StmtKind::Label { .. }));
        let spans = written.map(|stmt| stmt.span).chain(value.map(|value| value.span));
        if let Some((definition, open)) = &mut self.current
            && statements.iter().any(|stmt| matches!(stmt.kind, StmtKind::Declare { .. }))
            && let Some(span) = spans.reduce(Span::to)
        {
            *open = definition.blocks.len();
            definition.blocks.push(Block { span, parent: outer, declared: Vec::new() });
        }
        statements.iter().for_each(|stmt| self.visit_stmt(stmt));
        value.into_iter().for_each(|value| self.visit_expr(value));
        self.current.iter_mut().for_each(|(_, open)| *open = outer);
    }

    fn members(&mut self, tag: Ident, declarations: &[Stmt]) {
        for declaration in declarations {
            let StmtKind::Declare { specifiers, declarators } = &declaration.kind else { continue };
            self.visit_specifiers(specifiers);
            if let Base::Named { name: typedef } = specifiers.base {
                let names = declarators.iter().filter_map(|declarator| declarator.name);
                self.member_typedefs.extend(names.map(|name| ((tag, name.text()), typedef)));
            }
        }
    }
}

impl Visit<'_> for Outline {
    fn visit_block(&mut self, block: &jumping::Block) {
        self.block(block, None);
    }

    fn visit_stmt(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Define { head, body, end_span } => return self.define(head, body, *end_span),
            StmtKind::Declare { specifiers, declarators } => {
                for declarator in declarators {
                    let declared = self.declare(specifiers, declarator);
                    if let Some((definition, open)) = &mut self.current {
                        definition.blocks[*open].declared.extend(declared);
                    }
                }
            }
            _ => {}
        }
        jumping::walk_stmt(self, stmt);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Statements { body, value, .. } => self.block(body, value.as_deref()),
            _ => jumping::walk_expr(self, expr),
        }
    }

    fn visit_specifiers(&mut self, specifiers: &Specifiers) {
        let tag = match &specifiers.base {
            Base::Record { tag, members: Some(members), .. } => {
                self.members(*tag, members);
                *tag
            }
            Base::Enum { tag, enumerators: Some(enumerators), .. } => {
                self.enumerators.insert(*tag, enumerators.iter().map(|it| it.name).collect());
                *tag
            }
            _ => return jumping::walk_specifiers(self, specifiers),
        };
        if !specifiers.is_system {
            self.own_types.push(tag);
        }
    }
}
