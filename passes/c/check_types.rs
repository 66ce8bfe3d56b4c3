//! Type checking: gives every expression its type, and checks C's constraints on expressions and
//! declarations.
//!
//!     typedef unsigned T;         =>    unsigned int x;
//!     enum { A = 3 };                   … x := 4ul + 3; …
//!     … T x = sizeof(T) + A; …
//!
//! Declarations become tables of records, globals and locals, and `typedef`s and enumerators are
//! replaced by what they stand for. `sizeof` becomes a number here, because a type may depend on
//! it. What a header declares and nothing mentions is dropped. A mistake ends the checking of its
//! statement only.
//!
//! See Sandler, Writing a C Compiler, chapters 9 to 11, and the C17 standard, 6.5 and 6.7.

mod assembly;
mod assignment;
mod atomics;
mod attributes;
mod calls;
mod casts;
mod cleanups;
mod conditionals;
mod constexpr;
mod debug;
mod declarations;
mod designators;
mod drafts;
mod enums;
mod expressions;
mod flexible_arrays;
mod folding;
mod formats;
mod functions;
mod globals;
mod initialisers;
mod inline;
mod label_addresses;
mod linking;
mod lvalues;
mod mathematics;
mod operators;
mod pointers;
mod ranges;
mod statements;
mod tags;
mod transparent;
mod types;
mod variable_arrays;

use globals::Declared;
use rustc_hash::{FxHashMap, FxHashSet};
use variable_arrays::Lengths;

use crate::framework::{Context, Diagnostic, Span, Symbol};
use crate::lang::c::typed::{Binding, Expr, Function, Program, Record};
use crate::lang::c::{Additions, Ident, Layouts, Type, Warner, Warning, jumping as written};

#[sic::pass(tolerates_errors, known_as("type checking", "semantic analysis"))]
pub fn check_types(program: written::Program, cx: &mut Context) -> Program {
    let warner = Warner::new(cx);
    let mut checker = Checker {
        checks_formats: warner.wants(Warning::FORMAT),
        warner,
        cx,
        names: FxHashMap::default(),
        constant_locals: FxHashMap::default(),
        formats: FxHashMap::default(),
        enums: FxHashMap::default(),
        guessed_enums: FxHashSet::default(),
        constexprs: FxHashSet::default(),
        registers: FxHashMap::default(),
        addressed_labels: Default::default(),
        additions: Additions::new("__value"),
        repeated: FxHashMap::default(),
        defined_tags: FxHashSet::default(),
        unsupported_records: FxHashMap::default(),
        transparent_unions: FxHashSet::default(),
        layouts: Layouts::default(),
        records: Vec::new(),
        globals: Vec::new(),
        functions: Vec::new(),
        frame: None,
        automatic: Vec::new(),
        lengths: Lengths::default(),
        evaluation: Evaluation::Running,
    };
    let outline = checker.cx.settings.debug_folder.is_some().then(|| debug::Outline::of(&program));
    checker.block(program.items);
    let globals = checker.finish_globals();
    let debug = outline.map(|outline| checker.describe(&outline, &globals));
    Program { records: checker.records, globals, functions: checker.functions, debug }
}

struct Checker<'a> {
    cx: &'a mut Context,
    warner: Warner,
    checks_formats: bool,
    names: FxHashMap<Ident, Entity>,
    /// The locals that are `const` and start from a constant, with their values.
    constant_locals: FxHashMap<Ident, Expr>,
    /// The functions that have the attribute `format`.
    formats: FxHashMap<Ident, formats::Format>,
    enums: FxHashMap<Ident, Type>,
    /// The enums that other types were derived from before it was known what they are held as.
    guessed_enums: FxHashSet<Ident>,
    constexprs: FxHashSet<Ident>,
    /// The register that a local has asked for, as in `register long n asm("r10")`.
    registers: FxHashMap<Ident, Symbol>,
    addressed_labels: label_addresses::AddressedLabels,
    /// The locals that hold a value which is evaluated once and used again.
    additions: Additions,
    /// Those of them that stand for the value of a range in an initialiser, with that value.
    repeated: FxHashMap<Ident, Expr>,
    /// The tags whose definitions have started.
    defined_tags: FxHashSet<Ident>,
    /// The records that hold what is not supported, which are left incomplete.
    unsupported_records: FxHashMap<Ident, Symbol>,
    transparent_unions: FxHashSet<Type>,
    layouts: Layouts,
    records: Vec<Record>,
    globals: Vec<Declared>,
    functions: Vec<Function>,
    /// The function that is being checked.
    frame: Option<Frame>,
    /// The parameters and locals in `names`, which are taken out when their function ends.
    automatic: Vec<Ident>,
    lengths: Lengths,
    evaluation: Evaluation,
}

/// What a name stands for.
#[derive(Clone, Copy)]
enum Entity {
    Type(Type),
    Enumerator(i64, Type),
    Local {
        ty: Type,
        is_register: bool,
    },
    /// Its position in `globals`.
    Global(usize),
}

struct Frame {
    result: Type,
    variadic: bool,
    locals: Vec<Binding>,
    /// Those of them whose blocks are still open.
    open: Vec<Ident>,
}

/// When the expression that is being checked is evaluated.
#[derive(Clone, Copy, PartialEq)]
enum Evaluation {
    Running,
    /// It is in the initialiser of a global.
    BeforeRunning,
    /// It is in a `sizeof` or the like.
    Never,
}

/// A mistake has been reported.
struct Failed;

type Checked<T> = Result<T, Failed>;

impl Checker<'_> {
    fn fail(&mut self, span: Span, message: impl Into<String>) -> Failed {
        self.report(Diagnostic::error(message).label(span, ""))
    }

    fn report(&mut self, mistake: Diagnostic) -> Failed {
        self.cx.report(mistake);
        Failed
    }

    fn require(&mut self, holds: bool, span: Span, message: &str) -> Checked<()> {
        if holds { Ok(()) } else { Err(self.fail(span, message)) }
    }

    /// Fails on a name with no meaning. If its declaration was wrong, that has been said already.
    fn unknown(&mut self, name: Ident, span: Span) -> Failed {
        match self.cx.error_count() {
            0 => self.fail(span, format!("`{}` cannot be used here", name.text())),
            _ => Failed,
        }
    }

    fn evaluated<T>(&mut self, when: Evaluation, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.evaluation, when);
        let result = check(self);
        self.evaluation = outer;
        result
    }
}
