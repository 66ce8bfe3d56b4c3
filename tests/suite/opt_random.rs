//! Random control-flow graphs, irreducible and unreachable parts included, keep their behaviour.

use std::mem::take;

use proptest::prelude::{prop, prop_assert_eq, proptest};
use sic::framework::{FunctionLanguage, Module, Pos, Program, Supply};
use sic::lang::tac::BinaryOp::{Add, And, Div, Mul, MulHigh, Or, Rem, Sar, Shl, Shr, Sub, Xor};
use sic::lang::tac::{
    Access, Alias, Arg, Bare, BinaryOp, Block, Callee, Cond, Datum, Expr, Extern, Function, Inst,
    InstKind, Item, Label, MemoryType, Operand, Param, Ssa, Tac, Terminator, Test, Ty, UnaryOp,
    Var,
};

use crate::opt_support::{
    PRINT, REGISTRY, assert_same_call, call, function, program, seeded, through,
};

const FUNCTIONS: [&str; 3] = ["f", "g", "h"];
const CONSTANTS: [i64; 14] =
    [0, 0, 1, 1, -1, 2, 3, 4, 7, -8, 10, 31, i32::MAX as i64, i32::MIN as i64];
const OPERATORS: [BinaryOp; 18] =
    [Add, Add, Add, Sub, Sub, Mul, Mul, MulHigh, Div, Div, Rem, Rem, And, Or, Xor, Shl, Shr, Sar];
const CONDS: [Cond; 12] = {
    use Cond::*;
    [Eq, Eq, Ne, Ne, Lt, Le, Gt, Ge, Below, BelowEq, Above, AboveEq]
};

/// Writable data. Each is its own alias class.
const GLOBALS: [&str; 2] = ["first", "second"];
/// Read-only data: a number, and then the address of the last function.
const TABLE: &str = "table";
/// The size of each global and each object. An access starts in its first half.
const BYTES: i64 = 32;

/// Makes functions of three `I32` parameters from a seed.
#[derive(Default)]
struct Generator {
    state: u64,
    narrow: Vec<Var>,
    wide: Vec<Var>,
    /// Each holds an object from `sic_alloc`. All of them are one alias class.
    objects: Vec<Var>,
    vars: Supply<Var>,
    insts: Vec<Inst>,
}

