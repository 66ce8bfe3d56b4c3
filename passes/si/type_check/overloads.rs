//! The functions that a program can call, by name.

use rustc_hash::FxHashMap;

use super::{Cause, Declarations, Wanted};
use crate::framework::{Context, Diagnostic, Pos, Span, Symbol};
use crate::lang::si::unique::Program;
use crate::lang::si::{BUILT_IN_NAMES, MAIN, OUT, Params, Signature, Type, WRONG_MAIN};
use crate::lang::si::{YIELDING_NAMES, built_in};

/// The program's own functions, C's included.
#[derive(Default)]
pub struct Overloads {
    by_name: FxHashMap<Symbol, Vec<Candidate>>,
    /// The position of each among those with its name.
    positions: FxHashMap<(Symbol, Params), usize>,
    /// The positions of those with a name, and with a type for the parameter at some index.
    by_parameter: FxHashMap<(Symbol, usize, Type), Vec<usize>>,
}

/// A function that a name may mean.
#[derive(Clone)]
pub struct Candidate {
    pub signature: Signature,
    /// The span of its name. A built-in function has none.
    pub span: Span,
    param_spans: Vec<Span>,
    is_for_c: bool,
}

impl Candidate {
    /// A function with no span in the source.
    pub fn placeless(signature: Signature) -> Candidate {
        Candidate { signature, span: Span::NONE, param_spans: Vec::new(), is_for_c: false }
    }

    /// What an argument must be.
    pub fn parameter(&self, index: usize) -> Wanted {
        let span = self.param_spans.get(index).copied().unwrap_or_default();
        Wanted::new(self.signature.params[index], Cause::Declared("parameter"), span)
    }
}

impl Overloads {
    /// Reports functions that are defined twice, and a missing or ill-typed `main`.
    pub fn collect(program: &Program, declared: &Declarations, cx: &mut Context) -> Overloads {
        let candidate = |params: Vec<(Type, Span)>, result, span, is_for_c| {
            let value = |ty| if ty == Type::Void { Type::Unknown } else { declared.known(ty) };
            let types = params.iter().map(|param| value(param.0));
            let signature = Signature::new(types, declared.known(result));
            let param_spans = params.iter().map(|param| param.1).collect();
            Candidate { signature, span, param_spans, is_for_c }
        };
        let mut all = Overloads::default();
        for each in &program.externs {
            let params = each.params.iter().map(|param| (param.ty, param.span)).collect();
            all.add(each.name, candidate(params, each.result, each.span, true), cx);
        }
        for each in &program.functions {
            let params = each.params.iter().map(|param| (param.ty, param.span)).collect();
            all.add(
                each.name,
                candidate(params, each.result, each.span, each.export.is_some()),
                cx,
            );
        }
        all.check_main(cx);
        all
    }

    /// The function with just these parameters: the program's, or else a built-in one.
    pub fn exact(&self, name: Symbol, params: Params) -> Option<Signature> {
        match self.positions.get(&(name, params)) {
            Some(&position) => Some(self.by_name[&name][position].signature),
            None => {
                built_in(name, params.first().copied()).into_iter().find(|it| it.params == params)
            }
        }
    }

    /// Every function with this name, for a call whose first argument may have this type.
    pub fn candidates(&self, name: Symbol, first_argument: Option<Type>) -> Vec<Candidate> {
        self.own(name).iter().cloned().chain(self.provided(name, first_argument)).collect()
    }

    /// Enough of them to hold each that takes arguments of these types, of which some may be unknown.
    pub fn likely(
        &self,
        name: Symbol,
        types: &[Type],
        first_argument: Option<Type>,
    ) -> Vec<Candidate> {
        let known = types.iter().enumerate().filter(|(_, ty)| **ty != Type::Unknown);
        let takers = known.map(|(index, &ty)| {
            self.by_parameter.get(&(name, index, ty)).map_or(&[][..], Vec::as_slice)
        });
        let Some(fewest) = takers.min_by_key(|positions| positions.len()) else {
            return self.candidates(name, first_argument);
        };
        let own = fewest.iter().map(|&position| self.own(name)[position].clone());
        own.chain(self.provided(name, first_argument)).collect()
    }

    /// The built-in functions of this name that the program has not replaced.
    fn provided(&self, name: Symbol, first: Option<Type>) -> impl Iterator<Item = Candidate> {
        let all = built_in(name, first).into_iter();
        let kept = all.filter(move |it| !self.positions.contains_key(&(name, it.params)));
        kept.map(Candidate::placeless)
    }

    /// The function with this name, if there is just one.
    pub fn only(&self, name: Symbol) -> Option<Candidate> {
        let is_few = self.own(name).len() <= 1 && name.as_str() != "len";
        let [only] =
            <[Candidate; 1]>::try_from(is_few.then(|| self.candidates(name, None))?).ok()?;
        Some(only)
    }

    /// The function that this name means as a value, if that needs no context.
    pub fn as_value(&self, name: Symbol) -> Option<Candidate> {
        match self.own(name) {
            [own] if YIELDING_NAMES.contains(&name.as_str()) => Some(own.clone()),
            _ => self.only(name),
        }
    }

    /// Whether any function has this name.
    pub fn has(&self, name: Symbol) -> bool {
        self.by_name.contains_key(&name) || BUILT_IN_NAMES.contains(&name.as_str())
    }

    pub fn names(&self) -> impl Iterator<Item = Symbol> {
        self.by_name.keys().copied().chain(BUILT_IN_NAMES.map(Symbol::new))
    }

    fn own(&self, name: Symbol) -> &[Candidate] {
        self.by_name.get(&name).map_or(&[], Vec::as_slice)
    }

    fn add(&mut self, name: Symbol, new: Candidate, cx: &mut Context) {
        let params = new.signature.params;
        if name.as_str() == OUT && *params == [Type::Int] {
            let mistake = Diagnostic::error("`out(int)` is built in, and cannot be redefined");
            return cx.report(mistake.label(new.span, ""));
        }
        let namesakes = self.by_name.entry(name).or_default();
        let position = *self.positions.entry((name, params)).or_insert(namesakes.len());
        let Some(first) = namesakes.get_mut(position) else {
            for (index, &ty) in params.iter().enumerate() {
                self.by_parameter.entry((name, index, ty)).or_default().push(position);
            }
            return namesakes.push(new);
        };
        // A call may mean either.
        first.signature.result = Type::Unknown;
        let is_reported = params.contains(&Type::Unknown) || (first.is_for_c && new.is_for_c);
        if !is_reported {
            cx.report(
                Diagnostic::error(format!("the function `{name}` is defined twice"))
                    .label(new.span, "defined again here")
                    .related(first.span, "first defined here")
                    .note("functions may share a name only if their parameter types differ"),
            );
        }
    }

    fn check_main(&self, cx: &mut Context) {
        let mains = self.own(Symbol::new(MAIN));
        let is_good = |Candidate { signature: Signature { params, result }, .. }: &Candidate| {
            params.is_empty() && matches!(result, Type::Int | Type::Unknown)
        };
        let (message, span) = match mains.first() {
            None if cx.settings.needs_main => {
                let file_start = cx.sources.files().next().map(|_| Pos(1).into());
                ("the program has no function `main`", file_start.unwrap_or_default())
            }
            Some(first) if !mains.iter().any(is_good) => (WRONG_MAIN, first.span),
            _ => return,
        };
        let rule = "a program starts at `fn main(): int`";
        cx.report(Diagnostic::error(message).label(span, "").note(rule));
    }
}
