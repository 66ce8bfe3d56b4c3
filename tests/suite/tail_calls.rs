//! Guaranteed tail calls take no stack, at any stage and whatever their arguments are.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use sic::check::{Failure, Options, check};
use sic::framework::{
    Context, Dump, DumpFormat, Ending, FunctionPass, Input, Language, Limits, Module, Os, Pipeline,
    Pos, Registry, Symbol, on_large_stacks,
};
use sic::lang::tac::Operand::Const;
use sic::lang::tac::Ty::{F32, F64, I32, I64};
use sic::lang::tac::{
    Alias, Arg, BinaryOp, Callee, Cond, FunctionBuilder, InstKind, Item, MemoryType, ModuleBuilder,
    Operand, Ssa, Tac, Terminator, Test, Ty, UnaryOp,
};

use crate::opt_support::{REGISTRY, interpret, through};
use crate::support::{DIRECT_PIPELINES, Folder, PIPELINES};

/// Functions that tail-call each other in a circle. Each adds its arguments to a checksum.
pub struct Ring(Vec<Link>);

/// One function of a ring.
struct Link {
    params: Vec<Ty>,
    /// Where each argument for the next function comes from.
    args: Vec<Source>,
    is_indirect: bool,
    /// The size of a stack object that the checksum goes through, if there is one.
    object: Option<u32>,
}

#[derive(Clone, Copy)]
enum Source {
    Param(usize),
    Constant(i32),
    CallsLeft,
}

const ANY: Alias = Alias::Any {};

impl Ring {
    pub fn random(seed: u8) -> Ring {
        let mut rng = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
        let mut below = |bound: usize| rng.next_u32() as usize % bound;
        let mut signatures: Vec<Vec<Ty>> = Vec::new();
        for _ in 0..8 {
            let types: &[Ty] = [&[I32, I64][..], &[F32, F64], &[I32, I64, F32, F64]][below(3)];
            let count = [below(5), 4 + below(6), below(24)][below(3)];
            signatures.push((0..count).map(|_| types[below(types.len())]).collect());
        }
        let links = signatures.iter().zip(signatures.iter().cycle().skip(1));
        let links = links.map(|(params, next)| {
            let source = |ty: &Ty| {
                let alike: Vec<_> = (0..params.len()).filter(|&at| params[at] == *ty).collect();
                match below(5) {
                    0 => Source::Constant(below(2000) as i32 - 1000),
                    2.. if !alike.is_empty() => Source::Param(alike[below(alike.len())]),
                    _ => Source::CallsLeft,
                }
            };
            let args = next.iter().map(source).collect();
            let (is_indirect, object) = (below(2) == 0, (below(4) == 0).then_some(40));
            Link { params: params.clone(), args, is_indirect, object }
        });
        Ring(links.collect())
    }

    /// Two functions: one with no parameters, and one with `count`.
    fn lopsided(count: usize) -> Ring {
        let link = |params, args| Link { params, args, is_indirect: false, object: None };
        let args = (0..count).map(|position| Source::Constant(position as i32)).collect();
        Ring(vec![link(Vec::new(), args), link(vec![I64; count], Vec::new())])
    }

    /// What the program prints. It goes round twice, so the first time must leave the stack right.
    pub fn output(&self, calls: i64) -> String {
        let (mut sum, mut values) = (0i64, vec![0; self.0[0].params.len()]);
        let mut next = Vec::new();
        for (link, left) in self.0.iter().cycle().zip((0..calls).rev()) {
            sum = values.iter().fold(sum, |sum, &value| sum.wrapping_mul(31).wrapping_add(value));
            next.extend(link.args.iter().map(|source| match *source {
                Source::Param(position) => values[position],
                Source::Constant(value) => value.into(),
                Source::CallsLeft => left,
            }));
            values.clear();
            std::mem::swap(&mut values, &mut next);
        }
        format!("{sum}\n").repeat(2)
    }

