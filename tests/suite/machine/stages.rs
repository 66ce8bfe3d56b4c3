//! What a stage promises is checked at that stage, even where the processor would not notice.

use sic::framework::{Ending, Host, Language, Limits, Module, Replay, Sources};
use sic::lang::x86::InstKind::{Call, Cmov, Cmp, Lea, Ret, Unary};
use sic::lang::x86::Operand::Imm;
use sic::lang::x86::Reg::{Rax, Rcx, Rdi};
use sic::lang::x86::Size::{Dword, Qword};
use sic::lang::x86::{
    Abi, Address, Area, Callee, Cond, Function, InstKind, Lowered, Param, Place, RegSet, Slot,
    UnaryOp,
};

use crate::x86_rules::{call_out, function, jump, local, module, mov, var};

fn slot(area: Area) -> Place {
    Place::Slot(Slot { area, offset: 0, var: None })
}

/// Runs `blocks` as the entry, beside `seventh`, which returns its seventh argument.
fn run(mut blocks: Vec<Vec<InstKind>>) -> Ending {
    let ret = || Ret { reads: Rax.into() };
    blocks.last_mut().unwrap().push(ret());
    let mut main =
        Function { params: Vec::new(), result: Some(Dword), ..function("si_main", 16, blocks) };
    main.frame.outgoing = 8;
    let mut seventh = function("seventh", 0, vec![vec![mov(Rax, slot(Area::Incoming)), ret()]]);
    seventh.params = (0..7).map(|n| Param::new(var(&format!("p{n}")), Qword)).collect();
    seventh.result = Some(Qword);
    seventh.adopt_names();

    let program = module(vec![Lowered(main), Lowered(seventh)]);
    program.verify().unwrap();
    let (sources, mut input, mut output) =
        (Sources::default(), Replay::new(std::io::empty()), Vec::new());
    let interpret = Module::<Lowered>::INTERPRETER.unwrap();
    interpret(&program, &mut Host::new(Limits::default(), &sources, &mut input, &mut output))
}

#[track_caller]
fn faults(blocks: Vec<Vec<InstKind>>, words: &str) {
    let ending = run(blocks);
    assert!(matches!(ending, Ending::Fault(_)) && ending.to_string().contains(words), "{ending}");
}

/// Fills the first `count` argument registers and the seventh argument, and calls `callee`.
fn call_with(count: usize, callee: Callee) -> Vec<InstKind> {
    let reads = RegSet::of(&Abi::SystemV.convention().arguments[..count]);
    let fills = Abi::SystemV.convention().arguments.iter().map(|&reg| mov(reg, Imm(1)));
    fills.chain([mov(slot(Area::Outgoing), Imm(7)), Call { callee, reads }]).collect()
}

#[test]
fn a_slot_holds_nothing_until_it_is_written() {
    faults(vec![vec![mov(local(0), Imm(1)), mov(Rdi, local(8)), call_out()]], "uninitialised slot");
}

#[test]
fn a_narrow_write_leaves_the_upper_half_undefined() {
    for place in [Place::Var(var("x")), Rcx.into()] {
        let compare = Cmp { size: Qword, left: place.into(), right: Imm(1) };
        let choose = Cmov { cond: Cond::Eq, size: Dword, dest: Rax.into(), src: Imm(2) };
        let blocks = vec![
            vec![InstKind::mov(Dword, place, Imm(1)), jump(1)],
            vec![mov(Rax, Imm(0)), compare, choose],
        ];
        faults(blocks, "the upper bytes are undefined");
    }
}

#[test]
fn a_call_destroys_its_arguments_on_the_stack() {
    let call = call_with(6, Callee::Direct { symbol: "seventh".into() });
    assert!(matches!(run(vec![call.clone()]), Ending::Exit(7)));
    faults(
        vec![[call, vec![mov(Rax, slot(Area::Outgoing))]].concat()],
        "an outgoing slot is read after",
    );
}

#[test]
fn a_call_passes_only_the_registers_that_it_lists() {
    let address = Address { symbol: Some("seventh".into()), ..Address::default() };
    let take = Lea { size: Qword, dest: Rax.into(), src: address.into() };
    let call = |count| {
        vec![
            [vec![take.clone()], call_with(count, Callee::Indirect { address: Rax.into() })]
                .concat(),
        ]
    };
    assert!(matches!(run(call(6)), Ending::Exit(7)));
    faults(call(5), "r9 is uninitialised");
}

#[test]
fn no_carry_outlives_an_increment() {
    let compare = Cmp { size: Qword, left: Rax.into(), right: Imm(1) };
    let increment = Unary { op: UnaryOp::Inc, size: Qword, dest: Rax.into() };
    let choose = Cmov { cond: Cond::Below, size: Qword, dest: Rax.into(), src: Imm(2) };
    faults(
        vec![vec![mov(Rax, Imm(0)), compare, increment, choose]],
        "`inc rax` has left undefined",
    );
}
