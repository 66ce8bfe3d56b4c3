//! C as text, before and after the preprocessor.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use sic_core::framework::{
    Diagnostic, Error, FileFormat, Language, Printer, SourceText, Span, Verdict,
};
use sic_core::require;

/// A byte that is not UTF-8 is held as this character plus the byte, in a plane for private use.
const RAW_BYTES: u32 = 0x10_FF00;

/// The text of a file in any encoding that extends ASCII. Literals get their bytes back.
pub fn decode_leniently(bytes: &[u8]) -> String {
    // This is several times faster than taking the bytes in chunks.
    if let Ok(text) = str::from_utf8(bytes) {
        return text.to_owned();
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        let raw = chunk.invalid().iter().map(|&byte| RAW_BYTES + u32::from(byte));
        text.extend(raw.filter_map(char::from_u32));
    }
    text
}

/// The bytes that [`decode_leniently`] made a text of.
pub fn encode_leniently(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match raw_byte(character) {
            Some(byte) => bytes.push(byte as u8),
            None => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes
}

/// The byte that [`decode_leniently`] made this character of, if it did.
pub(super) fn raw_byte(character: char) -> Option<u32> {
    u32::from(character).checked_sub(RAW_BYTES).filter(|&byte| byte >= 0x80)
}

/// The text of a C file.
#[derive(Clone, Debug, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Source(pub SourceText);

impl Language for Source {
    const NAME: &'static str = "c-source";
    const ABOUT: &'static str = "The text of a C file.";
    const FILE: Option<FileFormat<Self>> = Some(FileFormat {
        extension: "c",
        read: |name, bytes, sources| {
            if bytes.starts_with(b"\xFF\xFE") || bytes.starts_with(b"\xFE\xFF") {
                let message = format!("cannot read `{name}`: it is in UTF-16");
                return Err(Error::input(Diagnostic::error(message).help("save it as UTF-8")));
            }
            sources.add(name, decode_leniently(&bytes).as_bytes()).map(Source)
        },
        bytes: |source| source.0.text.as_bytes(),
    });

    fn print(&self, out: &mut Printer) {
        out.source(&self.0);
    }

    fn verify(&self) -> Verdict {
        Ok(())
    }
}

/// What the preprocessor wrote.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Expanded {
    pub text: String,
    /// Where each line of the text comes from.
    pub origins: Vec<Origin>,
}

/// The line of a file that a line of expanded text comes from.
#[derive(Clone, Copy, Debug, Default, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Origin {
    pub span: Span,
    /// Whether the file is one of the system's, whose columns are not worth finding.
    pub is_system: bool,
}

impl Language for Expanded {
    const NAME: &'static str = "c-expanded";
    const ABOUT: &'static str = "C with its headers included and its macros expanded.\n\n\
        - Each line has an origin.";

    fn print(&self, out: &mut Printer) {
        for (index, line) in self.text.lines().enumerate() {
            let origin = self.origins.get(index).copied().unwrap_or_default();
            out.line_from(origin.span.start, line);
        }
    }

    fn verify(&self) -> Verdict {
        let (lines, origins) = (self.text.lines().count(), self.origins.len());
        require!(lines == origins, "there are {lines} lines, but {origins} origins");
        Ok(())
    }
}
