//! What a front end tells a debugger about the source's variables and their types.
//!
//! With `-g`, a front end gives one [`Unit`] for each source file to
//! [`ModuleBuilder::describe`](crate::ModuleBuilder::describe). The description lies beside the
//! code, among the [`Globals`](crate::Globals), and no instruction refers to it. So a pass need not
//! know that it is there, and the optimiser does the same with it as without.
//!
//! A description is true of the code that the front end wrote. If that code reaches the pass
//! `keep-variables` unchanged, each variable gets a place in memory where a debugger finds it.
//! Otherwise the debugger learns the variable's name and type, and says that it is optimised out.

mod types;

pub use types::{Encoding, Enumerator, Member, Qualifier, Type, TypeId, Types};

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHashSet, FxHasher};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Expr, InstKind, MemoryType, Var};
use sic_core::framework::{Numbered, Pos, Span, Symbol};

/// The description of one source file, which DWARF calls a compilation unit.
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "DebugUnit")]
pub struct Unit {
    /// The name of the file, if it is not the first that the build read.
    pub file: Option<String>,
    /// DWARF's number for the source language, if it has one. It decides in which syntax a debugger
    /// reads expressions and prints values.
    pub language: Option<u16>,
    pub types: Types,
    pub globals: Vec<Variable>,
    pub functions: Vec<Subprogram>,
}

/// The description of a function.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "DebugSubprogram")]
pub struct Subprogram {
    pub symbol: Symbol,
    pub result: TypeId,
    pub params: Vec<Variable>,
    /// Whether more arguments may follow those of its `params`.
    pub variadic: bool,
    /// The source from the function's own position to the end of its parameters. The code from there
    /// is its prologue, and a breakpoint on the function comes after that.
    pub header: Span,
    /// The first is the whole function, and each other comes after the one that it lies in.
    pub scopes: Vec<Scope>,
    /// The array types whose lengths are known only while it runs, each with the 64-bit variable that
    /// holds its length. No other function may use these types, and a debugger lists no such variable.
    pub lengths: Vec<(TypeId, Variable)>,
    /// A hash of the code that this describes.
    digest: u32,
    /// Whether `keep-variables` has made a stack object of each [`Location::Local`].
    pub is_kept: bool,
}

/// A part of a function's source, and the variables that it adds to those around it. An instruction
/// belongs to the innermost scope that holds its position.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "DebugScope")]
pub struct Scope {
    pub span: Span,
    /// The position of the scope around it. The first scope names itself.
    pub parent: usize,
    pub variables: Vec<Variable>,
}

/// A variable or a parameter of the source.
#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "DebugVariable")]
pub struct Variable {
    pub name: Symbol,
    pub ty: TypeId,
    pub location: Location,
    /// Where it is declared.
    pub pos: Pos,
}

/// What holds the value of a source variable.
#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "DebugLocation")]
pub enum Location {
    /// Nothing does.
    Nowhere {},
    /// A variable or a stack object of its function. A variable holds a narrow integer extended.
    Local { name: Var, access: Access },
    /// A datum of this program.
    Static { symbol: Symbol },
    /// Data that another file defines, under the variable's own name.
    Outside {},
}

/// How to get from a [`Location::Local`] to the value.
#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "DebugAccess")]
pub enum Access {
    /// It holds the value.
    Direct {},
    /// It holds the address of the value.
    Indirect {},
    /// It is an object, and the value starts at its first address that is a multiple of `align`.
    Aligned { align: u32 },
}

impl Subprogram {
    /// A function with no parameters or variables yet. Its source is `span`, and its body starts at
    /// `body`.
    pub fn new(symbol: Symbol, result: TypeId, span: Span, body: Pos) -> Subprogram {
        let header = Span { start: span.start, end: body.max(Pos(span.start.0.saturating_add(1))) };
        let scopes = vec![Scope { span, parent: 0, variables: Vec::new() }];
        let (params, variadic, lengths, digest, is_kept) = Default::default();
        Subprogram { symbol, result, params, variadic, header, scopes, lengths, digest, is_kept }
    }

    /// Adds an empty scope inside the one at the position `parent`, and returns its own position.
    pub fn add_scope(&mut self, parent: usize, span: Span) -> usize {
        self.scopes.push(Scope { span, parent, variables: Vec::new() });
        self.scopes.len() - 1
    }

    /// Its parameters, and the variables of all its scopes.
    pub fn variables(&self) -> impl Iterator<Item = &Variable> {
        self.params.iter().chain(self.scopes.iter().flat_map(|scope| &scope.variables))
    }

    /// The same and the variables of its `lengths`, for changing.
    pub fn variables_mut(&mut self) -> impl Iterator<Item = &mut Variable> {
        let locals = self.scopes.iter_mut().flat_map(|scope| &mut scope.variables);
        self.params.iter_mut().chain(locals).chain(self.lengths.iter_mut().map(|it| &mut it.1))
    }

    /// Whether `function` is still the code that the front end described.
    pub fn is_true_of(&self, function: &super::Function) -> bool {
        self.digest == digest(function)
    }

    /// Whether an instruction at `pos` only prepares the frame or a parameter.
    pub fn is_prologue(&self, pos: Pos) -> bool {
        pos == Pos::NONE || (self.header.start..self.header.end).contains(&pos)
    }
}

impl Unit {
    /// The location of each of its variables, global or not.
    fn locations(&mut self) -> impl Iterator<Item = &mut Location> {
        let locals = self.functions.iter_mut().flat_map(Subprogram::variables_mut);
        self.globals.iter_mut().chain(locals).map(|variable| &mut variable.location)
    }

    /// Visits each symbol that it names.
    pub(crate) fn each_symbol(&mut self, mut visit: impl FnMut(&mut Symbol)) {
        self.functions.iter_mut().for_each(|function| visit(&mut function.symbol));
        for location in self.locations() {
            if let Location::Static { symbol } = location {
                visit(symbol);
            }
        }
    }

    /// Ties it to the code and the data that its file has in the end. A symbol that the file does
    /// not define is forgotten, because another file may mean something else by it.
    pub(crate) fn attach<'a>(
        &mut self,
        functions: impl Iterator<Item = &'a super::Function>,
        data: &FxHashSet<Symbol>,
    ) {
        let digests: FxHashMap<Symbol, u32> = functions.map(|it| (it.symbol, digest(it))).collect();
        self.functions.retain(|function| digests.contains_key(&function.symbol));
        self.functions.iter_mut().for_each(|function| function.digest = digests[&function.symbol]);
        for location in self.locations() {
            if matches!(location, Location::Static { symbol } if !data.contains(symbol)) {
                *location = Location::Nowhere {};
            }
        }
    }
}

/// A hash of what each instruction assigns and of where it comes from, which changes if a pass adds,
/// removes, moves or renames anything. Taking a symbol's address is left out, because joining files
/// may add or change such an instruction.
fn digest(function: &super::Function) -> u32 {
    let mut hasher = FxHasher::default();
    function.params.iter().for_each(|param| param.var.index().hash(&mut hasher));
    function.objects.iter().for_each(|object| object.name.index().hash(&mut hasher));
    for block in &function.blocks {
        for inst in &block.insts {
            if !matches!(
                inst.kind,
                InstKind::Assign { value: Expr::Address { .. } | Expr::Outside { .. }, .. }
            ) {
                (inst.pos, inst.result().map(|(dest, _)| dest.index())).hash(&mut hasher);
            }
        }
        block.end_pos.hash(&mut hasher);
    }
    hasher.finish() as u32
}
