//! The services and the runtime errors that a plugin adds.

use sic::framework::{
    Context, Error, Input, Language, Module, Pass, Pipeline, Pos, Registry, Verify, catch_panic,
};
use sic::lang::runtime::RuntimeError;
use sic::lang::tac::{
    Alias, Arg, BinaryOp, Cond, Extern, Inst, InstKind, Item, MemoryType, Ssa, Tac, TacService,
    Test, Ty,
};
use sic::lang::toolchain::{Executable, Object};
use sic::testing::Tester;

use crate::builder::{assert_runs, build, checked, program};
use crate::support::{Folder, Ran, ran};

const TOO_MANY: RuntimeError = RuntimeError { message: "too many tickets", about: "There are 3." };

const TICKET: TacService = TacService {
    symbol: "ticket",
    about: "Returns 1, then 2, then 3.",
    params: &[],
    result: Some(Ty::I32),
    body: |f, _| {
        let count = f.module.global("count", vec![Item::word(0)]);
        let address = f.address(count);
        let old = f.load(MemoryType::I32, address, Alias::Any {});
        f.check(Test::new(Cond::Lt, Ty::I32, old, 3), TOO_MANY);
        let new = f.binary(BinaryOp::Add, Ty::I32, old, 1.into());
        f.store(MemoryType::I32, address, new, Alias::Any {});
        f.ret(Some(new));
    },
};

const SERVE: TacService = TacService {
    symbol: "serve",
    about: "Prints the next ticket plus `base`, and rings a bell on standard error.",
    params: &[("base", Ty::I32)],
    result: None,
    body: |f, args| {
        let ticket = f.call_service("ticket", &[]);
        let sum = f.binary(BinaryOp::Add, Ty::I32, ticket, args[0]);
        f.call_service("sic_out_int", &[sum]);
        let bell = f.string("ding ");
        let bytes = f.offset(bell, 8);
        f.call_service("sic_print_error", &[bytes, 5.into()]);
    },
};

pub fn registry() -> Registry {
    sic::registry().with_extension(TICKET).with_extension(SERVE).with_extension(TOO_MANY)
}

/// A program that calls `serve` until that fails, and what it must do.
pub fn queue() -> (Module<Tac>, Ran) {
    let program = program(&registry(), |main| {
        // The program's own `count` is not the service's.
        let count = main.module.global("count", vec![Item::word(10)]);
        for _ in 0..4 {
            let address = main.address(count);
            let base = main.load(MemoryType::I32, address, Alias::Any {});
            main.call_service("serve", &[base]);
        }
    });
    (program, ran(101, "11\n12\n13\n", "ding ding ding runtime error: too many tickets\n"))
}

fn source(registry: &Registry, name: &str, text: &str) -> Input {
    Input::from_bytes(registry, name, text.into()).unwrap()
}

#[test]
fn a_service_with_state_and_an_error_works_at_every_stage() {
    let (program, expected) = queue();
    assert_runs(&registry(), &program, &expected);
}

#[test]
fn a_dump_that_declares_a_service_is_linked_as_it_is_loaded() {
    let text = "extern fn serve(base: int); fn main(): int { serve(4); return 0; }";
    let line = "a.si --stop-after explicate-control --dump-after explicate-control";
    let dump = Folder::with("a.si", text).sic_line(&format!("{line} --dump-format json")).ok();
    let registry = registry();
    let build = build(&registry, "quick.ron", source(&registry, "a.json", &dump), Executable::NAME);
    assert_eq!(checked(&registry, build), ("5\n".to_owned(), Ok(0)));
}

#[test]
fn si_and_c_reach_a_service_through_an_extern() {
    let registry = registry();
    let si = "extern fn serve(base: int); fn main(): int { serve(0); serve(10); return 7; }";
    let c =
        "void serve(int); int main(void) { void (*f)(int) = serve; serve(0); f(10); return 7; }";
    for (name, text) in [("a.si", si), ("a.c", c)] {
        let build = build(&registry, "direct.ron", source(&registry, name, text), Executable::NAME);
        assert_eq!(checked(&registry, build), ("1\n12\n".to_owned(), Ok(7)), "{name}");
    }
}

#[test]
fn a_program_gets_only_the_services_that_it_leads_to() {
    let tester = Tester::new(registry());
    let text = "extern fn ticket(): int; fn main(): int { return ticket(); }";
    insta::assert_snapshot!(tester.after("explicate-control", text));
    let plain = "fn main(): int { return 0; }";
    assert_eq!(tester.after("enter-ssa", plain), sic::testing::after("enter-ssa", plain));
}

