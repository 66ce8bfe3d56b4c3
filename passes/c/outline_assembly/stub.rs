//! Writes a stub, in the AT&T syntax that templates have. For `asm("bswap %0" : "+r"(x))` it is:
//!
//!     mov %rdi, %rcx          the address of the slots
//!     mov 0(%rcx), %rax
//!     bswap %eax              the template
//!     mov %rax, 0(%rcx)
//!     ret

use super::SLOT_BYTES;
use super::constraints::{Allocation, GENERAL, Location, Placed, Register};
use crate::framework::Symbol;

/// Whether a template has nothing but blank lines and comments.
pub fn is_empty(template: &str) -> bool {
    template.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with('#'))
}

/// Whether a template returns from its function, or reads that function's frame pointer. In a stub
/// it would find the stub's.
pub fn uses_frame(template: &str, clobbers: &[Symbol]) -> bool {
    let code = template.lines().flat_map(|line| line.split('#').next().unwrap_or(line).split(';'));
    let statements = code.map(|statement| statement.rsplit(':').next().unwrap_or(statement));
    let mnemonics: Vec<&str> = statements.filter_map(|it| it.split_whitespace().next()).collect();
    let has =
        |stem: &str| mnemonics.iter().any(|it| matches!(it.strip_prefix(stem), Some("" | "q")));
    let borrows_rbp = has("pop") || clobbers.iter().any(|name| name.as_str().ends_with("bp"));
    has("leave") || (has("ret") && !has("call")) || (template.contains("%rbp") && !borrows_rbp)
}

/// The template, with the place of each operand where it is mentioned.
pub fn substitute(template: &str, operands: &[Placed]) -> Result<String, String> {
    let (mut text, mut rest) = (String::new(), template);
    let mut is_in_braces = false;
    while let Some(start) = rest.find(['%', '{', '|', '}']) {
        text += &rest[..start];
        let (mark, after) = rest[start..].split_at(1);
        rest = after;
        match (mark, after.chars().next()) {
            ("%", Some(plain @ ('%' | '{' | '|' | '}'))) => {
                text.push(plain);
                rest = &after[1..];
            }
            // A number that is unique to the statement.
            ("%", Some('=')) => {
                text += UNIQUE;
                rest = &after[1..];
            }
            ("%", _) => text += &mention(&mut rest, operands)?,
            // `{att|intel}` gives the text for each of the assembler's dialects.
            ("{", _) => is_in_braces = true,
            ("|", _) if is_in_braces => rest = &after[after.find('}').unwrap_or(after.len())..],
            ("}", _) if is_in_braces => is_in_braces = false,
            _ => text += mark,
        }
    }
    Ok(text + rest)
}

/// What `%=` becomes, until the stubs are numbered.
pub const UNIQUE: &str = "\0";

/// Reads what follows a `%`, such as `0`, `k0` or `[name]`, and gives the operand's text.
fn mention(rest: &mut &str, operands: &[Placed]) -> Result<String, String> {
    let modifier = rest.chars().next().filter(char::is_ascii_alphabetic);
    *rest = &rest[modifier.map_or(0, char::len_utf8)..];
    let operand;
    (operand, *rest) = match rest.strip_prefix('[').and_then(|it| it.split_once(']')) {
        Some((name, after)) => {
            (operands.iter().find(|it| it.name.is_some_and(|own| own.as_str() == name)), after)
        }
        None => {
            let (digits, after) =
                rest.split_at(rest.find(|it: char| !it.is_ascii_digit()).unwrap_or(rest.len()));
            (digits.parse().ok().and_then(|position: usize| operands.get(position)), after)
        }
    };
    let &Placed { location, bytes, .. } =
        operand.ok_or("a `%` in this assembly names no operand")?;
    Ok(match (modifier, location) {
        (Some('z'), _) if bytes.is_power_of_two() && bytes <= 8 => {
            ["b", "w", "l", "q"][bytes.ilog2() as usize].to_owned()
        }
        (Some('c' | 'P' | 'a'), Location::Constant(number)) => number.to_string(),
        (Some('n'), Location::Constant(number)) => number.wrapping_neg().to_string(),
        (None | Some('b' | 'w' | 'k' | 'q'), Location::Constant(number)) => format!("${number}"),
        (None | Some('b' | 'w' | 'k' | 'q' | 'P'), Location::Memory(register))
        | (Some('a'), Location::Register(register)) => format!("({})", name(register, 8)),
        (None | Some('x'), Location::Register(register)) => name(register, bytes),
        (Some('b'), Location::Register(register)) => name(register, 1),
        (Some('w'), Location::Register(register)) => name(register, 2),
        (Some('k'), Location::Register(register)) => name(register, 4),
        (Some('q'), Location::Register(register)) => name(register, 8),
        (Some('h'), Location::Register(register)) => name(register, 1).replace('l', "h"),
        (Some(other), _) => return Err(format!("`%{other}` is not supported for this operand")),
    })
}

fn name(register: Register, bytes: u64) -> String {
    match register {
        Register::General(position) => {
            let part = [8, 4, 2, 1].iter().rposition(|&size| size >= bytes).unwrap_or(0);
            format!("%{}", GENERAL[position][part])
        }
        Register::Vector(number) => format!("%xmm{number}"),
    }
}

/// The whole stub. It keeps the stack aligned as the ABI asks, in case the assembly makes a call.
pub fn around(assembly: &str, allocation: &Allocation) -> String {
    let base = name(allocation.base, 8);
    let padding = if allocation.saved().count().is_multiple_of(2) { 8 } else { 0 };
    let mut lines: Vec<String> =
        allocation.saved().map(|it| format!("push {}", name(it, 8))).collect();
    lines.extend([format!("sub ${padding}, %rsp"), format!("mov %rdi, {base}")]);
    let mut stores = Vec::new();
    for operand in &allocation.operands {
        let (Location::Register(register) | Location::Memory(register)) = operand.location else {
            continue;
        };
        let is_address = matches!(operand.location, Location::Memory(_));
        let mov = if matches!(register, Register::Vector(_)) { "movups" } else { "mov" };
        let (register, slot) =
            (name(register, 8), format!("{}({base})", operand.slot * SLOT_BYTES));
        if operand.is_read || is_address {
            lines.push(format!("{mov} {slot}, {register}"));
        }
        if operand.is_written && !is_address {
            stores.push(format!("{mov} {register}, {slot}"));
        }
    }
    lines.extend([assembly.to_owned(), ".att_syntax prefix".to_owned()]);
    lines.extend(stores);
    lines.push(format!("add ${padding}, %rsp"));
    lines.extend(allocation.saved().rev().map(|it| format!("pop {}", name(it, 8))));
    lines.join("\n") + "\nret\n"
}