    pub fn program(&self, calls: i64) -> Module<Tac> {
        let mut module = ModuleBuilder::new(&Context::default());
        let symbols: Vec<Symbol> = self.0.iter().map(|_| module.fresh_symbol("link")).collect();
        let [left, sum] = ["left", "sum"].map(|it| module.data(it, true, vec![Item::word(0)]));
        for (position, link) in self.0.iter().enumerate() {
            let next = (position + 1) % self.0.len();
            // No pass can know what writable data holds.
            let items = vec![Item::Address { symbol: symbols[next], offset: 0 }];
            let pointer = module.data("next", true, items);
            let mut f = module.function(symbols[position], symbols[position], Some(I64), Pos::NONE);
            let params: Vec<Operand> =
                link.params.iter().map(|&ty| f.param("p", ty).into()).collect();

            let (mut total, count) = (load(&mut f, sum), load(&mut f, left));
            for (&param, &ty) in params.iter().zip(&link.params) {
                let (bits, product) =
                    (to_integer(&mut f, param, ty), f.binary(BinaryOp::Mul, I64, total, Const(31)));
                total = f.binary(BinaryOp::Add, I64, product, bits);
            }
            if let Some(bytes) = link.object {
                let object = f.object("kept", bytes, 8);
                let address = f.object_address(object);
                f.store(MemoryType::I64, address, total, Alias::Volatile {});
                total = f.load(MemoryType::I64, address, Alias::Volatile {});
            }
            let count = f.binary(BinaryOp::Sub, I64, count, Const(1));
            store(&mut f, sum, total);
            store(&mut f, left, count);
            let done = f.label("done");
            f.jump_if(Test::new(Cond::Eq, I64, count, 0), done);

            let mut args = Vec::new();
            for (&source, &ty) in link.args.iter().zip(&self.0[next].params) {
                let value = match source {
                    Source::Param(position) => params[position],
                    Source::Constant(value) => Const(value.into()),
                    Source::CallsLeft => from_integer(&mut f, count, ty),
                };
                args.push(Arg { ty, value });
            }
            let callee: Callee =
                if link.is_indirect { load(&mut f, pointer).into() } else { symbols[next].into() };
            f.tail_call(callee, args);
            f.start(done);
            f.ret(Some(total));
            f.finish();
        }

        let mut main = module.entry(Pos::NONE);
        for _ in 0..2 {
            store(&mut main, sum, Const(0));
            store(&mut main, left, Const(calls));
            let zeros = self.0[0].params.iter().map(|&ty| Arg { ty, value: Const(0) });
            let result = main.call(symbols[0], zeros, I64);
            main.call_service("sic_out_long", &[result]);
        }
        main.ret(Some(Const(0)));
        main.finish();
        module.finish()
    }

    /// A folder in which `ring.ron` is a dump of the program.
    pub fn folder(&self, calls: i64, os: Os) -> Folder {
        let (program, mut cx) = (self.program(calls), Context::default());
        cx.settings.target.os = os;
        Folder::with("ring.ron", Dump::alone(&program, &cx).write(DumpFormat::Ron).unwrap())
    }
}

fn load(f: &mut FunctionBuilder, symbol: Symbol) -> Operand {
    let address = f.address(symbol);
    f.load(MemoryType::I64, address, ANY)
}

fn store(f: &mut FunctionBuilder, symbol: Symbol, value: Operand) {
    let address = f.address(symbol);
    f.store(MemoryType::I64, address, value, ANY);
}

/// The bits of a value, as a signed `I64`.
fn to_integer(f: &mut FunctionBuilder, value: Operand, ty: Ty) -> Operand {
    match ty {
        I32 => f.unary(UnaryOp::SignExtend, I64, value),
        F32 => {
            let bits = f.unary(UnaryOp::Bitcast, I32, value);
            to_integer(f, bits, I32)
        }
        F64 => f.unary(UnaryOp::Bitcast, I64, value),
        _ => value,
    }
}

fn from_integer(f: &mut FunctionBuilder, value: Operand, ty: Ty) -> Operand {
    match ty {
        I32 => f.unary(UnaryOp::Truncate, I32, value),
        F32 => {
            let bits = from_integer(f, value, I32);
            f.unary(UnaryOp::Bitcast, F32, bits)
        }
        F64 => f.unary(UnaryOp::Bitcast, F64, value),
        _ => value,
    }
}

