//! Builds three-address code, takes it through passes, and interprets it.

use std::any::Any;
use std::sync::LazyLock;

use proptest::test_runner::{Config, RngSeed};
use sic::framework::{
    Ending, FunctionLanguage, Host, Input, Language, Limits, Module, Pipeline, Pos, Program,
    Registry, Replay, Routine, Sources, Supply, Symbol, Verify,
};
use sic::lang::tac::{
    Arg, BinaryOp, Block, Builder, Callee, Expr, Extern, Function, Globals, Inst, InstKind,
    Operand, Param, Tac, Terminator, Ty, UnaryOp,
};
use sic::testing::filetest;

pub const PRINT: &str = "sic_out_int";

pub static REGISTRY: LazyLock<Registry> = LazyLock::new(sic::registry);

/// The settings of a property test that tries the same `cases` inputs each time.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// The text of `function` after `passes`, in a program that prints what it gives for `arguments`.
pub fn optimised(passes: &str, function: &str, arguments: &[&str]) -> String {
    let call = |(n, args)| format!("r{n} = call f({args})\ncall sic_out_int(r{n})\n");
    let calls: String = arguments.iter().enumerate().map(call).collect();
    let text = format!("{function}\nexport fn si_main(): i32 {{\n{calls}return 0\n}}");
    let output = filetest(passes, &text);
    output.split("\n\n").find(|part| part.starts_with("fn f(")).expect("`f` is kept").to_owned()
}

/// A function with no blocks yet.
pub fn function(name: &str, params: &[Ty], result: Ty) -> Function {
    let (symbol, mut vars) = (Symbol::new(name), Supply::default());
    Function {
        symbol,
        name: symbol,
        exported: true,
        params: params.iter().map(|&ty| Param { var: vars.fresh("p".into()), ty }).collect(),
        result: Some(result),
        passing: Default::default(),
        objects: Vec::new(),
        blocks: Vec::new(),
        vars,
        labels: Supply::default(),
        pos: Pos::NONE,
    }
}

/// Runs the steps of a pipeline, with the verifier after each.
pub fn through<L: Language>(steps: &str, program: &Module<Tac>) -> L {
    run_steps(steps, Input::new(program.clone()))
}

/// What the front end makes of a Si program.
pub fn tac_of(source: &str) -> Module<Tac> {
    run_steps(
        r#"Include("si.ron")"#,
        Input::from_bytes(&REGISTRY, "test.si", source.into()).unwrap(),
    )
}

fn run_steps<L: Language>(steps: &str, input: Input) -> L {
    let run = || {
        let pipeline =
            Pipeline::parse(&REGISTRY, "test.ron", &format!("Pipeline(steps: [{steps}])"))?;
        input.into_build(&REGISTRY, &pipeline)?.run(&mut [&mut Verify])
    };
    let output: Box<dyn Any> = run().unwrap_or_else(|error| panic!("{error}"));
    *output.downcast().unwrap()
}

/// A program whose only extern prints a number.
pub fn program(functions: Vec<Tac>) -> Module<Tac> {
    Module { globals: with_print(Globals::default()), functions }
}

fn with_print(mut globals: Globals) -> Globals {
    globals.declare(Extern::new(PRINT.into(), vec![Ty::I32], None));
    globals
}

/// A direct call.
pub fn call(callee: &str, args: Vec<Arg>, result: Option<Param>) -> Inst {
    let callee = Callee::Direct { symbol: callee.into() };
    Inst { kind: InstKind::call(result, callee, args), pos: Pos::NONE }
}

/// Interprets one call, and then prints the low and the high half of its result.
///
/// The caller is added here, after the passes, so that they cannot know the arguments.
pub fn interpret<F>(program: &Module<F>, name: &str, args: &[i64], steps: u64) -> (Ending, Vec<i64>)
where
    F: FunctionLanguage<Target = Function>,
{
    let mut functions = program.routines();
    functions.retain(|function| function.symbol.as_str() != "si_main");
    let callee = functions.iter().find(|function| function.symbol.as_str() == name).unwrap();
    let args = callee
        .params
        .iter()
        .zip(args)
        .map(|(param, &value)| Arg { ty: param.ty, value: Operand::Const(value) });

    let mut main = function("si_main", &[], Ty::I32);
    let result = Param { var: main.vars.temporary(), ty: callee.result.unwrap() };
    let mut out = Builder::new(&mut main.vars);
    out.insts.push(call(name, args.collect(), Some(result)));
    let mut whole = result.var.into();
    if result.ty == Ty::I32 {
        whole = out.value(Ty::I64, Expr::Unary { op: UnaryOp::SignExtend, operand: whole });
    }
    for operand in [whole, out.binary(BinaryOp::Sar, Ty::I64, whole, Operand::Const(32))] {
        let value = out.value(Ty::I32, Expr::Unary { op: UnaryOp::Truncate, operand });
        out.insts.push(call(PRINT, vec![Arg { ty: Ty::I32, value }], None));
    }
    let end = Terminator::Return { value: Some(Operand::Const(0)) };
    let entry = Block::empty(main.labels.fresh("entry".into()), end, Pos::NONE);
    main.blocks.push(Block { insts: out.insts, ..entry });
    functions.push(&main);

    let (sources, mut input, mut output) =
        (Sources::default(), Replay::new(std::io::empty()), Vec::new());
    let mut host =
        Host::new(Limits { steps, ..Limits::default() }, &sources, &mut input, &mut output);
    let ending =
        Function::INTERPRETER.unwrap()(&with_print(program.globals.clone()), &functions, &mut host);
    let output = String::from_utf8(output).unwrap();
    (ending, output.lines().map(|line| line.parse().unwrap()).collect())
}

/// Makes one call of both programs, and compares what they do if the first one ends.
pub fn assert_same_call<F>(before: &Module<Tac>, after: &Module<F>, name: &str, args: &[i64])
where
    F: FunctionLanguage<Target = Function>,
{
    let (ending, output) = interpret(before, name, args, 1000);
    assert!(!matches!(ending, Ending::Fault(_) | Ending::Unsupported(_)), "{ending}");
    if !matches!(ending, Ending::Exhausted(_)) {
        let (new_ending, new_output) = interpret(after, name, args, 50_000);
        let (expected, found) =
            ((ending.to_string(), output), (new_ending.to_string(), new_output));
        assert_eq!(found, expected, "{name}{args:?}\n{}\n{}", before.text(), after.text());
    }
}
