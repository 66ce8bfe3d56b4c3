//! What a generated program must print and return, by the operators' own definitions.

use sic::framework::{Module, Symbol};
use sic::lang::tac::{
    Bare, Callee, Expr, Globals, InstKind, Item, MemoryType, Operand, Terminator, Test, Var,
};

/// Each symbol has this much memory to itself.
const STRIDE: usize = 1024;

struct Machine<'a> {
    module: &'a Module<Bare>,
    symbols: Vec<Symbol>,
    memory: Vec<u8>,
    printed: String,
}

pub fn output_and_status(module: &Module<Bare>) -> (String, i32) {
    let Globals { externs, data, .. } = &module.globals;
    let mut symbols: Vec<_> = data.iter().map(|datum| datum.symbol).collect();
    symbols.extend(externs.iter().map(|function| function.symbol));
    symbols.extend(module.functions.iter().map(|function| function.symbol));
    let mut machine = Machine { module, symbols, memory: Vec::new(), printed: String::new() };
    for datum in data {
        for item in &datum.items {
            let bytes = match item {
                Item::Text { text } => text.clone().into_bytes(),
                Item::Int { cell, value } => value.to_le_bytes()[..cell.bytes()].to_vec(),
                Item::Address { symbol, .. } => machine.address(*symbol).to_le_bytes().to_vec(),
                Item::Bytes { bytes } => bytes.clone(),
                Item::Zeros { count } => vec![0; *count as usize],
            };
            machine.memory.extend(bytes);
        }
        machine.memory.resize(machine.memory.len().next_multiple_of(STRIDE), 0);
    }
    let result = machine.call("si_main".into(), &[]);
    (machine.printed, (result & 0xff) as i32)
}

impl Machine<'_> {
    fn address(&self, symbol: Symbol) -> i64 {
        (STRIDE * self.symbols.iter().position(|&known| known == symbol).unwrap()) as i64
    }

    fn load(&self, cell: MemoryType, address: i64) -> i64 {
        let bytes = self.memory[address as usize..][..8].try_into().unwrap();
        let value = i64::from_le_bytes(bytes);
        match cell {
            MemoryType::I8 => (value as i8).into(),
            MemoryType::U8 => (value as u8).into(),
            MemoryType::I16 => (value as i16).into(),
            MemoryType::U16 => (value as u16).into(),
            MemoryType::I32 | MemoryType::I64 | MemoryType::F32 | MemoryType::F64 => {
                cell.ty().wrap(value)
            }
            MemoryType::V128 => unreachable!("no vectors are generated"),
        }
    }

    fn call(&mut self, symbol: Symbol, args: &[i64]) -> i64 {
        let Some(function) = self.module.functions.iter().find(|it| it.symbol == symbol) else {
            self.printed += &format!("{}\n", args[0]);
            return 0;
        };
        let mut vars = function.vars.table(0);
        function.params.iter().zip(args).for_each(|(param, &arg)| vars[param.var] = arg);
        for object in &function.objects {
            vars[object.name] = self.memory.len() as i64;
            self.memory.resize(self.memory.len() + STRIDE, 0);
        }
        let (ids, mut block) = (function.block_ids(), &function.blocks[0]);
        loop {
            for inst in &block.insts {
                let value = self.inst(&inst.kind, |it| read(it, &vars));
                inst.result().into_iter().for_each(|(dest, _)| vars[dest] = value);
            }
            let next = match &block.end {
                Terminator::Jump { target } => target,
                Terminator::Branch { test, then, .. } if holds(*test, |it| read(it, &vars)) => then,
                Terminator::Branch { otherwise, .. } => otherwise,
                Terminator::Return { value } => return read(value.unwrap(), &vars),
                Terminator::Switch { value, cases, default, .. } => {
                    let case = cases.iter().find(|case| case.0 == read(*value, &vars));
                    case.map_or(default, |case| &case.1)
                }
                Terminator::Unreachable {} => unreachable!(),
            };
            block = &function.blocks[ids[next.label]];
        }
    }

    fn inst(&mut self, kind: &InstKind, get: impl Fn(Operand) -> i64) -> i64 {
        match *kind {
            InstKind::Assign { ty, value, .. } => match value {
                Expr::Copy { operand } => get(operand),
                Expr::Unary { op, operand } => op.apply(ty, get(operand)).unwrap(),
                Expr::Binary { op, left, right } => op.apply(ty, get(left), get(right)).unwrap(),
                Expr::Packed { .. } => unreachable!("no vectors are generated"),
                Expr::Compare { test } => holds(test, get).into(),
                Expr::Select { condition, then, otherwise } => {
                    get(if get(condition) != 0 { then } else { otherwise })
                }
                Expr::Address { symbol } | Expr::Outside { symbol } => self.address(symbol),
                Expr::Object { name } => get(name.into()),
            },
            InstKind::Load { cell, address, .. } => self.load(cell, get(address)),
            InstKind::Store { cell, address, value, .. } => {
                let bytes = &get(value).to_le_bytes()[..cell.bytes()];
                self.memory[get(address) as usize..][..bytes.len()].copy_from_slice(bytes);
                0
            }
            InstKind::Call { callee, ref args, .. } => {
                let symbol = match callee {
                    Callee::Direct { symbol } => symbol,
                    Callee::Indirect { address } => self.symbols[get(address) as usize / STRIDE],
                    Callee::Intrinsic { .. } => unreachable!("no intrinsic is generated"),
                };
                self.call(symbol, &args.iter().map(|arg| get(arg.value)).collect::<Vec<_>>())
            }
            InstKind::CopyBytes { dest, src, bytes } => {
                let src = get(src) as usize;
                self.memory.copy_within(src..src + bytes as usize, get(dest) as usize);
                0
            }
            InstKind::ZeroBytes { dest, bytes } => {
                self.memory[get(dest) as usize..][..bytes as usize].fill(0);
                0
            }
            _ => unreachable!(),
        }
    }
}

fn read(operand: Operand, vars: &sic::framework::Table<Var, i64>) -> i64 {
    match operand {
        Operand::Var(var) => vars[var],
        Operand::Const(value) => value,
    }
}

fn holds(test: Test, get: impl Fn(Operand) -> i64) -> bool {
    test.cond.holds(test.ty, get(test.left), get(test.right))
}
