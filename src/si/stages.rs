//! Makes each tree language a [`Language`], by way of the union.

use rustc_hash::FxHashSet;

use super::any::{self, Code, Function, VisitMut};
use super::pieces::{groups, pieces};
use super::{Local, interpret, print, verify};
use sic_core::framework::{Adoption, Interpreter, Language, Pieces, Printer, Symbol, Verdict};

macro_rules! stages {
    ($($module:ident $stage:ident $([$($list:ident)*])?)*) => {
        /// Which of the tree languages a program is in, and so which promises have been made of it.
        #[derive(Clone, Copy, PartialEq, PartialOrd)]
        pub(super) enum Stage { $($stage),* }

        $(impl Language for super::$module::Program {
            const NAME: &'static str = concat!("si-", stringify!($module));
            const ABOUT: &'static str = super::$module::ABOUT;
            const INTERPRETER: Option<Interpreter<Self>> =
                Some(|program, host| interpret::run(&program.clone().into(), Stage::$stage, host));
            const PIECES: Option<Pieces<Self>> = pieces!($module $([$($list)*])?);

            fn print(&self, out: &mut Printer) {
                print::program(&self.clone().into(), out);
            }

            fn verify(&self) -> Verdict {
                verify::program(&self.clone().into(), Stage::$stage)
            }

            fn after_loading(&mut self) {
                edit(self, any::Program::adopt_names);
            }

            fn function_names(&self) -> Vec<String> {
                any::Program::from(self.clone()).function_names()
            }

            fn keep_function(&mut self, name: &str) {
                edit(self, |program| program.keep_function(name));
            }
        })*
    };
}

// In brackets are the lists of a program that can be divided into pieces.
stages! {
    surface Surface
    unique Unique
    typed Typed
    returning Returning
    evaluated Evaluated [functions]
    called Called [functions]
    wrapped Wrapped [functions]
    assigning Assigning [functions]
    choosing Choosing [functions]
    primitive Primitive [functions]
    mangled Mangled [functions]
    counted Counted [functions]
    boxed Boxed [functions]
    closed Closed [functions closures]
    looped Looped [functions closures]
    flat Flat [functions closures]
    checked Checked [functions closures]
    allocated Allocated [functions closures]
    addressed Addressed [functions closures]
    low Low [functions]
}

/// Changes a program as one of the union, in a way that keeps it in its language.
fn edit<P>(program: &mut P, change: impl FnOnce(&mut any::Program))
where
    P: Clone + Into<any::Program> + TryFrom<any::Program, Error = String>,
{
    let mut united = program.clone().into();
    change(&mut united);
    *program = united.try_into().expect("the change adds no form");
}

impl any::Program {
    /// Every function, with its captures if it is the code of a closure.
    pub(super) fn bodies(&self) -> impl Iterator<Item = (&Function, &[any::Binding])> {
        let closures = self.closures.iter().flatten();
        let functions = self.functions.iter().map(|function| (function, &[][..]));
        functions.chain(closures.map(|code| (&code.function, &code.captures[..])))
    }

    fn function_names(&self) -> Vec<String> {
        self.bodies().map(|(function, _)| function.name.to_string()).collect()
    }

    fn keep_function(&mut self, name: &str) {
        let is_meant = Symbol::meant_by(name, &self.function_names());
        let is_wanted = |function: &Function| is_meant(function.name);
        self.functions.retain(is_wanted);
        if let Some(closures) = &mut self.closures {
            closures.retain(|code| is_wanted(&code.function));
        }
    }

    /// Gives the variables of loaded functions numbers from their supplies.
    fn adopt_names(&mut self) {
        self.functions.iter_mut().for_each(|function| adopt_names(function, &mut []));
        for Code { captures, function } in self.closures.iter_mut().flatten() {
            adopt_names(function, captures);
        }
    }
}

fn adopt_names(function: &mut Function, captures: &mut [any::Binding]) {
    struct Adopt(Adoption<Local>);
    impl VisitMut for Adopt {
        fn visit_var_mut(&mut self, var: &mut Local) {
            *var = self.0.adopt(*var);
        }
    }

    let Some(locals) = &function.locals else { return };
    let mut names = Adopt(Adoption::new(locals));
    captures.iter_mut().for_each(|capture| names.visit_binding_mut(capture));
    names.visit_function_mut(function);
    function.locals = Some(names.0.finish());
}