/// Checks every pass of a pipeline, with room for only a few calls at once.
fn checked(
    registry: &Registry,
    program: Module<Tac>,
    pipeline: &str,
    os: Os,
) -> Result<String, Failure> {
    let text = format!("Pipeline(steps: [{pipeline}])");
    let pipeline = Pipeline::parse(registry, "test.ron", &text).unwrap();
    let mut input = Input::new(program);
    input.cx.settings.target.os = os;
    let build = input.into_build(registry, &pipeline).unwrap();
    let limits = Limits { depth: 8, ..Options::default().limits };
    let options = Options { limits, native: false, ..Options::default() };
    let checked = on_large_stacks(None, || check(registry, build, options, &mut [])).unwrap()?;
    Ok(String::from_utf8(checked.behaviour.output).unwrap())
}

const OPTIMISED: &str = r#"Include("optimise.ron"), Pass("lower-checks"), Include("x86.ron")"#;
const NAIVE: &str = r#"Pass("lower-checks"), Include("x86-naive.ron")"#;

#[test]
fn ten_million_tail_calls_run_under_every_pipeline() {
    let ring = Ring::random(0);
    let (folder, output) = (ring.folder(10_000_000, Os::Linux), ring.output(10_000_000));
    for pipeline in PIPELINES.into_iter().chain(DIRECT_PIPELINES) {
        let printed = folder.sic_line(&format!("run ring.ron --pipeline {pipeline}")).ok();
        assert_eq!(printed, output, "{pipeline}");
    }
}

#[test]
fn every_stage_keeps_tail_calls_under_both_conventions() {
    for seed in 0..6 {
        let ring = Ring::random(seed);
        for (pipeline, os) in
            [OPTIMISED, NAIVE].into_iter().flat_map(|it| [(it, Os::Linux), (it, Os::Windows)])
        {
            let printed = checked(&REGISTRY, ring.program(100), pipeline, os);
            let printed = printed.unwrap_or_else(|error| panic!("{seed} {os:?}: {error}"));
            assert_eq!(printed, ring.output(100), "{seed} {os:?} {pipeline}");
        }
    }
}

#[test]
fn a_tail_call_may_pass_more_than_a_page_of_arguments() {
    let ring = Ring::lopsided(1100);
    let printed = ring.folder(5000, Os::Linux).sic_line("run ring.ron --pipeline quick.ron").ok();
    assert_eq!(printed, ring.output(5000));
    assert_eq!(checked(&REGISTRY, ring.program(4), NAIVE, Os::Windows).unwrap(), ring.output(4));
}

#[test]
fn a_tail_call_with_its_arguments_in_registers_is_a_plain_jump() {
    let folder = Ring::lopsided(6).folder(1, Os::Linux);
    folder.sic_line("-S ring.ron --pipeline naive.ron -o ring.asm").ok();
    let assembly = folder.text("ring.asm");
    assert_eq!(assembly.matches("jmp strict near $user.link").count(), 2, "{assembly}");
    assert!(!assembly.contains("$sic_tail_call"), "{assembly}");
}

/// Makes an ordinary call of every tail call.
#[sic::pass]
struct ForgetTailCalls;

impl FunctionPass for ForgetTailCalls {
    const NAME: &str = "forget-tail-calls";
    type Input = Ssa;
    type Output = Ssa;

    fn run(&self, Ssa(mut function): Ssa, _: &Context) -> Ssa {
        for inst in function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
            if let InstKind::Call { tail, .. } = &mut inst.kind {
                *tail = false;
            }
        }
        Ssa(function)
    }
}

#[test]
fn a_pass_that_loses_a_tail_call_is_blamed_for_the_overflow() {
    let (registry, program) =
        (sic::registry().with::<ForgetTailCalls>(), Ring::random(0).program(100));
    let steps = r#"Pass("enter-ssa"), Pass("forget-tail-calls"), Pass("leave-ssa")"#;
    let Err(Failure::Found(finding)) = checked(&registry, program, steps, Os::Linux) else {
        panic!("no pass is blamed")
    };
    assert_eq!(finding.pass, "forget-tail-calls");
}

