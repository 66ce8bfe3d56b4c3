//! Edits of names. Variables of one name keep one name, so what shadowed still shadows.

use super::{Choice, walk};
use sic_core::framework::Symbol;
use sic_si::surface::{ExprKind, Program, VisitMut};

/// Renames a function or a variable to the first letter that is free.
pub fn shorten(program: &mut Program, choice: &mut Choice) {
    for function in &mut program.functions {
        let mut names = Vec::new();
        Variables(|name: &mut Symbol| {
            if !names.contains(name) {
                names.push(*name);
            }
        })
        .visit_function_mut(function);
        if let Some((old, new)) = renaming(&names, 'a', choice) {
            Variables(|name: &mut Symbol| rename(name, old, new)).visit_function_mut(function);
        }
    }

    let names: Vec<Symbol> = program.functions.iter().map(|function| function.name).collect();
    let Some((old, new)) = renaming(&names, 'f', choice) else { return };
    program.functions.iter_mut().for_each(|function| rename(&mut function.name, old, new));
    walk::expressions(program, |expr| {
        if let ExprKind::Call { function, .. } | ExprKind::Method { function, .. } = &mut expr.kind
        {
            rename(function, old, new);
        }
    });
}

fn renaming(names: &[Symbol], first: char, choice: &mut Choice) -> Option<(Symbol, Symbol)> {
    let mut letters = (first..='z').map(|letter| Symbol::new(&letter.to_string()));
    let free = letters.find(|letter| !names.contains(letter))?;
    Some((*choice.among(names)?, free))
}

fn rename(name: &mut Symbol, old: Symbol, new: Symbol) {
    if *name == old {
        *name = new;
    }
}

/// Shows its function every declaration and use of a variable.
struct Variables<F>(F);

impl<F: FnMut(&mut Symbol)> VisitMut for Variables<F> {
    fn visit_var_mut(&mut self, name: &mut Symbol) {
        self.0(name);
    }
}
