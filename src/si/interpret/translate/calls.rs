//! Calls: of the program's functions, of those that are built in, and of values.

use super::Translator;
use crate::Type;
use crate::any::Expr;
use crate::interpret::code::{Check, Op};
use sic_core::framework::{Pos, Symbol, Violation, commas};
use sic_core::require;
use sic_tac::runtime;

#[derive(Clone, Copy)]
pub enum Callee {
    Routine(usize),
    /// A C function's symbol and result.
    Foreign(Symbol, Type),
}

impl<'a> Translator<'a> {
    /// Adds the operations that push each of `args`, and returns their types.
    pub(super) fn arguments(&mut self, args: &'a [Expr]) -> Result<Vec<Type>, Violation> {
        args.iter().map(|arg| self.value(arg)).collect()
    }

    /// Calls the function `name` with the arguments that are on the stack.
    pub(super) fn call(
        &mut self,
        name: Symbol,
        args: Vec<Type>,
        pos: Pos,
    ) -> Result<Type, Violation> {
        let key = (name, args);
        let (op, result) = match self.functions.get(&key) {
            Some(&Callee::Routine(routine)) => {
                (Op::Call(routine), self.code.routines[routine].result)
            }
            Some(&Callee::Foreign(symbol, result)) => (Op::Foreign(symbol), result),
            None => self.built_in(name.as_str(), &key.1, pos).ok_or_else(|| {
                Violation::new(format!("there is no `{name}({})`", commas(&key.1)))
            })?,
        };
        self.emit(op);
        Ok(result)
    }

    fn built_in(&mut self, name: &str, args: &[Type], pos: Pos) -> Option<(Op, Type)> {
        use Type::*;
        let (symbol, result) = match (name, args) {
            ("out", [Bool]) => return Some((Op::PrintBool("\n"), Void)),
            ("print", [Bool]) => return Some((Op::PrintBool(""), Void)),
            ("len", [Str | Array { .. }]) => return Some((Op::Length(Check::At(pos)), Int)),
            ("out", [Int | Long | Byte]) | ("sic.out_long", [Long]) => ("sic_out_long", Void),
            ("print", [Int | Long | Byte]) | ("sic.print_long", [Long]) => ("sic_print_long", Void),
            ("out" | "sic.out_str", [Str]) => ("sic_out_str", Void),
            ("print" | "sic.print_str", [Str]) => ("sic_print_str", Void),
            ("to_str", [Int | Long | Byte]) | ("sic.long_to_str", [Long]) => {
                ("sic_long_to_str", Str)
            }
            ("to_str" | "sic.bytes_to_str", [Array { element }]) if **element == Byte => {
                let check = if self.has_own_checks { Check::Raw } else { Check::At(pos) };
                self.emit(Op::CheckNull(check));
                ("sic_bytes_to_str", Str)
            }
            ("sic.str_concat", [Str, Str]) => ("sic_str_concat", Str),
            ("sic.str_equal", [Str, Str]) => ("sic_str_equal", Bool),
            ("read_int" | "sic.read_int", []) => ("sic_read_int", Int),
            ("read_byte" | "sic.read_byte", []) => ("sic_read_byte", Int),
            ("print_error" | "sic.print_error", [Str]) => ("sic_print_error_str", Void),
            ("arguments" | "sic.arguments", []) => return self.array_from("sic_arguments", Str),
            ("read_file" | "sic.read_file", [Str]) => {
                return self.array_from("sic_read_file", Byte);
            }
            ("exit" | "sic.exit", [Int]) => ("sic_exit", Void),
            _ => return None,
        };
        Some((Op::Runtime(runtime::service(symbol)?), result))
    }

    /// A call of a service that makes an array, which the program may then write to.
    fn array_from(&mut self, symbol: &str, element: Type) -> Option<(Op, Type)> {
        self.emit(Op::Runtime(runtime::service(symbol)?));
        Some((Op::Adopt(element), Type::array(element)))
    }

    pub(super) fn method(
        &mut self,
        receiver: &'a Expr,
        name: Symbol,
        args: &'a [Expr],
        pos: Pos,
    ) -> Result<Type, Violation> {
        let receiver = self.value(receiver)?;
        if let Ok((field, ty)) = self.field(receiver, name, Check::At(pos)) {
            self.emit(Op::Load(field));
            return self.apply(ty, args, Check::At(pos));
        }
        let args = [vec![receiver], self.arguments(args)?].concat();
        self.call(name, args, pos)
    }

    /// Calls the value of type `callee` that is on the stack.
    pub(super) fn apply(
        &mut self,
        callee: Type,
        args: &'a [Expr],
        check: Check,
    ) -> Result<Type, Violation> {
        let Type::Function { params, result } = callee else {
            return Err(Violation::new(format!("it calls a value of type {callee}")));
        };
        let args = self.arguments(args)?;
        require!(args == *params, "a {callee} does not take ({})", commas(&args));
        self.emit(Op::Apply(callee, check));
        Ok(*result)
    }
}
