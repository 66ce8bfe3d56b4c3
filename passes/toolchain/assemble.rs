//! Runs nasm to turn assembly into an object file.
//!
//! The command is `nasm -f elf64 -Werror`, or for Windows `-f win64`. Its messages call generated
//! assembly `program.asm`; `sic -S` writes that file.

use crate::framework::{Context, Diagnostic, Error, Pass, System};
use crate::lang::toolchain::{NASM, Nasm, Object, Workshop, with_note};
use crate::lang::x86::assembly::stated_target;

const SOURCE: &str = "program.asm";
const WAY_OUT: &str = "`--pipeline direct.ron` and `sic run` compile Si and C without it";

#[sic::pass]
pub struct Assemble;

impl Pass for Assemble {
    const NAME: &str = "assemble";
    type Input = Nasm;
    type Output = Object;

    fn run(&self, nasm: Nasm, cx: &mut Context) -> Result<Object, Error> {
        let target = cx.settings.target;
        if let Some(stated) = stated_target(&nasm.text).filter(|&stated| stated != target) {
            let message = format!("the assembly says that it is for {stated}, not {target}");
            let help = format!("give `--target {stated}`");
            return Err(Error::usage(Diagnostic::error(message).help(help)));
        }
        let workshop = Workshop::new()?;
        workshop.write(SOURCE, &nasm.text)?;
        // Several of nasm's warnings mean wrong code, such as an immediate that was cut short.
        let run = match target {
            System::Linux => workshop
                .run(NASM, &["-f", "elf64", "-Werror", SOURCE])
                .map_err(|error| with_note(error, WAY_OUT))?,
            // Left to itself, it would write the time into the file.
            System::Windows => {
                workshop.run(NASM, &["-f", "win64", "--reproducible", "-Werror", SOURCE])?
            }
        };
        run.map(|bytes| Object { bytes }).map_err(|mut failure| {
            // Assembly that the user wrote goes by its own name.
            if let Some(file) = cx.sources.files().find(|file| file.text == nasm.text) {
                failure.message = failure.message.replace(SOURCE, &file.name);
            }
            failure.into()
        })
    }
}