impl Generator {
    fn program(seed: u64) -> Module<Tac> {
        let mut generator = Generator { state: seed, ..Generator::default() };
        let functions = (0..FUNCTIONS.len()).map(|index| Tac(generator.function(index)));
        let Module { mut globals, functions } = program(functions.collect());
        globals.declare(Extern::new("sic_alloc".into(), vec![Ty::I64], Some(Ty::I64)));
        for name in GLOBALS {
            let items = vec![
                Item::Int { cell: MemoryType::I64, value: 5 },
                Item::Zeros { count: BYTES as u32 },
            ];
            globals.data.push(Datum::private(name.into(), true, items));
        }
        let items = vec![
            Item::Int { cell: MemoryType::I64, value: -300 },
            Item::Address { symbol: FUNCTIONS[2].into(), offset: 0 },
        ];
        globals.data.push(Datum::private(TABLE.into(), false, items));
        Module { globals, functions }
    }

    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1);
        (self.state >> 33) as usize % bound
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn var(&mut self, ty: Ty) -> Var {
        let vars = if ty == Ty::I32 { self.narrow.clone() } else { self.wide.clone() };
        self.pick(&vars)
    }

    fn operand(&mut self, ty: Ty) -> Operand {
        if self.below(3) == 0 { Operand::Const(self.pick(&CONSTANTS)) } else { self.var(ty).into() }
    }

    fn ty(&mut self) -> Ty {
        self.pick(&[Ty::I32, Ty::I32, Ty::I32, Ty::I32, Ty::I64])
    }

    fn test(&mut self) -> Test {
        let ty = self.ty();
        let right = if self.below(3) == 0 { Operand::Const(0) } else { self.operand(ty) };
        Test { cond: self.pick(&CONDS), ty, left: self.operand(ty), right }
    }

    fn push(&mut self, kind: InstKind) {
        self.insts.push(Inst { kind, pos: Pos::NONE });
    }

    fn assign(&mut self, ty: Ty, value: Expr) -> Operand {
        let dest = self.var(ty);
        self.push(InstKind::Assign { dest, ty, value });
        dest.into()
    }

    fn binary(&mut self, op: BinaryOp, ty: Ty, left: Operand, right: Operand) -> Operand {
        if op.divides() {
            self.push(InstKind::CheckDivision { ty, dividend: left, divisor: right });
        }
        self.assign(ty, Expr::Binary { op, left, right })
    }

    fn call(&mut self, callee: &str, arity: usize, result: Option<Var>) {
        let args = (0..arity).map(|_| Arg { ty: Ty::I32, value: self.operand(Ty::I32) }).collect();
        let result = result.map(|var| Param { var, ty: Ty::I32 });
        self.insts.push(call(callee, args, result));
    }

    /// Computes an `I64` into a new variable, which no random instruction reads.
    fn hidden(&mut self, value: Expr) -> Operand {
        let dest = self.vars.temporary();
        self.push(InstKind::Assign { dest, ty: Ty::I64, value });
        dest.into()
    }

    fn offset(&mut self, left: Operand, right: Operand) -> Operand {
        self.hidden(Expr::Binary { op: Add, left, right })
    }

    fn allocate(&mut self, var: Var) {
        let size = Arg { ty: Ty::I64, value: Operand::Const(BYTES) };
        self.insts.push(call("sic_alloc", vec![size], Some(Param { var, ty: Ty::I64 })));
    }

    /// Somewhere to load or store. There are few such places, so they often meet.
    fn place(&mut self) -> Access {
        let (class, mut address) = if self.below(2) == 0 {
            ("object", self.pick(&self.objects.clone()).into())
        } else {
            let name = self.pick(&GLOBALS);
            (name, self.hidden(Expr::Address { symbol: name.into() }))
        };
        if self.below(6) == 0 {
            let left = self.var(Ty::I64).into();
            let left = self.hidden(Expr::Binary { op: And, left, right: Operand::Const(1) });
            let right = Operand::Const(self.pick(&[2, 3]));
            let index = self.hidden(Expr::Binary { op: Shl, left, right });
            address = self.offset(address, index);
        }
        let usual = [
            (MemoryType::I32, 0),
            (MemoryType::I32, 0),
            (MemoryType::I32, 4),
            (MemoryType::I64, 8),
            (MemoryType::U8, 16),
        ];
        let overlapping = [
            (MemoryType::I64, 0),
            (MemoryType::I8, 16),
            (MemoryType::U16, 3),
            (MemoryType::I32, 12),
        ];
        let choices = self.pick(&[&usual[..], &usual, &usual, &usual, &overlapping]);
        let (cell, offset) = self.pick(choices);
        let class = Alias::Class { name: class.into() };
        let alias = self.pick(&[class, class, class, Alias::Any {}]);
        Access { cell, address: self.offset(address, Operand::Const(offset)), alias }
    }

    fn memory_inst(&mut self) {
        let Access { cell, address, alias } = self.place();
        let (dest, value) = (self.var(cell.ty()), self.operand(cell.ty()));
        let [object, other] = [(); 2].map(|()| self.pick(&self.objects.clone()));
        let fixed = Alias::Fixed {};
        match self.below(20) {
            0..7 => self.push(InstKind::Store { cell, address, value, alias }),
            7 => self.allocate(object),
            8 => self.insts.push(Inst::assign(
                object,
                Ty::I64,
                Expr::Copy { operand: other.into() },
                Pos::NONE,
            )),
            9 => {
                let address = self.hidden(Expr::Address { symbol: TABLE.into() });
                self.push(InstKind::Load { dest, cell, address, alias: fixed });
            }
            10 => {
                let table = self.hidden(Expr::Address { symbol: TABLE.into() });
                let (dest, address) =
                    (self.vars.temporary(), self.offset(table, Operand::Const(8)));
                self.push(InstKind::Load { dest, cell: MemoryType::I64, address, alias: fixed });
                let args = vec![Arg { ty: Ty::I32, value: self.operand(Ty::I32) }; 3];
                self.push(InstKind::call(None, Callee::Indirect { address: dest.into() }, args));
            }
            _ => {
                self.push(InstKind::Load { dest, cell, address, alias });
                if cell.ty() == Ty::I32 {
                    self.insts.push(call(
                        PRINT,
                        vec![Arg { ty: Ty::I32, value: dest.into() }],
                        None,
                    ));
                }
            }
        }
    }

    fn inst(&mut self, own: usize) {
        use UnaryOp::*;
        let (ty, op) = (self.ty(), self.pick(&OPERATORS));
        let (left, right) = (self.operand(ty), self.operand(op.right_ty(ty)));
        let (condition, otherwise, test) = (self.operand(Ty::I32), self.operand(ty), self.test());
        match self.below(36) {
            24.. => self.memory_inst(),
            0..3 => _ = self.assign(ty, Expr::Copy { operand: left }),
            3..5 => _ = self.assign(Ty::I32, Expr::Compare { test }),
            5 => _ = self.assign(ty, Expr::Select { condition, then: left, otherwise }),
            6..8 => {
                let op = self.pick(&[Neg, Not, SignExtend, ZeroExtend, Truncate]);
                if let Some(from) = op.operand_ty(ty) {
                    let operand = self.operand(from);
                    self.assign(ty, Expr::Unary { op, operand });
                }
            }
            8..10 => self.call(PRINT, 1, None),
            10 => {
                let (callee, result) = (self.pick(&FUNCTIONS[own..]), self.var(Ty::I32));
                self.call(callee, 3, Some(result));
            }
            11 if self.below(3) == 0 => self.push(InstKind::Check { test, error: "failed".into() }),
            13 if let Some(test) = op.overflow_test() => _ = self.binary(test, ty, left, right),
            12 => {
                let quotient = self.binary(Div, ty, left, otherwise);
                let multiple = self.binary(Mul, ty, quotient, otherwise);
                self.binary(Sub, ty, left, multiple);
            }
            _ => _ = self.binary(op, ty, left, right),
        }
    }

    fn end(&mut self, own: usize, later: &[Label], all: &[Label]) -> Terminator {
        if later.is_empty() || self.below(8) == 0 {
            let result = self.var(Ty::I32);
            let mut value = result.into();
            if self.below(6) == 0 {
                let callee = self.pick(&FUNCTIONS[own..]);
                self.call(callee, 3, Some(result));
                if let Some(Inst { kind: InstKind::Call { tail, .. }, .. }) = self.insts.last_mut()
                {
                    *tail = true;
                }
                return Terminator::Return { value: Some(value) };
            }
            if self.below(3) == 0 {
                self.call(FUNCTIONS[own], 3, Some(result));
            }
            if self.below(2) == 0 {
                let (op, other) = (self.pick(&OPERATORS), self.operand(Ty::I32));
                value = self.binary(op, Ty::I32, value, other);
            }
            return Terminator::Return { value: Some(value) };
        }
        let near = &later[..later.len().min(3)];
        match (self.below(3), self.pick(near), self.pick(&[near, near, all])) {
            (0, next, _) => Terminator::jump(next, Vec::new()),
            (_, next, others) => Terminator::Branch {
                test: self.test(),
                then: self.pick(others).into(),
                otherwise: next.into(),
            },
        }
    }

    fn function(&mut self, own: usize) -> Function {
        let mut function = function(FUNCTIONS[own], &[Ty::I32; 3], Ty::I32);
        self.narrow = function.params.iter().map(|param| param.var).collect();
        self.wide.clear();
        for ty in [Ty::I32, Ty::I32, Ty::I64, Ty::I64] {
            let (dest, operand) =
                (function.vars.temporary(), Operand::Const(self.pick(&CONSTANTS)));
            self.push(InstKind::Assign { dest, ty, value: Expr::Copy { operand } });
            if ty == Ty::I32 { &mut self.narrow } else { &mut self.wide }.push(dest);
        }
        self.objects = vec![function.vars.temporary(), function.vars.temporary()];
        self.vars = take(&mut function.vars);
        self.objects.clone().into_iter().for_each(|object| self.allocate(object));
        let labels: Vec<_> =
            (0..=self.below(12)).map(|_| function.labels.fresh("b".into())).collect();
        for (position, &label) in labels.iter().enumerate() {
            (0..self.pick(&[0, 0, 1, 2, 3, 5])).for_each(|_| self.inst(own));
            let end = self.end(own, &labels[position + 1..], &labels[1..]);
            function.blocks.push(Block {
                insts: take(&mut self.insts),
                ..Block::empty(label, end, Pos::NONE)
            });
        }
        Function { vars: take(&mut self.vars), ..function }
    }
}

