//! Runs the GNU assembler on the stubs, and makes a constant of each one's bytes.

use object::{Object, ObjectSection, SectionKind};

use super::Stubs;
use super::stub::UNIQUE;
use crate::framework::tool::{TempFolder, Tool};
use crate::framework::{Diagnostic, Error};
use crate::lang::c::supported::{Expr, ExprKind, Global, Init, Linkage};
use crate::lang::c::{Bytes, Integer, Linking, Qualifiers, Type};
use crate::symbol;

const AS: Tool = Tool { name: "as", package: "binutils" };

/// The name of a stub's section, and of its file in the assembler's messages, before its number.
const PREFIX: &str = ".stub";

/// The type of a stub's bytes.
pub fn byte() -> Type {
    Type::integer(Integer::UChar).qualified(Qualifiers::CONST)
}

pub fn assemble(stubs: &Stubs) -> Result<Vec<Global>, Error> {
    let numbered = |(number, text): (usize, &String)| {
        let text = text.replace(UNIQUE, &number.to_string());
        format!(".section {PREFIX}{number}, \"ax\"\n# 1 \"{PREFIX}{number}\"\n{text}")
    };
    let refusal = |number: usize, message: &str| {
        Error::input(Diagnostic::error(message).label(stubs[number].1, ""))
    };
    let folder = TempFolder::new()?;
    folder.write("stubs.s", stubs.keys().enumerate().map(numbered).collect::<String>())?;
    let bytes = folder.run(AS, &["--64", "stubs.s"])?.map_err(|failure| {
        let mistake = failure.message.lines().find_map(|line| {
            let (number, rest) = line.strip_prefix(PREFIX)?.split_once(':')?;
            let number = number.parse().ok().filter(|&number| number < stubs.len())?;
            Some(refusal(number, &format!("`as` refuses this: {}", rest.split_once("Error: ")?.1)))
        });
        mistake.unwrap_or_else(|| failure.into())
    })?;

    let unreadable =
        |error| Error::tool(Diagnostic::error(format!("cannot read what `as` wrote: {error}")));
    let file = object::File::parse(&*bytes).map_err(unreadable)?;
    let mut globals = Vec::new();
    for section in file.sections().filter(|section| section.size() > 0) {
        let name = section.name().map_err(unreadable)?;
        let number = name.strip_prefix(PREFIX).and_then(|number| number.parse().ok());
        let Some(number) = number.filter(|&number| number < stubs.len()) else {
            if matches!(section.kind(), SectionKind::Metadata | SectionKind::Note) {
                continue;
            }
            let mentions = stubs.keys().position(|text| text.contains(name)).unwrap_or(0);
            return Err(refusal(
                mentions,
                "assembly that writes to another section is not supported",
            ));
        };
        if section.relocations().next().is_some() {
            return Err(refusal(number, "assembly that names a symbol is not supported"));
        }
        let (code, (name, span)) = (section.data().map_err(unreadable)?, stubs[number]);
        let ty = byte().array(Some(code.len() as u64));
        let value = Box::new(Expr { kind: ExprKind::Str { value: Bytes::new(code) }, ty, span });
        globals.push(Global {
            init: Some(Init::Whole { value }),
            align: Some(section.align().max(1) as u32),
            linking: Linking { section: Some(symbol!(".text")), ..Linking::default() },
            span,
            ..Global::new(name, name.into(), ty, Linkage::Private)
        });
    }
    Ok(globals)
}
