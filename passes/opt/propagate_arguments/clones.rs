//! Function cloning: gives a call that passes a constant divisor its own copy of the callee.
//!
//!     export fn f(x, m): return x % m          export fn f(x, m): return x % m
//!                                        =>    fn f.1(x, m): return x % 7
//!     y = call f(a, 7)                         y = call f.1(a, 7)
//!
//! A division by a variable takes several times as long as the multiplication that replaces one by
//! a constant. The copies are searched for such calls too, so a recursion stays within its copy.
//! See Cooper, Hall and Kennedy, "A Methodology for Procedure Cloning", 1993.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::framework::{Module, Symbol};
use crate::lang::tac::{Attribute, Callee, Expr, Function, Inst, InstKind, Operand, Ssa};

/// The most instructions and blocks in a function that is cloned.
const MAX_SIZE: usize = 150;
/// The most clones of one function.
const MAX_CLONES: usize = 3;

/// Some arguments of a call, each as its position and its constant value.
type Constants = Vec<(usize, i64)>;

/// A function that divides by some of its parameters.
struct Original {
    function: Function,
    divisors: Vec<usize>,
    clones: Vec<(Constants, Symbol)>,
}

/// Redirects the calls, adds the clones to the module, and counts them.
pub fn for_constant_divisors(Module { globals, functions }: &mut Module<Ssa>) -> usize {
    let never = [Attribute::NoClone, Attribute::NoIpa, Attribute::NoInline, Attribute::Cold]
        .map(|it| globals.symbols_with(it));
    let mut originals: FxHashMap<Symbol, Original> = functions
        .iter()
        .filter(|function| never.iter().all(|symbols| !symbols.contains(&function.symbol)))
        .filter_map(|Ssa(function)| Some((function.symbol, Original::new(function)?)))
        .collect();
    if originals.is_empty() {
        return 0;
    }
    let mut taken: FxHashSet<Symbol> =
        functions.iter().map(|it| it.symbol).chain(globals.symbols()).collect();

    let (before, mut next) = (functions.len(), 0);
    while let Some(Ssa(caller)) = functions.get_mut(next) {
        let mut new = Vec::new();
        for inst in caller.blocks.iter_mut().flat_map(|block| &mut block.insts) {
            if let InstKind::Call { callee: Callee::Direct { symbol }, args, .. } = &mut inst.kind
                && let Some(original) = originals.get_mut(symbol)
            {
                let constant =
                    |&position: &usize| Some((position, args[position].value.constant()?));
                let constants = original.divisors.iter().filter_map(constant).collect();
                *symbol = original.callee_for(constants, &mut taken, &mut new);
            }
        }
        functions.extend(new);
        next += 1;
    }
    functions.len() - before
}

impl Original {
    fn new(function: &Function) -> Option<Original> {
        if function.size() > MAX_SIZE || !function.passing.is_plain() {
            return None;
        }
        let position = |divisor| function.params.iter().position(|it| divisor == it.var.into());
        let mut divisors: Vec<_> =
            function.insts().filter_map(divisor).filter_map(position).collect();
        divisors.sort();
        divisors.dedup();
        (!divisors.is_empty()).then(|| Original {
            function: function.clone(),
            divisors,
            clones: Vec::new(),
        })
    }

    /// The function that a call with these constants should call. If it is made now, it joins `new`.
    fn callee_for(
        &mut self,
        constants: Constants,
        taken: &mut FxHashSet<Symbol>,
        new: &mut Vec<Ssa>,
    ) -> Symbol {
        let original = self.function.symbol;
        if let Some(&(_, clone)) = self.clones.iter().find(|(known, _)| *known == constants) {
            return clone;
        } else if constants.is_empty() || self.clones.len() == MAX_CLONES {
            return original;
        }
        let mut names = (1..).map(|number| Symbol::new(&format!("{original}.{number}")));
        let symbol = names.find(|&name| taken.insert(name)).expect("there is no last number");
        let mut clone = Function { symbol, exported: false, ..self.function.clone() };
        let mut values = clone.vars.table(None);
        for &(position, value) in &constants {
            values[clone.params[position].var] = Some(Operand::Const(value));
        }
        for block in &mut clone.blocks {
            block.operands_mut(|operand| operand.substitute(&values));
        }
        new.push(Ssa(clone));
        self.clones.push((constants, symbol));
        symbol
    }
}

fn divisor(inst: &Inst) -> Option<Operand> {
    match inst.kind {
        InstKind::Assign { value: Expr::Binary { op, right, .. }, .. } if op.divides() => {
            Some(right)
        }
        _ => None,
    }
}
