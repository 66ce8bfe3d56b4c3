//! Drops the bodies that the system's headers offer for functions of the C library.
//!
//! To an optimising compiler, <stdlib.h> gives `extern inline int atoi(...) { ... }` with the attribute
//! `gnu_inline`. A compiler may use that body or call the library. sic calls the library, since many
//! such bodies need built-ins that it lacks, and a program may define an `atoi` of its own.

use rustc_hash::FxHashSet;

use crate::framework::System;
use crate::lang::c::Flag;
use crate::lang::c::surface::{Attribute, Program, StmtKind, Storage, TypeName};

pub fn drop_from_headers(program: &mut Program, system: System) {
    let mut declared = FxHashSet::default();
    for item in &mut program.items {
        match &item.kind {
            StmtKind::Declare { declarators, .. } if system == System::Linux => {
                declared.extend(declarators.iter().map(|declarator| declarator.name));
            }
            StmtKind::Define { head, .. } if is_offered(head) => {
                // With `always_inline` there may be no such function, unless glibc has declared it.
                let is_forced = has(head, &Attribute::Flagged { flag: Flag::AlwaysInline });
                if !is_forced || declared.contains(&head.declarator.name) {
                    item.kind = declaration((**head).clone());
                }
            }
            _ => {}
        }
    }
}

fn is_offered(head: &TypeName) -> bool {
    let specifiers = &head.specifiers;
    specifiers.is_system
        && specifiers.inline
        && specifiers.storage == Some(Storage::Extern)
        && has(head, &Attribute::GnuInline)
}

fn has(head: &TypeName, attribute: &Attribute) -> bool {
    head.specifiers.attributes.contains(attribute) || head.declarator.attributes.contains(attribute)
}

/// A plain declaration of the function, without what was said of the body.
fn declaration(TypeName { mut specifiers, mut declarator }: TypeName) -> StmtKind {
    specifiers.inline = false;
    for attributes in [&mut specifiers.attributes, &mut declarator.attributes] {
        attributes.retain(|attribute| !matches!(attribute, Attribute::Flagged { .. }));
    }
    StmtKind::Declare { specifiers: Box::new(specifiers), declarators: vec![declarator] }
}
