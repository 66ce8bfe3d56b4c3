//! sic works with lld, mold and gold in the place of GNU ld, and with clang in the place of gcc.
//!
//! `cargo test` leaves these tests out, and `.ci/toolchains` installs the tools and runs them.

use crate::support::{Folder, Ran};

const ADD: &str = include_str!("../../book/examples/add.si");
const CHURN: &str = "struct Node { next: Node }
    fn main(): int {
        let list: Node = null;
        for (i in 0..1_000_000) { let node = new Node { next: list }; if (i % 100 == 0) { list = node; } }
        let count = 0;
        while (list != null) { count += 1; list = list.next; }
        out(count);
        return 0;
    }";

/// Calls `check` once for each linker under each C compiler, with a folder whose `bin` has those.
fn with_each_toolchain(check: impl Fn(&Folder)) {
    for (linker, name) in [("ld.lld", "lld"), ("mold", "mold"), ("ld.gold", "gold")] {
        for compiler in ["gcc", "clang"] {
            println!("with {linker} and {compiler}");
            let folder = Folder::new();
            folder.write("bin/cc", format!("#!/bin/sh\nexec {compiler} -fuse-ld={name} \"$@\"\n"));
            let set_up = format!("chmod +x bin/cc && ln -s \"$(command -v {linker})\" bin/ld");
            folder.shell(&set_up).ok();
            check(&folder);
        }
    }
}

fn sic(folder: &Folder, arguments: &str) -> Ran {
    folder.shell(&format!("PATH=$PWD/bin:$PATH '{}' {arguments}", env!("CARGO_BIN_EXE_sic")))
}

#[test]
#[ignore = "needs lld, mold and clang"]
fn programs_build_and_run() {
    with_each_toolchain(|folder| {
        folder.write("add.si", ADD);
        folder.write("churn.si", CHURN);
        // lld writes no unwind table for its way into the C library, so that is kept out.
        let printf = "int printf(const char *format, ...) { return 0; }";
        folder.write("a.c", [include_str!("debug/frames.c"), printf].concat());
        folder.write("stepper.c", include_str!("debug/stepper.c"));
        folder.gcc("-c stepper.c");
        for (arguments, printed) in [
            ("add.si", "42\n"),
            ("-g add.si", "42\n"),
            ("churn.si", "10000\n"),
            ("churn.si -lm", "10000\n"),
        ] {
            sic(folder, &format!("{arguments} -o a")).ok();
            assert_eq!(folder.run("a").ok(), printed, "{arguments}");
        }
        sic(folder, "-g a.c stepper.o -o a").ok();
        folder.shell("LD_BIND_NOW=1 ./a").ok();
    });
}

#[test]
#[ignore = "needs lld, mold and clang"]
fn mistakes_in_linking_are_the_programs_fault() {
    with_each_toolchain(|folder| {
        folder.write("add.si", ADD);
        folder.write("uses.si", "extern fn absent(): int; fn main(): int { return absent(); }");
        folder.write("data.c", "extern int absent; int main() { return absent; }");
        folder.write("one.c", "int one(void) { return 1; }");
        folder
            .write("hidden.c", "__attribute__((visibility(\"hidden\"))) int h(); int g() { h(); }");
        folder.gcc("-c one.c hidden.c");
        folder.shell("cp one.o two.o && ar rc libone.a one.o").ok();
        for (arguments, expected) in [
            ("uses.si", "undefined symbol `absent`: `uses.si` uses it, but no file defines it"),
            ("data.c", "undefined symbol `absent`: `data.c` uses it"),
            ("add.si hidden.o", "undefined symbol `h`: `hidden.o` uses it"),
            ("add.si one.o two.o", "`one` is defined twice: in `one.o` and in `two.o`"),
            ("add.si one.o two.o -lm", "`one` is defined twice: in `one.o` and in `two.o`"),
            ("add.si -labsent", "cannot find the library `absent`"),
            ("one.o -L. -lone", "undefined symbol `main`: no file defines it"),
        ] {
            let message = sic(folder, &format!("{arguments} -o a")).fails(1);
            assert!(message.contains(expected), "{arguments}: {message}");
        }
    });
}
