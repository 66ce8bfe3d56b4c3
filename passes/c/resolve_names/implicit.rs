//! Declares a function that is called with no declaration, as C did before 1999.
//!
//!     int main(void) { return f(1); }    =>    extern int f();
//!                                              int main(void) { return f(1); }
//!
//! As in gcc, a function of the standard library gets its real type, and one that the program goes
//! on to declare as `void` gets that.

use rustc_hash::FxHashMap;

use super::{Meaning, Resolver};
use crate::framework::{Diagnostic, Span, Symbol, Target};
use crate::lang::c::surface::{
    Base, Declarator, Expr, ExprKind, Program, Specifiers, Step, StmtKind, TypeName,
};
use crate::lang::c::{Arity, CSettings, Integer, Qualifiers, Type, Warning};

/// Library functions that `int f()` does not describe, after the types of their results and
/// parameters. See [`type_name`] for the letters. A final `.` stands for `...`.
const LIBRARY: [(&str, &str); 24] = [
    ("v", "abort"),
    ("vi", "exit _Exit _exit"),
    ("vp", "free"),
    ("pz", "malloc alloca"),
    ("pzz", "calloc"),
    ("ppz", "realloc"),
    ("ppPz", "memcpy memmove"),
    ("ppiz", "memset"),
    ("pPiz", "memchr"),
    ("iPPz", "memcmp"),
    ("zS", "strlen"),
    ("zSS", "strspn strcspn"),
    ("sS", "strdup"),
    ("ssS", "strcpy strcat"),
    ("ssSz", "strncpy strncat"),
    ("iSSz", "strncmp"),
    ("sSi", "strchr strrchr"),
    ("sSS", "strstr strpbrk"),
    ("iS.", "printf scanf"),
    ("isS.", "sprintf"),
    ("iszS.", "snprintf"),
    ("ll", "labs"),
    ("ddd", "atan2 copysign fmax fmin fmod hypot pow"),
    (
        "dd",
        "acos asin atan cbrt ceil cos cosh exp fabs floor log log10 log2 round sin sinh sqrt tan tanh trunc",
    ),
];

/// The functions that the program declares outside any other, and whether each returns `void`.
pub fn own_functions(program: &Program) -> FxHashMap<Symbol, bool> {
    let mut functions = FxHashMap::default();
    for item in &program.items {
        let (specifiers, declarators) = match &item.kind {
            StmtKind::Declare { specifiers, declarators } => (&**specifiers, &declarators[..]),
            StmtKind::Define { head, .. } => {
                (&head.specifiers, std::slice::from_ref(&head.declarator))
            }
            _ => continue,
        };
        let is_void = matches!(specifiers.base, Base::Keywords { ty } if ty.is_void());
        for Declarator { name, steps, .. } in declarators.iter().filter(|_| !specifiers.is_system) {
            if let (Some(name), [Step::Function { .. }, rest @ ..]) = (name, &steps[..]) {
                functions.insert(*name, is_void && rest.is_empty());
            }
        }
    }
    functions
}

impl Resolver<'_> {
    /// Declares the function that `callee` names, if nothing has.
    pub(super) fn declare_implicitly(&mut self, callee: &Expr) {
        let Expr { kind: ExprKind::Var { name }, span } = *callee else { return };
        let text = name.as_str();
        let is_built_in =
            ["__builtin_", "__atomic_", "__sync_"].iter().any(|it| text.starts_with(it));
        if self.names.get(name).is_some() || is_built_in {
            return;
        }
        let warning = Diagnostic::warning(format!("`{name}` is not declared")).label(span, "");
        let warning = self.suggested(warning, text);
        self.warner.report(Warning::IMPLICIT_FUNCTION_DECLARATION, warning);
        self.names.declare(
            name,
            Meaning { name: name.into(), is_typedef: false, is_function: true, span },
        );

        let known = LIBRARY.iter().find(|(_, names)| names.split(' ').any(|it| it == text));
        let (letters, arity) = match (self.own_functions.get(&name), known) {
            (Some(true), _) => ("v", Arity::Unknown),
            (None, Some((letters, _))) if letters.ends_with('.') => (*letters, Arity::Variadic),
            (None, Some((letters, _))) => (*letters, Arity::Fixed),
            _ => ("i", Arity::Unknown),
        };
        let target = self.cx.settings.target;
        let plain_char = self.cx.settings.get::<CSettings>().plain_char();
        let mut types =
            letters.trim_end_matches('.').chars().map(|it| type_name(it, target, plain_char, span));
        let TypeName { specifiers, mut declarator } = types.next().expect("there is a result");
        declarator.name = Some(name);
        declarator.steps.insert(0, Step::Function { params: types.collect(), arity });
        let kind = self.declaration(specifiers, vec![declarator]);
        self.implicit.push(super::Stmt { kind, span });
    }
}

/// `p` is a `void *` and `s` a `char *`. Their capitals point to what is `const`.
fn type_name(letter: char, target: Target, plain_char: Integer, span: Span) -> TypeName {
    let (ty, is_pointer) = match letter.to_ascii_lowercase() {
        'v' => (Type::VOID, false),
        'p' => (Type::VOID, true),
        's' => (Type::integer(plain_char), true),
        'd' => (Type::DOUBLE, false),
        'l' => (Type::integer(Integer::long(target)), false),
        'z' => (Type::integer(Integer::distance(target).unsigned()), false),
        _ => (Type::INT, false),
    };
    let qualifiers = if letter.is_uppercase() { Qualifiers::CONST } else { Qualifiers::NONE };
    let specifiers = Specifiers { qualifiers, ..Specifiers::only(Base::Keywords { ty }, span) };
    let mut declarator = Declarator::blank(span);
    declarator.steps.extend(is_pointer.then_some(Step::Pointer { qualifiers: Qualifiers::NONE }));
    TypeName { specifiers, declarator }
}
