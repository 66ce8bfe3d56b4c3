//! The tree languages of Si, each by its difference from the one before.

use super::{Bytes, Type};
use sic_core::framework::{Span, Supply, Symbol};

sic_core::name_type! {
    /// A variable, local to its function and the closures inside it.
    pub struct Local;
}

sic_core::languages! {
    /// Si as it was written, as a tree, with all its files in one program.
    ///
    /// - Names are well formed, and are not keywords.
    /// - Nothing is nested more than 10,000 deep, and no type more than 100.
    /// - A type names only structs that are declared, and holds `Void` only as a result. Only a
    ///   `Let`, a `For`, a `ForEach` or a global may leave its type `Unknown`.
    /// - `Break` and `Continue` are inside a loop of their own function or closure.
    /// - The target of a `Store` or an `Update` is a variable, a field or an element.
    /// - The `init` of a constant or a global has only literals, names and operators.
    pub mod surface {
        type Var = Symbol;
        type Operand = Expr;
        #[spliced(prelude)] type Block = Vec<Stmt>;

        /// A whole program. Structs, functions and variables are named apart, and their order has
        /// no meaning.
        struct Program {
            #[serde(default, skip_serializing_if = "Vec::is_empty")] structs: Vec<Struct>,
            #[serde(default, skip_serializing_if = "Vec::is_empty")] externs: Vec<Extern>,
            #[serde(default, skip_serializing_if = "Vec::is_empty")] constants: Vec<Global>,
            #[serde(default, skip_serializing_if = "Vec::is_empty")] globals: Vec<Global>,
            functions: Vec<Function>,
        }

        /// The declaration of a struct.
        struct Struct { name: Symbol, fields: Vec<Member>, #[serde(default)] span: Span }

        /// A field of a struct, or a parameter of a C function.
        struct Member { name: Symbol, ty: Type, #[serde(default)] span: Span }

        /// A C function, which Si calls `name` and the linker calls `symbol`.
        struct Extern {
            name: Symbol,
            symbol: Symbol,
            params: Vec<Member>,
            result: Type,
            #[serde(default)] span: Span,
        }

        /// A constant or a global variable. It has its value before `main` starts.
        struct Global { name: Symbol, ty: Type, init: Expr, #[serde(default)] span: Span }

        /// A function. Its parameters share a scope with its body.
        struct Function {
            name: Symbol,
            params: Vec<Binding>,
            result: Type,
            body: Block,
            /// The name by which C can call it, if it is exported.
            #[serde(default, skip_serializing_if = "Option::is_none")] export: Option<Symbol>,
            /// The span of its name.
            #[serde(default)] span: Span,
            /// The span of its closing brace.
            #[serde(default)] end_span: Span,
        }

        /// The declaration of a variable or a parameter.
        struct Binding { name: Var, ty: Type, #[serde(default)] span: Span }

        /// A statement.
        struct Stmt { kind: StmtKind, #[passed] #[serde(default)] span: Span }
        enum StmtKind {
            /// Makes a new variable, which is visible from the next statement to the block's end.
            Let { init: Expr, binding: Binding },
            Assign { var: Var, value: Expr },
            /// Evaluates an expression for its effects.
            Eval { value: Expr },
            Return { value: Option<Expr> },
            /// With no `else`, `otherwise` is empty. With `else if`, it holds that one statement.
            If { cond: Expr, then: Block, otherwise: Block },
            While { cond: Expr, body: Block },
            /// Leaves the innermost loop.
            Break,
            /// Starts the next iteration of the innermost loop.
            Continue,
            /// A bare block.
            Scope { body: Block },
            /// Evaluates the operands of `target`, then `value`, then makes the checks that reading
            /// `target` would make, and writes there. A `Var` takes `Assign` instead.
            Store { target: Expr, value: Operand },
            /// `target op= value`. It reads `target`, evaluates `value`, and writes the result to
            /// the same lvalue. `target` may be a `Var`.
            Update { target: Expr, op: BinaryOp, value: Expr, #[serde(default)] op_span: Span },
            /// Counts from `start` up to but not including `end`, which are evaluated once and have
            /// one integer type. Each iteration has a new variable, in a scope around the body.
            For { start: Expr, end: Expr, binding: Binding, body: Block },
            /// The same for each element of an array or a `str`, which is read as its iteration starts.
            /// A null array is reported at `sequence`.
            ForEach { sequence: Expr, binding: Binding, body: Block },
        }

        /// An expression. Its operands are evaluated from left to right, and then it makes its
        /// checks. A runtime error is reported at its `op_span`, or at its `span` if it has none.
        struct Expr { kind: ExprKind, #[passed] #[serde(default)] span: Span }
        enum ExprKind {
            /// An integer of the type that its context asks for.
            Int { value: i64 },
            Bool { value: bool },
            /// A character literal, which is a `byte`.
            Char { value: u8 },
            Str { value: Bytes },
            Null,
            /// In `si-surface` it may also name a global, a constant or, failing those, a function.
            Var { name: Var },
            Unary { op: UnaryOp, operand: Box<Operand> },
            Binary {
                op: BinaryOp,
                left: Box<Operand>,
                right: Box<Operand>,
                /// The span of the operator, which a failed division reports.
                #[serde(default)] op_span: Span,
            },
            /// Evaluates `right` only if `left` does not decide the result.
            Logical { op: LogicalOp, left: Box<Expr>, right: Box<Expr> },
            /// Converts an integer or a `bool` to an integer type.
            Cast { operand: Box<Operand>, to: Type },
            /// Calls the function with this name that takes these arguments: the program's, or else
            /// a built-in one. In `si-surface`, a variable of function type wins over both.
            Call { function: Symbol, args: Vec<Operand> },
            /// Calls the receiver's field `function` if it has one, as an `Apply` of a `Field`.
            /// Otherwise it is a `Call` with the receiver as its first argument, placed at `op_span`.
            Method {
                receiver: Box<Operand>,
                function: Symbol,
                args: Vec<Operand>,
                #[serde(default)] op_span: Span,
            },
            /// Calls a function value, which must not be null.
            Apply { callee: Box<Operand>, args: Vec<Operand>, #[serde(default)] op_span: Span },
            /// A closure. It shares the variables that it uses with the code around it.
            Lambda {
                params: Vec<Binding>,
                result: Type,
                body: Block,
                #[serde(default)] end_span: Span,
            },
            /// A field of a struct, which must not be null.
            Field { object: Box<Operand>, field: Symbol, #[serde(default)] op_span: Span },
            /// An element of an array or a `str`. It checks for null, and then the bounds.
            Index { array: Box<Operand>, index: Box<Operand>, #[serde(default)] op_span: Span },
            /// A new struct. Every field is given once, in any order.
            New { name: Symbol, fields: Vec<FieldValue> },
            /// A new array of zeros. The length must not be negative.
            NewArray { element: Type, length: Box<Operand> },
            /// A new array of these elements.
            Array { elements: Vec<Operand> },
        }

        /// What `New` gives to one field.
        struct FieldValue { name: Symbol, value: Operand, #[serde(default)] span: Span }

        enum UnaryOp { Negate, Not, Complement }
        enum BinaryOp {
            Add, Subtract, Multiply, Divide, Remainder,
            BitAnd, BitOr, BitXor, ShiftLeft, ShiftRight,
            Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual,
        }
        enum LogicalOp { And, Or }
    }

    /// Si in which a variable's name alone tells which declaration it means.
    ///
    /// The rules of `si-surface` hold, except that a variable's name may hold `.` and `$` and a
    /// tree may be twice as deep, and:
    ///
    /// - No two declarations in a function, its closures included, have the same name.
    /// - A variable is used only in the scope of its declaration.
    pub mod unique extends surface {
        type Var = Local;
        struct Function { #[lent(prelude)] #[serde(default)] locals: Supply<Local> }
        enum ExprKind {
            /// A global variable, which a `Store` may write. In `si-unique` it may also name a
            /// constant or, failing those, a function.
            Global { name: Symbol },
            /// A `Call` or a `Method` whose name is also that of `variable`, a `Var` or a `Global`.
            /// If that has a function type, it is read first, and called instead of the function.
            /// No other `Call` or `Method` means a variable.
            Contested { variable: Box<Expr>, call: Box<Expr> },
        }
    }

    /// Si in which every expression states its type. The text form leaves these types out.
    ///
    /// The rules of `si-unique` hold, and:
    ///
    /// - No two structs, fields of a struct, or globals and constants have the same name.
    /// - No two functions have the same name and parameters, and none is `out(int)`. If any is
    ///   named `main`, one is `fn main(): int`.
    /// - C functions take and give only integers and `bool`. Names for C are distinct and free.
    /// - No variable is `Void`, no type is `Unknown`, and every integer fits its type.
    /// - Each expression has the type that it states, which is the one that its context asks for. A
    ///   call's arguments have exactly the types of its function's parameters.
    pub mod typed extends unique {
        struct Expr { #[passed] ty: Type }
        enum ExprKind {
            -Char,
            -Contested,
            /// The value of a constant.
            Constant { name: Symbol },
            /// As a value, the function with this name and the expression's type.
            Function { name: Symbol },
        }
    }

    /// Si in which no function can end without its result.
    ///
    /// The rules of `si-typed` hold, and:
    ///
    /// - No path reaches the end of a function or closure that has a result.
    pub mod returning extends typed {
        // Restating the root makes this a type of its own, which no pipeline can skip.
        struct Program {}
    }

    /// Si with no named constants.
    ///
    /// The rules of `si-returning` hold, and:
    ///
    /// - The `init` of a global is a literal.
    pub mod evaluated extends returning {
        struct Program { -constants }
        enum ExprKind { -Constant }
    }

    /// Si with no method calls. The rules of `si-evaluated` hold.
    pub mod called extends evaluated {
        enum ExprKind { -Method }
    }

    /// Si in which a function's name is only ever called. The rules of `si-called` hold.
    pub mod wrapped extends called {
        enum ExprKind { -Function }
    }

    /// Si with no compound assignment. The rules of `si-wrapped` hold.
    pub mod assigning extends wrapped {
        enum StmtKind { -Update }
    }

    /// Si with one conditional expression for `&&` and `||`. The rules of `si-assigning` hold.
    pub mod choosing extends assigning {
        enum ExprKind {
            -Logical,
            /// Evaluates `cond`, and then only one of the others, which are `bool` or `str`.
            Choose { cond: Box<Expr>, then: Box<Expr>, otherwise: Box<Expr> },
        }
        -LogicalOp;
    }

    /// Si in which what is built in has become calls of the runtime.
    ///
    /// The rules of `si-choosing` hold, and:
    ///
    /// - No operator takes a `str`.
    /// - The only built-in functions are `out(int)`, `sic.out_long(long)`, `sic.out_str(str)`,
    ///   `sic.print_long(long)`, `sic.print_str(str)`, `sic.long_to_str(long): str`,
    ///   `sic.bytes_to_str([byte]): str`, `sic.str_concat(str, str): str`,
    ///   `sic.str_equal(str, str): bool`, `sic.read_int(): int`, `sic.read_byte(): int`,
    ///   `sic.arguments(): [str]`, `sic.read_file(str): [byte]`, `sic.print_error(str)` and
    ///   `sic.exit(int)`. A call of `sic.bytes_to_str` checks for null.
    pub mod primitive extends choosing {
        enum ExprKind {
            /// The length of a `str`, or of an array, which must not be null.
            Length { array: Box<Operand> },
        }
    }

    /// Si in which a function's name alone tells which one it is.
    ///
    /// The rules of `si-primitive` hold, except that a function's name may hold `.` and `$`, and:
    ///
    /// - No two functions have the same name, built-in ones and C's included.
    pub mod mangled extends primitive {
        struct Program {}
    }

    /// Si whose only loop is `While`. The rules of `si-mangled` hold.
    pub mod counted extends mangled {
        enum StmtKind { -For, -ForEach }
    }

    /// Si in which a closure can copy the variables that it uses.
    ///
    /// The rules of `si-counted` hold, and:
    ///
    /// - No variable is both assigned, anywhere, and used by a closure inside its scope.
    pub mod boxed extends counted {
        enum ExprKind {
            /// A new box that holds `value`. A box is never null.
            NewBox { value: Box<Operand> },
            /// What a box holds. A `Store` may write it.
            Unbox { cell: Box<Operand> },
        }
    }

    /// Si in which no function is inside another.
    ///
    /// The rules of `si-boxed` hold, and:
    ///
    /// - The code of each closure has a name that no function has, and is not exported.
    /// - Only a `Closure` names it, and gives each of its captures a value of the same type.
    pub mod closed extends boxed {
        struct Program {
            #[serde(default, skip_serializing_if = "Vec::is_empty")] closures: Vec<Code>,
        }

        /// The code of a closure. The captures are variables of the function, like its parameters.
        /// Each call starts them with the values that the closure was made with.
        struct Code { captures: Vec<Binding>, function: Function }

        enum ExprKind {
            -Lambda,
            /// A function value: the code with this name, and a value for each of its captures.
            Closure { function: Symbol, values: Vec<Operand> },
        }
    }

    /// Si in which a loop has no condition, and is left by `Break`.
    ///
    /// The rules of `si-closed` hold.
    pub mod looped extends closed {
        enum StmtKind {
            -While,
            /// Runs its body again and again.
            Loop { body: Block },
        }
    }

    /// Si in which an expression does one thing at most.
    ///
    /// The rules of `si-looped` hold, and:
    ///
    /// - Every operand and argument is an atom: an integer, a `bool`, `null` or a variable.
    pub mod flat extends looped {
        type Operand = Atom;

        /// An expression that takes no work to evaluate.
        struct Atom { kind: AtomKind, #[serde(default)] span: Span, ty: Type }
        enum AtomKind { Int { value: i64 }, Bool { value: bool }, Null, Var { name: Var } }
        enum ExprKind { -Choose }
    }

    /// Si in which the checks of references and indices are statements of their own.
    ///
    /// The rules of `si-flat` hold. A `Raw` form is the form of that name without its checks, and
    /// has no meaning where they would fail. Nor has `sic.bytes_to_str` of null.
    pub mod checked extends flat {
        enum StmtKind {
            /// Ends the program with "null reference", at the statement's span, if it is null.
            CheckNull { reference: Operand },
            /// The same with "index out of bounds", unless `0 <= index < length`.
            CheckIndex { index: Operand, length: Operand },
            /// The same with "negative array length".
            CheckLength { length: Operand },
        }
        enum ExprKind {
            -Field, -Index, -Length, -Apply, -NewArray,
            RawField { object: Box<Operand>, field: Symbol },
            RawIndex { array: Box<Operand>, index: Box<Operand> },
            RawLength { array: Box<Operand> },
            RawApply { callee: Box<Operand>, args: Vec<Operand> },
            RawNewArray { element: Type, length: Box<Operand> },
        }
    }

    /// Si in which a struct, a box or an array is first allocated, and then filled.
    ///
    /// The rules of `si-checked` hold. In new memory every integer is 0, every `bool` false and
    /// every reference null. A `str` there has no meaning until it is written.
    pub mod allocated extends checked {
        enum ExprKind {
            -New, -NewBox, -Array, -RawNewArray,
            /// A new struct or box, of the expression's type.
            Allocate,
            /// A new array of the expression's type. It has no meaning for a negative length.
            AllocateArray { length: Box<Operand> },
        }
        -FieldValue;
    }

    /// Si in which structs, boxes and arrays are bytes at offsets.
    ///
    /// The rules of `si-allocated` hold.
    pub mod addressed extends allocated {
        enum ExprKind {
            -RawField, -RawIndex, -RawLength, -Unbox, -Allocate, -AllocateArray,
            /// The value at `base + offset + index * size`, where `size` is that of the
            /// expression's type, and `index` is an `int` that is not negative. A `Store` may write
            /// it. Memory of one `class` overlaps no other. With none, it is written once, before
            /// any read.
            Memory {
                base: Box<Operand>,
                offset: u32,
                index: Option<Box<Operand>>,
                class: Option<Symbol>,
            },
            /// A reference to this many new bytes, all zero. `bytes` is a `long`. The collector
            /// looks for references in them only if they are `scanned`.
            Reserve { bytes: Box<Operand>, scanned: bool },
        }
    }

    /// Si in which a closure is bytes too: the address of a function, and then its captures.
    ///
    /// The rules of `si-addressed` hold.
    pub mod low extends addressed {
        struct Program { -closures }
        enum ExprKind {
            -Closure, -RawApply,
            /// The address of one of the program's functions, as a `long`.
            Address { function: Symbol },
            /// A reference to 8 bytes of data that hold that address.
            StaticClosure { function: Symbol },
            /// Calls the function at the address `code`. It takes and gives just these types.
            CallAddress { code: Box<Operand>, args: Vec<Operand> },
        }
        -Code;
    }

    /// Every tree language of Si at once, for the tools that serve them all.
    pub mod any unites
        surface, unique, typed, returning, evaluated, called, wrapped, assigning, choosing,
        primitive, mangled, counted, boxed, closed, looped, flat, checked, allocated, addressed, low
    {
        type Var = Local;
        type Operand = Expr;
    }
}
