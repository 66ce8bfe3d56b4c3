//! The functions that every program has, and the names that the linker sees.

use super::{Params, Type};
use sic_core::framework::Symbol;

/// The function at which a program starts.
pub const MAIN: &str = "main";

/// What is wrong when no function named [`MAIN`] has the right signature.
pub const WRONG_MAIN: &str = "`main` must take no parameters and return `int`";

/// The function whose form for an `int` no program can replace.
pub const OUT: &str = "out";

/// The name of every built-in function.
pub const BUILT_IN_NAMES: [&str; 10] = [
    OUT,
    "print",
    "len",
    "to_str",
    "read_int",
    "read_byte",
    "exit",
    "arguments",
    "read_file",
    "print_error",
];

/// The built-in functions whose name, as a value, means the program's own function if it has one.
/// Programs are older than these, and must keep their meaning.
pub const YIELDING_NAMES: [&str; 3] = ["arguments", "read_file", "print_error"];

/// The types of a function's parameters and of its result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Signature {
    pub params: Params,
    pub result: Type,
}

impl Signature {
    /// The signature `fn(params): result`.
    pub fn new(params: impl IntoIterator<Item = Type>, result: Type) -> Signature {
        Signature { params: params.into_iter().collect(), result }
    }

    /// The signature of the functions of a type, if it is a function type.
    pub fn of(ty: Type) -> Option<Signature> {
        let Type::Function { params, result } = ty else { return None };
        Some(Signature { params, result: *result })
    }

    /// The type of such a function, as a value.
    pub fn ty(self) -> Type {
        Type::function(self.params.iter().copied(), self.result)
    }
}

/// The built-in functions with this name. `len` takes any array, so it is told which one is meant.
pub fn built_in(name: Symbol, first_argument: Option<Type>) -> Vec<Signature> {
    use Type::{Bool, Byte, Int, Long, Str, Void};
    let each = |params: &[Type], result| {
        params.iter().map(|&param| Signature::new([param], result)).collect()
    };
    match (name.as_str(), first_argument) {
        (OUT | "print", _) => each(&[Int, Long, Byte, Bool, Str], Void),
        ("len", Some(array @ Type::Array { .. })) => each(&[Str, array], Int),
        ("len", _) => each(&[Str], Int),
        ("to_str", _) => each(&[Int, Long, Byte, Type::array(Byte)], Str),
        ("read_int" | "read_byte", _) => vec![Signature::new([], Int)],
        ("exit", _) => each(&[Int], Void),
        ("arguments", _) => vec![Signature::new([], Type::array(Str))],
        ("read_file", _) => each(&[Str], Type::array(Byte)),
        ("print_error", _) => each(&[Str], Void),
        _ => Vec::new(),
    }
}

macro_rules! runtime {
    ($($function:ident $name:literal $symbol:literal ($($param:expr),*) $result:expr;)*) => {
        /// A function of the runtime, which trees call from `si-primitive` on.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Runtime { $($function),* }

        impl Runtime {
            /// The function that a `Call` with this name means.
            pub fn named(name: Symbol) -> Option<Runtime> {
                match name.as_str() {
                    $($name => Some(Runtime::$function),)*
                    _ => None,
                }
            }

            /// Its name in a `Call`.
            pub fn name(self) -> Symbol {
                Symbol::new(match self { $(Runtime::$function => $name),* })
            }

            /// Its name for the linker.
            pub fn symbol(self) -> Symbol {
                Symbol::new(match self { $(Runtime::$function => $symbol),* })
            }

            /// What it takes and gives.
            pub fn signature(self) -> Signature {
                use Type::*;
                match self { $(Runtime::$function => Signature::new([$($param),*], $result)),* }
            }
        }
    };
}

runtime! {
    OutInt "out" "sic_out_int" (Int) Void;
    OutLong "sic.out_long" "sic_out_long" (Long) Void;
    OutStr "sic.out_str" "sic_out_str" (Str) Void;
    PrintLong "sic.print_long" "sic_print_long" (Long) Void;
    PrintStr "sic.print_str" "sic_print_str" (Str) Void;
    LongToStr "sic.long_to_str" "sic_long_to_str" (Long) Str;
    BytesToStr "sic.bytes_to_str" "sic_bytes_to_str" (Type::array(Byte)) Str;
    StrConcat "sic.str_concat" "sic_str_concat" (Str, Str) Str;
    StrEqual "sic.str_equal" "sic_str_equal" (Str, Str) Bool;
    ReadInt "sic.read_int" "sic_read_int" () Int;
    ReadByte "sic.read_byte" "sic_read_byte" () Int;
    Exit "sic.exit" "sic_exit" (Int) Void;
    Arguments "sic.arguments" "sic_arguments" () Type::array(Str);
    ReadFile "sic.read_file" "sic_read_file" (Str) Type::array(Byte);
    PrintError "sic.print_error" "sic_print_error_str" (Str) Void;
}

/// The linker's name for a program's function. No symbol of the runtime has this prefix.
pub fn symbol_of(function: Symbol) -> Symbol {
    Symbol::new(&format!("si_{function}"))
}

/// Says why a program cannot share `name` with C, if it cannot.
pub fn check_c_name(name: Symbol) -> Result<(), &'static str> {
    match name.as_str() {
        "main" | "_start" => Err("an executable starts at that symbol"),
        name if name.starts_with("si_") => Err("symbols that start with `si_` are Si's functions"),
        name if name.starts_with("sic_") => Err("symbols that start with `sic_` are the runtime's"),
        _ => Ok(()),
    }
}