#[test]
fn a_function_of_the_program_may_have_the_name_of_a_service() {
    let text = "int ticket(void) { return 50; } void serve(int);
        int main(void) { serve(ticket()); }";
    let output = Tester::new(registry()).file("a.c").run("quick.ron", text);
    assert_eq!(Ran::from(output), ran(0, "51\n", "ding "));
}

#[test]
fn files_that_are_joined_share_the_state_of_a_service() {
    let registry = registry();
    let folder = Folder::with("b.si", "extern fn serve(base: int); export fn b() { serve(0); }");
    let main =
        "extern fn serve(base: int); extern fn b(); fn main(): int { serve(0); b(); return 0; }";
    let pipeline = Pipeline::built_in(&registry, "quick.ron").unwrap();
    let (mut input, _) = source(&registry, "a.si", main)
        .with_files(&registry, &pipeline, &[&folder.path("b.si")])
        .unwrap();
    input.cx.settings.needs_main = false;
    let build = input.into_build(&registry, &pipeline).unwrap();
    let executable = build.run(&mut []).unwrap();
    folder.write("program", executable.file_bytes().unwrap());
    assert_eq!(folder.shell("chmod +x program && ./program"), ran(0, "1\n2\n", "ding ding "));
}

#[test]
fn objects_that_each_hold_a_service_link_with_no_plugin() {
    let (registry, folder) = (registry(), Folder::new());
    for (name, text) in [
        (
            "a",
            "extern fn serve(base: int); extern fn b(); fn main(): int { serve(0); b(); return 0; }",
        ),
        ("b", "extern fn serve(base: int); export fn b() { serve(10); }"),
    ] {
        let mut input = source(&registry, "a.si", text);
        input.cx.settings.needs_main = false;
        let object = build(&registry, "naive.ron", input, Object::NAME).run(&mut []).unwrap();
        folder.write(&format!("{name}.o"), object.file_bytes().unwrap());
    }
    assert_eq!(folder.sic_line("run a.o b.o"), ran(0, "1\n11\n", "ding ding "));
}

/// Makes `main` call `serve(100)` first.
#[sic::pass]
struct ServeFirst;

impl Pass for ServeFirst {
    const NAME: &str = "serve-first";
    type Input = Module<Ssa>;
    type Output = Module<Ssa>;

    fn run(&self, mut module: Module<Ssa>, _: &mut Context) -> Result<Module<Ssa>, Error> {
        let serve = Extern::new("serve".into(), vec![Ty::I32], None);
        let kind = InstKind::call(None, serve.symbol.into(), vec![Arg::i32(100)]);
        let main = module.functions.iter_mut().find(|function| function.exported).unwrap();
        main.blocks[0].insts.insert(0, Inst { kind, pos: Pos::NONE });
        module.globals.declare(serve);
        Ok(module)
    }
}

#[test]
fn a_pass_may_call_a_service_that_the_optimiser_has_already_changed() {
    let pipeline = r#"Pipeline(steps: [
        Include("si.ron"), Pass("enter-ssa"), Pass("propagate-arguments"), Pass("fold-constant-loads"),
        Pass("serve-first"), Pass("leave-ssa"),
        Pass("lower-checks"), Include("x86-naive.ron"), Include("link.ron"),
    ])"#;
    let text = "extern fn serve(base: int); fn main(): int { serve(10); serve(10); return 0; }";
    let output = Tester::new(registry().with::<ServeFirst>()).run(pipeline, text);
    assert_eq!(Ran::from(output), ran(0, "101\n12\n13\n", "ding ding ding "));
}

#[test]
fn a_declaration_that_does_not_fit_the_service_is_refused() {
    let text = "extern fn serve(base: long): int; fn main(): int { return serve(1 as long); }";
    let error = Tester::new(registry()).errors("quick.ron", text);
    assert!(
        error.contains("declares `serve(i64): i32`, but the runtime has `serve(i32)`"),
        "{error}"
    );
}

#[test]
fn a_service_that_is_written_wrongly_is_blamed() {
    let registry = registry().with_extension(TacService { body: |_, _| {}, ..TICKET });
    let input =
        source(&registry, "a.si", "extern fn ticket(): int; fn main(): int { return ticket(); }");
    let error =
        build(&registry, "quick.ron", input, Object::NAME).run(&mut [&mut Verify]).err().unwrap();
    assert!(error.to_string().contains("`ticket` has a result, but"), "{error}");
}

#[test]
fn a_service_needs_a_symbol_of_its_own() {
    for symbol in ["sic_alloc", "si_main", "print-hex", "a.b", ""] {
        let register = || drop(Registry::default().with_extension(TacService { symbol, ..TICKET }));
        assert!(catch_panic(register).is_err(), "{symbol}");
    }
}
