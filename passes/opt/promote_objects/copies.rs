//! Splits a copy of a small stack object into a load and a store for each field.
//!
//!     copy 8 bytes [p], [q]          x = load i32 [q]
//!                              =>    store i32 [p], x
//!                                    y = load f32 [q + 4]
//!                                    store f32 [p + 4], y
//!
//! An instruction that clears an object is split in the same way.
//!
//! `tac` does not say what an object's fields are, so they are inferred from its loads and stores.
//! The two objects of a copy are taken to have the same fields, and where fields overlap, the widest
//! counts. What is left, such as padding, is copied as integers, together with any field in the same
//! word: a later load of the whole word would otherwise have to wait for several stores.

use std::collections::BTreeMap;
use std::mem::take;

use rustc_hash::FxHashMap;

use crate::framework::Context;
use crate::lang::tac::Operand::Const;
use crate::lang::tac::{
    Access, Alias, BinaryOp, Builder, ExternAttributes, Function, Inst, InstKind, MemoryType,
    Operand, PointsTo, Ty, Var,
};

/// The most bytes in an object whose copies are split.
const MAX_BYTES: u32 = 96;

pub fn split(function: &mut Function, cx: &Context) {
    if function.objects.is_empty() || !function.insts().any(|inst| whole(inst).is_some()) {
        return;
    }
    let fields = Fields::new(function, ExternAttributes::of(cx));
    let mut out = Builder::new(&mut function.vars);
    for block in &mut function.blocks {
        for inst in take(&mut block.insts) {
            out.pos = inst.pos;
            match whole(&inst).zip(fields.pieces(&inst)) {
                Some(((dest, src), pieces)) => {
                    pieces.into_iter().for_each(|piece| copy(dest, src, piece, &mut out));
                    cx.count("copies split", 1);
                }
                None => out.insts.push(inst),
            }
        }
        block.insts = take(&mut out.insts);
    }
}

/// The address that `inst` copies to or clears, and the one that it copies from.
fn whole(inst: &Inst) -> Option<(Operand, Option<Operand>)> {
    match inst.kind {
        InstKind::CopyBytes { dest, src, .. } => Some((dest, Some(src))),
        InstKind::ZeroBytes { dest, .. } => Some((dest, None)),
        _ => None,
    }
}

fn copy(dest: Operand, src: Option<Operand>, (offset, cell): (i64, MemoryType), out: &mut Builder) {
    let value = src.map_or(Const(0), |src| {
        let address = out.binary(BinaryOp::Add, Ty::I64, src, Const(offset));
        out.load(cell, address, Alias::Any {})
    });
    let address = out.binary(BinaryOp::Add, Ty::I64, dest, Const(offset));
    out.push(InstKind::Store { cell, address, value, alias: Alias::Any {} });
}

struct Fields {
    points_to: PointsTo,
    /// For each small object, its size and the memory type at each offset.
    objects: FxHashMap<Var, (u32, BTreeMap<i64, MemoryType>)>,
}

impl Fields {
    fn new(function: &Function, externs: &ExternAttributes) -> Fields {
        let small = function.objects.iter().filter(|object| object.bytes <= MAX_BYTES);
        let objects = small.map(|object| (object.name, (object.bytes, BTreeMap::new()))).collect();
        let mut fields =
            Fields { points_to: PointsTo::new(function, &function.cfg(), externs), objects };
        for Access { cell, address, .. } in function.insts().filter_map(Inst::access) {
            fields.learn(address, &[(0, cell)]);
        }
        // A chain of copies mostly runs in the order of the code, or against it.
        let copies: Vec<&Inst> = function.insts().filter(|inst| whole(inst).is_some()).collect();
        for copy in copies.iter().chain(copies.iter().rev()).cycle().take(3 * copies.len()) {
            let known: Vec<_> = fields.known(copy).unwrap_or_default().into_iter().collect();
            copy.byte_ranges().for_each(|(address, _)| fields.learn(address, &known));
        }
        fields
    }

    fn learn(&mut self, address: Operand, cells: &[(i64, MemoryType)]) {
        if let Some((name, start)) = self.points_to.field(address)
            && let Some((_, known)) = self.objects.get_mut(&name)
        {
            for &(offset, cell) in cells {
                add_field(known, start.saturating_add(offset), cell);
            }
        }
    }

    /// The fields that lie within a copy, by their offsets in it, if it touches a small object.
    fn known(&self, copy: &Inst) -> Option<BTreeMap<i64, MemoryType>> {
        let mut known: Option<BTreeMap<i64, MemoryType>> = None;
        for (address, bytes) in copy.byte_ranges() {
            if let Some((name, start @ 0..)) = self.points_to.field(address)
                && let Some((_, cells)) = self.objects.get(&name).filter(|it| bytes <= it.0)
            {
                let within = cells.range(start..).map(|(&offset, &cell)| (offset - start, cell));
                let fits = |&(offset, cell): &(i64, MemoryType)| {
                    offset <= i64::from(bytes) - cell.bytes() as i64
                };
                let known = known.get_or_insert_default();
                within.filter(fits).for_each(|(offset, cell)| add_field(known, offset, cell));
            }
        }
        known
    }

    /// The offsets and memory types that cover a copy, if it is to be split.
    fn pieces(&self, copy: &Inst) -> Option<Vec<(i64, MemoryType)>> {
        let (_, bytes) = copy.byte_ranges().next().filter(|_| whole(copy).is_some())?;
        let (mut known, mut pieces, mut offset) = (self.known(copy)?, Vec::new(), 0);
        if matches!(copy.kind, InstKind::CopyBytes { .. }) {
            for word in (0..i64::from(bytes / 8)).map(|index| 8 * index) {
                if is_partly_covered(&known, word) {
                    known.insert(word, MemoryType::I64);
                }
            }
        }
        while offset < bytes.into() {
            let next = known.range(offset..).next().map_or(bytes.into(), |(&start, _)| start);
            let fits = |cell: &MemoryType| {
                cell.bytes() as i64 <= next - offset && offset % cell.bytes() as i64 == 0
            };
            let filler = [MemoryType::I64, MemoryType::I32, MemoryType::U16, MemoryType::U8]
                .into_iter()
                .find(fits);
            let cell = filler.unwrap_or_else(|| known[&offset]);
            pieces.push((offset, cell));
            offset += cell.bytes() as i64;
        }
        Some(pieces)
    }
}

/// Notes a field, unless a wider one is known at its offset. An integer is preferred to a float.
fn add_field(fields: &mut BTreeMap<i64, MemoryType>, offset: i64, cell: MemoryType) {
    let rank = |cell: MemoryType| (cell.bytes(), !cell.ty().is_float());
    let known = fields.entry(offset).or_insert(cell);
    if rank(cell) > rank(*known) {
        *known = cell;
    }
}

/// Whether the 8 bytes at `word` have some that are in no field, and no field that reaches beyond.
fn is_partly_covered(fields: &BTreeMap<i64, MemoryType>, word: i64) -> bool {
    let ends = |(&offset, cell): (&i64, &MemoryType)| (offset, offset + cell.bytes() as i64);
    let mut inside = fields.range(word..word + 8).map(ends);
    inside.clone().map(|(start, end)| end - start).sum::<i64>() < 8
        && inside.all(|(_, end)| end <= word + 8)
        && fields.range(..word).map(ends).all(|(_, end)| end <= word)
}
