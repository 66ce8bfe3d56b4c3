//! The lines that declare something: externs, data, objects, and the headers of functions and
//! blocks. None of them depends on another line.

use super::constant::constant;
use super::token::{Cursor, Kind, NEWLINE, count, name, quoted, symbol};
use crate::ir::spelling::{is_keyword, usual_name, usual_shape_align};
use crate::ir::usual_align;
use crate::{
    Attribute, Datum, Extern, Function, Item, Label, Lifetime, MemoryType, Object, Param, Passing,
    Shape, SymbolAttribute, Ty, Var,
};
use sic_core::framework::{Combinators, Diagnostic, Parsed, Supply, Symbol};

pub(super) fn ty(cursor: &mut Cursor) -> Parsed<Ty> {
    cursor.expect_map("a type (i32, i64, f32, f64 or v128)", |it| Ty::from_text(it.text))
}

pub(super) fn memory_type(cursor: &mut Cursor) -> Parsed<MemoryType> {
    cursor.expect_map("a memory type, such as u8 or i64", |it| MemoryType::from_text(it.text))
}

pub(super) fn var(cursor: &mut Cursor) -> Parsed<Var> {
    if let Some(token) = cursor.token(0).filter(|token| is_keyword(token.text)) {
        let help = format!("a variable with this name is written `'{}'`", token.text);
        let mistake = Diagnostic::error(format!("`{}` is a keyword", token.text));
        return Err(cursor.fail(mistake.label(token.span, "expected a variable").help(help)));
    }
    Ok(Var(name(cursor, "a variable")?.into()))
}

pub(super) fn label(cursor: &mut Cursor) -> Parsed<Label> {
    Ok(Label(name(cursor, "a label")?.into()))
}

/// `x: i32`
pub(super) fn param(cursor: &mut Cursor) -> Parsed<Param> {
    let var = var(cursor)?;
    cursor.expect(":")?;
    Ok(Param { var, ty: ty(cursor)? })
}

/// `loop(i: i32):`
pub(super) fn block_header(cursor: &mut Cursor) -> Parsed<(Label, Vec<Param>)> {
    let label = label(cursor)?;
    let params = if cursor.eat("(") { cursor.list(",", ")", param)? } else { Vec::new() };
    cursor.expect(":")?;
    Ok((label, params))
}

/// `, align 4`, if that is next.
fn align(cursor: &mut Cursor) -> Parsed<Option<u32>> {
    (cursor.is_ahead(1, "align") && cursor.eat(",") && cursor.eat("align"))
        .then(|| count(cursor))
        .transpose()
}

/// `{16 bytes, i32 at 0, f64 at 8}`
pub(super) fn shape(cursor: &mut Cursor) -> Parsed<Shape> {
    cursor.expect("{")?;
    let bytes = count(cursor)?;
    cursor.expect("bytes")?;
    let (align, mut cells, mut extended) = (align(cursor)?, Vec::new(), false);
    while cursor.eat(",") {
        if cursor.eat("f80") {
            cursor.expect("at")?;
            cursor.expect("0")?;
            extended = true;
            continue;
        }
        let cell = memory_type(cursor)?;
        cursor.expect("at")?;
        cells.push((count(cursor)?, cell));
    }
    cursor.expect("}")?;
    Ok(Shape { bytes, align: align.unwrap_or(usual_shape_align(&cells)), cells, extended })
}

/// Parameters or arguments in parentheses, each perhaps `as` a shape, with `...` after the fixed ones.
pub(super) fn passed<'a, T>(
    cursor: &mut Cursor<'a>,
    value: impl Fn(&mut Cursor<'a>) -> Parsed<T>,
) -> Parsed<(Vec<T>, Passing)> {
    let (mut values, mut passing) = (Vec::new(), Passing::default());
    cursor.expect("(")?;
    cursor.list(",", ")", |cursor| {
        if passing.fixed.is_none() && cursor.eat("...") {
            passing.fixed = Some(values.len());
            return Ok(());
        }
        values.push(value(cursor)?);
        if cursor.eat("as") {
            passing.shapes.resize(values.len() - 1, None);
            passing.shapes.push(Some(shape(cursor)?));
        }
        Ok(())
    })?;
    Ok((values, passing))
}

/// Whether a function's header is next.
pub(super) fn at_function(cursor: &Cursor) -> bool {
    let first = usize::from(cursor.at("export"));
    cursor.is_ahead(first, "fn") && cursor.peek(first + 1) == Some(Kind::Word)
}

