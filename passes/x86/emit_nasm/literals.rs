//! Gathers the data that instructions bring with them: floats, tables of jumps, and addresses.
//!
//! Their labels start with `..@`, which nasm lets stand anywhere without opening a new scope.

use std::collections::BTreeSet;
use std::fmt::{Result, Write};

use rustc_hash::FxHashMap;

use crate::framework::Symbol;
use crate::lang::x86::{FLOAT_BYTES, Label, Size};

/// A table's function, and its targets there.
type Table = (Symbol, Vec<Label>);

#[derive(Default)]
pub struct Literals {
    floats: BTreeSet<u128>,
    tables: Vec<Table>,
    numbers: FxHashMap<Table, usize>,
    addresses: BTreeSet<&'static str>,
}

impl Literals {
    /// The label of the float or vector with these bits.
    pub fn float(&mut self, bits: i64, size: Size) -> String {
        let bits = size.literal(bits);
        self.floats.insert(bits);
        format!("..@float.{bits:x}")
    }

    /// The label of the table with these targets.
    pub fn table(&mut self, function: Symbol, targets: &[Label]) -> String {
        let table = (function, targets.to_vec());
        let number = self.numbers.entry(table).or_insert_with_key(|table| {
            self.tables.push(table.clone());
            self.tables.len()
        });
        format!("..@table.{number}")
    }

    /// The label of the word that holds this symbol's address.
    pub fn address(&mut self, symbol: Symbol) -> String {
        self.addresses.insert(symbol.as_str());
        format!("..@address.{symbol}")
    }

    /// Writes the floats, at the start of a section.
    pub fn write_floats(&self, out: &mut String) -> Result {
        self.floats.iter().try_for_each(|&bits| match (bits as u64, bits >> 64) {
            (low, 0) => writeln!(out, "..@float.{bits:x}: dq {low:#x}, 0"),
            (low, high) => writeln!(out, "..@float.{bits:x}: dq {low:#x}, {high:#x}"),
        })
    }

    /// Writes the tables and addresses, at the start of a section.
    pub fn write_tables(&self, out: &mut String) -> Result {
        for (number, (function, targets)) in (1..).zip(&self.tables) {
            writeln!(out, "..@table.{number}:")?;
            for target in targets {
                writeln!(out, "    dq ${function}.@{}", target.0.well_formed())?;
            }
        }
        self.addresses.iter().try_for_each(|name| writeln!(out, "..@address.{name}: dq ${name}"))
    }

    /// The size of the floats.
    pub fn float_bytes(&self) -> usize {
        FLOAT_BYTES * self.floats.len()
    }

    /// The size of the tables and addresses.
    pub fn table_bytes(&self) -> usize {
        8 * self.tables.iter().fold(self.addresses.len(), |sum, (_, targets)| sum + targets.len())
    }
}
