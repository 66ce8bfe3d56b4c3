//! gcc's built-in functions for atomic operations, on which `<stdatomic.h>` rests.
//!
//! Each works on whatever its first argument points to, so it has no one type. `check-types` casts
//! it to the [type](AtomicBuiltin::signature) that suits each call, and `lower-atomics` replaces
//! the call. The few that need no such help are macros.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::{Arity, BinaryOp, Ident, Integer, Signature, Type};

/// One of those functions.
#[derive(Clone, Copy, Debug)]
pub struct AtomicBuiltin {
    pub operation: AtomicOperation,
    pub style: AtomicStyle,
}

/// What such a function does to its object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AtomicOperation {
    Load,
    Store,
    Exchange,
    /// It gives whether it stored, unless it `gives_old`: then it gives what the object held.
    CompareExchange {
        gives_old: bool,
    },
    /// `object = object op value`, or its complement if that is `negated`.
    Update {
        op: BinaryOp,
        negated: bool,
        gives_old: bool,
    },
}

/// How such a function takes its arguments.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AtomicStyle {
    /// Values, and then memory orders, as in `__atomic_store_n(p, 1, order)`.
    Values,
    /// The addresses of values and of the result, as in `__atomic_store(p, &one, order)`.
    Addresses,
    /// Values alone, as in the older `__sync_fetch_and_add(p, 1)`.
    Sync,
}

const UPDATES: [(&str, BinaryOp); 6] = [
    ("add", BinaryOp::Add),
    ("sub", BinaryOp::Sub),
    ("and", BinaryOp::And),
    ("nand", BinaryOp::And),
    ("or", BinaryOp::Or),
    ("xor", BinaryOp::Xor),
];

impl AtomicBuiltin {
    /// Every one, with its name.
    pub fn all() -> Vec<(String, AtomicBuiltin)> {
        use AtomicOperation::{CompareExchange, Exchange, Load, Store, Update};
        use AtomicStyle::{Addresses, Sync, Values};
        let mut all = Vec::new();
        let mut add =
            |name: String, operation, style| all.push((name, AtomicBuiltin { operation, style }));
        let compares = CompareExchange { gives_old: false };
        for (name, operation) in [
            ("load", Load),
            ("store", Store),
            ("exchange", Exchange),
            ("compare_exchange", compares),
        ] {
            add(format!("__atomic_{name}_n"), operation, Values);
            add(format!("__atomic_{name}"), operation, Addresses);
        }
        for (name, op) in UPDATES {
            let update = |gives_old| Update { op, negated: name == "nand", gives_old };
            add(format!("__atomic_fetch_{name}"), update(true), Values);
            add(format!("__atomic_{name}_fetch"), update(false), Values);
            add(format!("__sync_fetch_and_{name}"), update(true), Sync);
            add(format!("__sync_{name}_and_fetch"), update(false), Sync);
        }
        add("__sync_lock_test_and_set".to_owned(), Exchange, Sync);
        add("__sync_bool_compare_and_swap".to_owned(), compares, Sync);
        add("__sync_val_compare_and_swap".to_owned(), CompareExchange { gives_old: true }, Sync);
        all
    }

    /// The one with this name.
    pub fn named(name: Ident) -> Option<AtomicBuiltin> {
        static BY_NAME: LazyLock<BTreeMap<String, AtomicBuiltin>> =
            LazyLock::new(|| AtomicBuiltin::all().into_iter().collect());
        let name = name.has_linkage().then(|| name.text().as_str())?;
        if !name.starts_with("__atomic_") && !name.starts_with("__sync_") {
            return None;
        }
        BY_NAME.get(name).copied()
    }

    /// Its type, where it works on an `object`.
    pub fn signature(self, object: Type) -> Signature {
        use AtomicOperation::{CompareExchange, Exchange, Load, Store, Update};
        use AtomicStyle::{Addresses, Sync, Values};
        let (value, address, order) = (object, object.pointer(), Type::INT);
        let given = if self.style == Addresses { address } else { value };
        let (rest, result) = match (self.operation, self.style) {
            (Load, Addresses) => (vec![address, order], Type::VOID),
            (Load, _) => (vec![order], value),
            (Store, _) => (vec![given, order], Type::VOID),
            (Exchange, Addresses) => (vec![address, address, order], Type::VOID),
            (Exchange, Values) => (vec![value, order], value),
            (Exchange, Sync) => (vec![value], value),
            (CompareExchange { gives_old }, Sync) => {
                (vec![value, value], if gives_old { value } else { Type::BOOL })
            }
            // The first `int` says whether it may fail for no reason, which on x86 it never does.
            (CompareExchange { .. }, _) => {
                (vec![address, given, Type::INT, order, order], Type::BOOL)
            }
            // What is added to a pointer counts in bytes.
            (Update { .. }, Sync) => (vec![Type::integer(Integer::ULongLong)], value),
            (Update { .. }, _) => (vec![Type::integer(Integer::ULongLong), order], value),
        };
        let params = [vec![address], rest].concat();
        Signature { result, params, arity: Arity::Fixed }
    }
}