/// `export fn f(x: i32): i32 {`. The function has no body yet.
pub(super) fn function_header(cursor: &mut Cursor) -> Parsed<Function> {
    let (pos, exported) = (cursor.span().start, cursor.eat("export"));
    cursor.expect("fn")?;
    let symbol = symbol(cursor)?;
    let (params, mut passing) = passed(cursor, param)?;
    let mut result = None;
    if cursor.eat(":") {
        passing.result = cursor.at("{").then(|| shape(cursor)).transpose()?;
        result = Some(if passing.result.is_some() { Ty::I64 } else { ty(cursor)? });
    }
    let named = cursor.eat("named").then(|| name(cursor, "a name")).transpose()?;
    let name = Symbol::new(named.as_deref().unwrap_or(usual_name(symbol)));
    cursor.expect("{")?;
    let (objects, blocks) = (Vec::new(), Vec::new());
    let (vars, labels) = (Supply::default(), Supply::default());
    Ok(Function {
        symbol,
        name,
        exported,
        params,
        result,
        passing,
        objects,
        blocks,
        vars,
        labels,
        pos,
    })
}

/// What follows `extern`: `f(i32, i64): i32`, or `f(?)` with no signature.
pub(super) fn extern_function(cursor: &mut Cursor) -> Parsed<Extern> {
    let symbol = symbol(cursor)?;
    cursor.expect("(")?;
    let unchecked = cursor.is_ahead(1, ")") && cursor.eat("?");
    let params = cursor.list(",", ")", ty)?;
    let result = cursor.eat(":").then(|| ty(cursor)).transpose()?;
    Ok(Extern { symbol, params, result, unchecked })
}

/// `export data table, align 16 = i32 1, zeros 4`
pub(super) fn datum(cursor: &mut Cursor) -> Parsed<Datum> {
    let (exported, writable) = (cursor.eat("export"), cursor.eat("data"));
    if !writable && !cursor.eat("const") {
        return Err(cursor.unexpected("`fn`, `data` or `const`"));
    }
    let (symbol, align) = (symbol(cursor)?, align(cursor)?.unwrap_or(usual_align()));
    cursor.expect("=")?;
    let items = if cursor.at(NEWLINE) { Vec::new() } else { cursor.separated(",", item)? };
    Ok(Datum { symbol, writable, items, exported, align })
}

fn item(cursor: &mut Cursor) -> Parsed<Item> {
    if cursor.eat("zeros") {
        Ok(Item::Zeros { count: count(cursor)? })
    } else if cursor.eat("&") {
        let symbol = symbol(cursor)?;
        let has_offset = cursor.eat("+") || cursor.at("-");
        Ok(Item::Address {
            symbol,
            offset: if has_offset { constant(cursor, Ty::I64)? } else { 0 },
        })
    } else if cursor.eat("bytes") {
        Ok(Item::Bytes { bytes: quoted(cursor, Kind::Str)?.bytes })
    } else if cursor.peek(0) == Some(Kind::Str) {
        let string = quoted(cursor, Kind::Str)?;
        Ok(match std::str::from_utf8(&string.bytes) {
            Ok(text) if !string.has_byte_escape => Item::Text { text: text.to_owned() },
            _ => Item::Bytes { bytes: string.bytes },
        })
    } else {
        let wanted = "an item, such as `i32 1`, `\"text\"`, `&symbol` or `zeros 8`";
        let cell = cursor.expect_map(wanted, |it| MemoryType::from_text(it.text))?;
        let ty = if cell.ty().is_float() { cell.ty() } else { Ty::I64 };
        Ok(Item::Int { cell, value: constant(cursor, ty)? })
    }
}

/// What follows `attribute`: `f: no-inline`.
pub(super) fn attribute(cursor: &mut Cursor) -> Parsed<SymbolAttribute> {
    let owner = symbol(cursor)?;
    cursor.expect(":")?;
    let attribute = if cursor.eat("section") {
        let name = quoted(cursor, Kind::Str)?.bytes;
        Attribute::Section { name: Symbol::new(&String::from_utf8_lossy(&name)) }
    } else if cursor.at("export") || cursor.at("alias-of") {
        let exported = cursor.eat("export");
        cursor.expect("alias-of")?;
        Attribute::AliasOf { target: symbol(cursor)?, exported }
    } else {
        let wanted = "an attribute, such as `no-inline`";
        cursor.expect_map(wanted, |it| Attribute::from_text(it.text))?
    };
    Ok(SymbolAttribute { symbol: owner, attribute })
}

/// What follows `object`: `a: 16 bytes, align 8, lives 1..=3 on timeline 2`.
pub(super) fn object(cursor: &mut Cursor) -> Parsed<Object> {
    let name = var(cursor)?;
    cursor.expect(":")?;
    let bytes = count(cursor)?;
    cursor.expect("bytes")?;
    let align = align(cursor)?.unwrap_or(usual_align());
    let lifetime = cursor.eat(",").then(|| lifetime(cursor)).transpose()?;
    Ok(Object { name, bytes, align, lifetime })
}

fn lifetime(cursor: &mut Cursor) -> Parsed<Lifetime> {
    cursor.expect("lives")?;
    let first = count(cursor)?;
    cursor.expect("..=")?;
    let (last, mut timeline) = (count(cursor)?, 0);
    if cursor.eat("on") {
        cursor.expect("timeline")?;
        timeline = count(cursor)?;
    }
    Ok(Lifetime::new(timeline, first, last))
}
