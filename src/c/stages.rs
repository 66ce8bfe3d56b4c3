//! Makes each tree language a [`Language`], by way of the union.

use super::any::{self, StmtKind};
use super::{Ident, print, verify};
use sic_core::framework::{Language, Name, Printer, Symbol, Verdict};

macro_rules! stages {
    ($($module:ident $stage:ident)*) => {
        /// Which of the tree languages a program is in, and so which promises have been made of it.
        #[derive(Clone, Copy, PartialEq, PartialOrd)]
        pub(super) enum Stage { $($stage),* }

        $(impl Language for super::$module::Program {
            const NAME: &'static str = concat!("c-", stringify!($module));
            const ABOUT: &'static str = super::$module::ABOUT;

            fn print(&self, out: &mut Printer) {
                print::program(&self.clone().into(), out);
            }

            fn verify(&self) -> Verdict {
                verify::program(&self.clone().into(), Stage::$stage)
            }

            fn function_names(&self) -> Vec<String> {
                any::Program::from(self.clone()).function_names()
            }

            fn keep_function(&mut self, name: &str) {
                let mut united = any::Program::from(self.clone());
                united.keep_function(Symbol::new(name));
                *self = united.try_into().expect("dropping functions adds no form");
            }
        })*
    };
}

stages! {
    surface Surface  resolved Resolved  labelled Labelled  jumping Jumping  typed Typed
    cased Cased  converted Converted  evaluated Evaluated  needed Needed
    supported Supported  flat Flat  low Low
}

impl any::Program {
    fn function_names(&self) -> Vec<String> {
        let written = self.items.iter().flatten().filter_map(any::Stmt::defined_name);
        let typed = self.functions.iter().flatten().map(|function| function.name.text());
        written.chain(typed).map(|name| name.to_string()).collect()
    }

    fn keep_function(&mut self, name: Symbol) {
        self.items.iter_mut().for_each(|all| all.retain(|item| item.defined_name() == Some(name)));
        self.functions.iter_mut().for_each(|all| all.retain(|each| each.name.text() == name));
        self.records.iter_mut().for_each(Vec::clear);
        self.globals.iter_mut().for_each(Vec::clear);
    }
}

impl any::Stmt {
    /// The name of the function that it defines, if it defines one.
    pub(super) fn defined_name(&self) -> Option<Symbol> {
        let StmtKind::Define { head, .. } = &self.kind else { return None };
        head.declarator.name.map(Ident::text)
    }
}

impl Ident {
    /// What the source calls it.
    pub fn text(self) -> Symbol {
        self.0.text
    }

    /// Whether other declarations can name the same thing, once names are resolved.
    pub fn has_linkage(self) -> bool {
        self.0.number == 0
    }
}

impl From<Symbol> for Ident {
    fn from(text: Symbol) -> Ident {
        Ident(Name { text, number: 0 })
    }
}

impl From<Ident> for Symbol {
    fn from(name: Ident) -> Symbol {
        if name.has_linkage() { name.text() } else { Symbol::new(&name.to_string()) }
    }
}
