//! Turns a switch on an entry of a constant table into a switch on the entry's index.
//!
//!     const table = 7, 5, 7, 6
//!     switch (table[i])             switch (i)
//!         case 5: A          =>         case 1: A
//!         case 6: B                     case 3: B
//!         default: C                    case 0, 2: C
//!                                       default: unreachable
//!
//! The load disappears into the switch's own jump table. So does the test of that table's bounds,
//! because any other index would have loaded from outside the data.
//!
//! This is what makes a computed `goto` a single indirect jump. An interpreter ends each of its
//! handlers with `goto *table[opcode]`, and all of them lead to one switch on the number of a label.
//! So the entry may reach the switch through block parameters. Each of those gets a second parameter
//! beside it for the index, and `remove-dead-code` later deletes the first, with the loads. See Ertl
//! and Gregg, "The Structure and Performance of Efficient Interpreters", 2003.

use rustc_hash::FxHashMap;

use crate::framework::{Context, Module, Symbol, Table};
use crate::lang::tac::Operand::Const;
use crate::lang::tac::{
    Alias, BinaryOp, Block, Datum, Definitions, Expr, Function, InstKind, Item, Label, MemoryType,
    Operand, Param, Ssa, Terminator, Ty, UnaryOp, Var, is_dense,
};

/// The most entries of a table that is folded.
const MAX_ENTRIES: usize = 1024;

#[sic::pass(known_as("jump table composition", "token threading"))]
pub fn fold_switch_tables(mut module: Module<Ssa>, cx: &mut Context) -> Module<Ssa> {
    let constant = module.globals.data.iter().filter(|datum| !datum.writable);
    let tables: FxHashMap<Symbol, &Datum> = constant.map(|it| (it.symbol, it)).collect();
    for Ssa(function) in &mut module.functions {
        let switches = function.blocks.iter().enumerate().filter_map(|(at, it)| match &it.end {
            Terminator::Switch { value, cases, .. } if is_dense(cases) => Some((at, value.var()?)),
            _ => None,
        });
        let switches: Vec<(usize, Var)> = switches.collect();
        if switches.is_empty() {
            continue;
        }
        let sources = Sources::new(function);
        let lookups = switches
            .into_iter()
            .filter_map(|(position, value)| Some((position, sources.lookup(value, &tables)?)));
        for (position, lookup) in lookups.collect::<Vec<_>>() {
            switch_on_index(function, position, lookup);
            cx.count("tables folded", 1);
        }
        // A case whose constant is not in the table has lost its edge.
        function.remove_unreachable_blocks();
    }
    module
}

/// A value that is an entry of one table, whichever path it has come by.
#[derive(Default)]
struct Lookup {
    entries: Vec<i64>,
    /// The index of each load or constant that the value may come from.
    indices: FxHashMap<Operand, Operand>,
    /// The parameters that it passes through, each with its block and position.
    params: Vec<(Var, Label, usize)>,
}

/// Where the variables of a function get their values.
struct Sources<'a> {
    definitions: Definitions,
    loads: FxHashMap<Var, (MemoryType, Operand)>,
    params: FxHashMap<Var, (Label, usize)>,
    arguments: Table<Label, Vec<&'a [Operand]>>,
}