/// Calls each function of both programs with a few arguments.
fn assert_same<F: FunctionLanguage<Target = Function>>(before: &Module<Tac>, after: &Module<F>) {
    let (min, max) = (i32::MIN.into(), i32::MAX.into());
    let inputs = [[0, 0, 0], [1, 2, 3], [9, -4, 1], [min, -1, 5], [max, 8, min], [-7, 100, -1]];
    for (name, args) in FUNCTIONS.iter().flat_map(|name| inputs.map(|args| (*name, args))) {
        assert_same_call(before, after, name, &args);
    }
}

fn optimisations() -> Vec<&'static str> {
    let passes =
        REGISTRY.passes().iter().filter(|pass| (pass.input, pass.output) == ("ssa", "ssa"));
    passes.map(|pass| pass.name).collect()
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn any_order_of_optimisations_keeps_behaviour(
        seed: u64,
        passes in prop::collection::vec(prop::sample::select(optimisations()), 0..20),
    ) {
        let steps: String = passes.iter().map(|name| format!("Pass({name:?}), ")).collect();
        let steps = format!(r#"Pass("enter-ssa"), {steps} Pass("leave-ssa")"#);
        let program = Generator::program(seed);
        assert_same::<Tac>(&program, &through(&steps, &program));
    }

    #[test]
    fn the_optimiser_keeps_behaviour(seed: u64) {
        let program = Generator::program(seed);
        assert_same::<Tac>(&program, &through(r#"Include("optimise.ron")"#, &program));
    }

    #[test]
    fn lowered_checks_fail_when_and_as_the_checks_did(seed: u64) {
        let program = Generator::program(seed);
        assert_same::<Bare>(&program, &through(r#"Pass("lower-checks")"#, &program));
    }

    #[test]
    fn simplifying_reaches_a_fixed_point(seed: u64) {
        let program = Generator::program(seed);
        let [settled, once_more] = ["", r#"Include("simplify.ron")"#].map(|more| {
            let steps = format!(
                r#"Pass("enter-ssa"), Repeat(max: 20, steps: [Include("simplify.ron")]), {more}"#
            );
            through::<Module<Ssa>>(&steps, &program).fingerprint()
        });
        prop_assert_eq!(settled, once_more);
    }
}
