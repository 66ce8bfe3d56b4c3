//! The optimiser knows what an extern does from its attributes.

use sic::framework::{Language, Module, Program};
use sic::lang::tac::{Attribute, Ssa, SymbolAttribute, Tac};

use crate::opt_support::{assert_same_call, tac_of, through};

const PROMOTE: &str = r#"Pass("enter-ssa"), Pass("propagate-copies"), Pass("propagate-constants"),
    Pass("decide-tests"), Pass("promote-objects")"#;

/// A program whose one object does not escape.
fn allocating() -> Module<Tac> {
    tac_of(
        "struct Pair { value: int }
        fn f(n: int): int { let b: Pair = new Pair { value: n }; return b.value; }
        fn main(): int { return 0; }",
    )
}

/// The program, with `mine` in the place of the runtime's function `service`.
fn with_own_extern(program: &Module<Tac>, service: &str) -> Module<Tac> {
    let json = serde_json::to_string(program).unwrap();
    assert!(json.contains(service));
    let mut program: Module<Tac> = serde_json::from_str(&json.replace(service, "mine")).unwrap();
    program.after_loading();
    program
}

fn promise(program: &mut Module<Tac>, attribute: Attribute) {
    program.globals.attributes.push(SymbolAttribute { symbol: "mine".into(), attribute });
}

fn count_after(steps: &str, program: &Module<Tac>, text: &str) -> usize {
    through::<Module<Ssa>>(steps, program).text().matches(text).count()
}

#[test]
fn a_service_has_its_attributes_although_the_program_does_not_list_them() {
    let program = allocating();
    assert!(program.globals.attributes.is_empty() && program.text().contains("call sic_alloc"));
    let promoted: Module<Ssa> = through(PROMOTE, &program);
    assert!(!promoted.text().contains("call sic_alloc"), "{}", promoted.text());
    let name = promoted.functions[0].symbol;
    assert_same_call(&program, &promoted, name.as_str(), &[7]);
}

#[test]
fn any_extern_is_an_allocator_if_it_says_so() {
    let mut program = with_own_extern(&allocating(), "sic_alloc_plain");
    assert_eq!(count_after(PROMOTE, &program, "call mine"), 1);
    promise(&mut program, Attribute::Allocator);
    assert_eq!(count_after(PROMOTE, &program, "call mine"), 0);
}

#[test]
fn a_load_is_reused_across_an_extern_that_promises_not_to_change_it() {
    let source = "struct Pair { value: int }
        fn f(b: Pair): int { out(b.value); return b.value; }
        fn main(): int { return 0; }";
    let steps = r#"Pass("enter-ssa"), Pass("mark-calls"), Include("simplify.ron")"#;
    let on_the_runtime = tac_of(source);
    assert_eq!(count_after(steps, &on_the_runtime, "= load"), 1);

    let unknown = with_own_extern(&on_the_runtime, "sic_out_int");
    assert_eq!(count_after(steps, &unknown, "= load"), 2);
    for attribute in [Attribute::PreservesClasses, Attribute::ReadOnly] {
        let mut program = unknown.clone();
        promise(&mut program, attribute);
        assert_eq!(count_after(steps, &program, "= load"), 1, "{attribute}");
    }
}
