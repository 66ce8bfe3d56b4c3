//! Opens the files that the framework cannot tell the language of, as a C compiler would.

use std::io::{self, Read};
use std::path::Path;

use super::Args;
use crate::files::Kind;
use crate::output;
use sic_core::framework::{Diagnostic, Error, Input, Os, Registry, command_name, read_file};
use sic_object::{CC, MINGW_CC, MachineCode, Object, TempFolder};

impl Args {
    /// The program in a file of this kind.
    pub(super) fn open(
        &self,
        registry: &Registry,
        path: &Path,
        kind: Kind,
    ) -> Result<Input, Error> {
        match kind {
            Kind::Program => Input::open(registry, path),
            Kind::C | Kind::Header => open_c(path),
            Kind::Assembly => self.assemble(registry, path, read(path)?),
            Kind::AssemblyWithMacros => {
                let text = self.preprocess(registry, path, kind, &[], &mut Default::default())?;
                self.assemble(registry, path, text)
            }
            Kind::Object | Kind::Archive | Kind::ForLinker => open_object(path, read(path)?),
        }
    }

    /// Has the system's C compiler run the GNU assembler, whose syntax sic does not write.
    fn assemble(&self, registry: &Registry, path: &Path, text: Vec<u8>) -> Result<Input, Error> {
        // This is what `sic -S -o a.s` leaves.
        if text.split(|&byte| byte == b'\n').any(|line| line == b"default rel") {
            return Input::from_bytes(registry, &format!("{}.asm", path.display()), text);
        }
        let folder = TempFolder::new()?;
        let source = if self.files.kind(registry, path) == Kind::Assembly && path.is_file() {
            Path::new(".").join(path)
        } else {
            folder.write("input.s", text)?;
            folder.path().join("input.s")
        };
        let mut words = Vec::from(["-c", "-x", "assembler"].map(std::ffi::OsString::from));
        words.push(source.into());
        words.extend(self.for_assembler.iter().map(Into::into));
        words.extend(self.debugging.is_wanted().then(|| "-g".into()));
        // `.include` and `.incbin` look in these.
        #[cfg(feature = "c")]
        words.extend(self.c_flags.include_folders.iter().flat_map(|it| ["-I".into(), it.into()]));

        let tool = if self.target().unwrap_or_default().os == Os::Windows { MINGW_CC } else { CC };
        let written = folder.run_outside(tool, &words)?.map_err(|failure| {
            let message = format!("the GNU assembler cannot assemble `{}`", path.display());
            let help =
                format!("`{} sim` runs X86lite, and NASM goes in a .asm file", command_name());
            Error::input(Diagnostic::error(message).note(failure.message.trim_end()).help(help))
        })?;
        output::to_stderr(&written.remarks);
        open_object(path, written.bytes)
    }

    /// What the C preprocessor makes of a file: its text, or with `-M` its rule for make.
    #[cfg(feature = "c")]
    pub fn preprocess(
        &self,
        registry: &Registry,
        path: &Path,
        kind: Kind,
        options: &[String],
        inputs: &mut output::Inputs,
    ) -> Result<Vec<u8>, Error> {
        use sic_c::{CSettings, Expanded, encode_leniently};
        use sic_core::framework::{Build, Language};

        let (Build { program, mut plan, mut cx }, ..) =
            self.pipeline.plan(self.target(), registry, open_c(path)?, path, &[])?;
        self.apply(&mut cx.settings)?;
        let mut c: CSettings = cx.settings.get();
        c.only_preprocesses = true;
        c.cpp_options.extend_from_slice(options);
        if kind == Kind::AssemblyWithMacros {
            c.cpp_options.push("-xassembler-with-cpp".into());
        }
        cx.settings.set(&c)?;
        plan.end_at(registry, Expanded::NAME)?;
        let result = plan.run(program, &mut cx, &mut []);
        output::remarks(&cx);
        inputs.extend(cx.sources.files().map(|file| Path::new(&file.name)));
        let program: Box<dyn std::any::Any> = result?;
        Ok(encode_leniently(&program.downcast::<Expanded>().expect("the plan ends there").text))
    }

    #[cfg(not(feature = "c"))]
    pub fn preprocess(
        &self,
        _: &Registry,
        path: &Path,
        _: Kind,
        _: &[String],
        _: &mut output::Inputs,
    ) -> Result<Vec<u8>, Error> {
        open_c(path).map(|_| Vec::new())
    }
}

/// An object with nothing in it, for a link of libraries alone.
pub fn nothing() -> Input {
    Input::new(Object::new(&MachineCode::of_each_kind()))
}

fn open_object(path: &Path, bytes: Vec<u8>) -> Result<Input, Error> {
    let name = path.to_string_lossy();
    let mut input = Input::new(Object::from_file(&name, bytes)?);
    // It has no text, but messages need its name.
    input.cx.sources.add(&name, &[])?;
    Ok(input)
}

#[cfg(feature = "c")]
fn open_c(path: &Path) -> Result<Input, Error> {
    let name = if path == Path::new("-") { "<stdin>".into() } else { path.to_string_lossy() };
    let mut sources = sic_core::framework::Sources::default();
    let text = sources.add(&name, sic_c::decode_leniently(&read(path)?).as_bytes())?;
    let mut input = Input::new(sic_c::Source(text));
    input.cx.sources = sources;
    Ok(input)
}

#[cfg(not(feature = "c"))]
fn open_c(path: &Path) -> Result<Input, Error> {
    let message =
        format!("`{}` needs a front end for C, which this compiler lacks", path.display());
    Err(Error::input(Diagnostic::error(message)))
}

/// The bytes of a file, or for `-` of standard input.
fn read(path: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let result = if path == Path::new("-") {
        io::stdin().read_to_end(&mut bytes).map(|_| bytes)
    } else {
        read_file(path)
    };
    result.map_err(|error| {
        Error::input(Diagnostic::error(format!("cannot read `{}`: {error}", path.display())))
    })
}