impl Sources<'_> {
    fn new(function: &Function) -> Sources<'_> {
        let loads = function.insts().filter_map(|inst| match inst.kind {
            InstKind::Load { dest, cell, address, alias } if alias != (Alias::Volatile {}) => {
                Some((dest, (cell, address)))
            }
            _ => None,
        });
        let params = function.blocks.iter().flat_map(|block| {
            block.params.iter().enumerate().map(|(at, param)| (param.var, (block.label, at)))
        });
        Sources {
            definitions: Definitions::new(function),
            loads: loads.collect(),
            params: params.collect(),
            arguments: function.arguments(),
        }
    }

    /// Follows `value` back through parameters, until each path ends in a load or a constant.
    fn lookup(&self, value: Var, tables: &FxHashMap<Symbol, &Datum>) -> Option<Lookup> {
        let (mut lookup, mut table, mut constants) = (Lookup::default(), None, Vec::new());
        let mut pending = vec![Operand::Var(value)];
        while let Some(operand) = pending.pop() {
            // The true index of a parameter or a constant is filled in later.
            if lookup.indices.insert(operand, operand).is_some() {
                continue;
            }
            match operand {
                Const(constant) => constants.push(constant),
                Operand::Var(var) if self.params.contains_key(&var) => {
                    let (label, position) = self.params[&var];
                    lookup.params.push((var, label, position));
                    pending.extend(self.arguments[label].iter().map(|args| args[position]));
                }
                Operand::Var(var) => {
                    let &(cell, address) = self.loads.get(&self.before_bitcasts(var))?;
                    let (symbol, index) = self.element(address, cell.bytes() as i64)?;
                    if *table.get_or_insert((symbol, cell)) != (symbol, cell) {
                        return None;
                    }
                    lookup.indices.insert(operand, index);
                }
            }
        }
        let (symbol, cell) = table?;
        lookup.entries = entries(tables.get(&symbol)?, cell)?;
        for constant in constants {
            let index = lookup.entries.iter().position(|&entry| entry == constant)?;
            lookup.indices.insert(Const(constant), Const(index as i64));
        }
        Some(lookup)
    }

    /// The integer that a pair of `bitcast`s has turned into `var`, or else `var` itself.
    fn before_bitcasts(&self, var: Var) -> Var {
        let source = |var: Var| match self.definitions.of(var.into())? {
            Expr::Unary { op: UnaryOp::Bitcast, operand } => operand.var(),
            _ => None,
        };
        source(var).and_then(source).unwrap_or(var)
    }

    /// The symbol and the index, if `address` is `symbol + index * bytes`.
    fn element(&self, address: Operand, bytes: i64) -> Option<(Symbol, Operand)> {
        let binary = |operand| match self.definitions.of(operand)? {
            Expr::Binary { op, left, right } => Some((op.wrapping(), left, right)),
            _ => None,
        };
        let (BinaryOp::Add, left, right) = binary(address)? else { return None };
        let with_start = |start, offset| Some((self.definitions.symbol(start)?, offset));
        let (symbol, offset) = with_start(left, right).or_else(|| with_start(right, left))?;
        match binary(offset) {
            _ if bytes == 1 => Some((symbol, offset)),
            Some((BinaryOp::Mul, index, Const(factor))) if factor == bytes => Some((symbol, index)),
            Some((BinaryOp::Shl, index, Const(count))) if count == i64::from(bytes.ilog2()) => {
                Some((symbol, index))
            }
            _ => None,
        }
    }
}

/// What a load of type `cell` gives at each index of `datum`.
fn entries(datum: &Datum, cell: MemoryType) -> Option<Vec<i64>> {
    if datum.items.iter().map(Item::bytes).sum::<usize>() > MAX_ENTRIES * cell.bytes() {
        return None;
    }
    let mut entries = Vec::new();
    for item in &datum.items {
        match *item {
            Item::Int { value, .. } if item.bytes() == cell.bytes() => {
                entries.push(cell.extend(value as u64));
            }
            Item::Zeros { .. } if item.bytes() % cell.bytes() == 0 => {
                entries.resize(entries.len() + item.bytes() / cell.bytes(), 0);
            }
            _ => return None,
        }
    }
    (entries.len() >= 4).then_some(entries)
}

/// Brings the index to the block at `position`, and makes its switch test that.
fn switch_on_index(function: &mut Function, position: usize, lookup: Lookup) {
    let Lookup { entries, mut indices, params } = lookup;
    let (ids, mut followed) = (function.block_ids(), function.labels.table(Vec::new()));
    for (var, label, at) in params {
        let index = function.vars.fresh(crate::symbol!("index"));
        function.blocks[ids[label]].params.push(Param { var: index, ty: Ty::I64 });
        indices.insert(var.into(), index.into());
        followed[label].push(at);
    }
    for target in function.blocks.iter_mut().flat_map(|block| block.end.targets_mut()) {
        for &at in &followed[target.label] {
            target.args.push(indices[&target.args[at]]);
        }
    }

    let outside = function.labels.fresh(crate::symbol!("outside"));
    let Block { end, end_pos, .. } = &mut function.blocks[position];
    let Terminator::Switch { value, cases, default, .. } = &*end else {
        unreachable!("only a switch is folded")
    };
    let target = |entry: i64| match cases.binary_search_by_key(&entry, |case| case.0) {
        Ok(at) => cases[at].1.clone(),
        Err(_) => default.clone(),
    };
    let cases = (0..).zip(entries.into_iter().map(target)).collect();
    *end =
        Terminator::Switch { value: indices[value], ty: Ty::I64, cases, default: outside.into() };
    let outside = Block::empty(outside, Terminator::Unreachable {}, *end_pos);
    function.blocks.push(outside);
}