/// A first stage may have proper tail calls that `tac` was not asked for. If the calls fit on the
/// stack there, a later stage with larger frames is not wrong to overflow.
#[test]
fn no_later_pass_is_blamed_for_calls_that_were_already_deep() {
    let mut ring = Ring::lopsided(0);
    // Fifty of these fit in 8 MiB, but not with the rest of their frames.
    ring.0[0].object = Some(167_768);
    let (registry, program) = (sic::registry().with::<ForgetTailCalls>(), ring.program(100));
    let steps =
        format!(r#"Pass("enter-ssa"), Pass("forget-tail-calls"), Pass("leave-ssa"), {NAIVE}"#);
    let pipeline =
        Pipeline::parse(&registry, "test.ron", &format!("Pipeline(steps: [{steps}])")).unwrap();
    let build = Input::new(program).into_build(&registry, &pipeline).unwrap();
    let verdict =
        on_large_stacks(None, || check(&registry, build, Options::default(), &mut [])).unwrap();
    let Err(Failure::Inconclusive(why)) = verdict else { panic!("the check is not inconclusive") };
    assert!(why.contains("overflows its stack"), "{why}");
}

#[test]
fn the_verifier_wants_a_tail_calls_result_returned_at_once() {
    let broken = |change: fn(&mut sic::lang::tac::Function, usize)| {
        let mut program = Ring::lopsided(1).program(1);
        let function = &mut program.functions[0].0;
        change(function, function.blocks.iter().position(|it| it.tail_call().is_some()).unwrap());
        program.verify().unwrap_err().to_string()
    };
    let followed = broken(|function, at| {
        let first = function.blocks[0].insts[0].clone();
        function.blocks[at].insts.push(first);
    });
    assert!(followed.contains("follows a tail call"), "{followed}");
    let other = broken(|it, at| it.blocks[at].end = Terminator::Return { value: Some(Const(0)) });
    assert!(other.contains("must be returned at once"), "{other}");
    let variadic = broken(|function, _| {
        function.passing.fixed = Some(0);
        function.exported = true;
    });
    assert!(variadic.contains("variadic"), "{variadic}");
}

#[test]
fn a_stack_object_ends_before_the_callee_starts() {
    let mut module = ModuleBuilder::new(&Context::default());
    let mut f = module.function("read".into(), "read", Some(I64), Pos::NONE);
    let address = f.param("address", I64);
    let value = f.load(MemoryType::I64, address.into(), ANY);
    f.ret(Some(value));
    f.finish();
    let mut f = module.function("lend".into(), "lend", Some(I64), Pos::NONE);
    let object = f.object("own", 8, 8);
    let address = f.object_address(object);
    f.store(MemoryType::I64, address, Const(1), ANY);
    f.tail_call(Symbol::new("read"), [Arg::i64(address)]);
    f.finish();
    let (ending, _) = interpret(&module.finish(), "lend", &[], 100);
    assert!(matches!(ending, Ending::Fault(_)), "{ending}");
}

#[test]
fn an_inlined_body_keeps_its_tail_calls_only_in_the_place_of_one() {
    let mut module = ModuleBuilder::new(&Context::default());
    let read = module.service("sic_read_int");
    let mut f = module.function("small".into(), "small", Some(I32), Pos::NONE);
    f.tail_call(read, []);
    f.finish();
    let mut f = module.entry(Pos::NONE);
    f.call_void(Symbol::new("small"), []);
    f.tail_call(Symbol::new("small"), []);
    f.finish();
    let inlined: Module<Ssa> =
        through(r#"Pass("enter-ssa"), Pass("inline-calls")"#, &module.finish());
    let calls = inlined.functions[1].insts().filter(|inst| inst.callee().is_some());
    let calls: Vec<_> = calls.map(|call| (call.callee(), call.is_tail_call())).collect();
    assert_eq!(calls, [(Some(read), false), (Some(read), true)]);
}

#[test]
fn a_program_cannot_take_the_name_of_the_buffer_that_its_tail_calls_need() {
    let mut program = Ring::lopsided(8).program(4);
    let datum = sic::lang::tac::Datum::private("sic_tail_buffer".into(), true, vec![Item::word(7)]);
    program.globals.data.push(datum);
    assert!(program.verify().unwrap_err().to_string().contains("`sic_tail_buffer` is needed"));
}
