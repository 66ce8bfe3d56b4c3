//! The rules for what a typed program declares outside its functions' bodies.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Stage, at};
use crate::any::{Code, Extern, Function, Program, Struct};
use crate::{MAIN, OUT, Params, Runtime, Signature, Type, WRONG_MAIN};
use crate::{built_in, check_c_name};
use sic_core::framework::{Symbol, Verdict, Violation, commas};
use sic_core::require;

/// All that a function's body can name.
pub(super) struct Declared {
    pub stage: Stage,
    /// How many fields each struct has.
    pub structs: FxHashMap<Symbol, usize>,
    pub fields: FxHashMap<(Symbol, Symbol), Type>,
    pub constants: FxHashMap<Symbol, Type>,
    pub globals: FxHashMap<Symbol, Type>,
    /// The result of each function, by its name and parameters.
    functions: FxHashMap<(Symbol, Params), Type>,
    /// The parameters of the last function with each name.
    params: FxHashMap<Symbol, Params>,
    /// The names of the functions that are not C's.
    pub defined: FxHashSet<Symbol>,
    /// For the code of each closure, its captures and its type.
    pub closures: FxHashMap<Symbol, (Params, Type)>,
    c_names: FxHashSet<Symbol>,
}

pub(super) fn collect(program: &Program, stage: Stage) -> Result<Declared, Violation> {
    let mut all = Declared {
        stage,
        structs: FxHashMap::default(),
        fields: FxHashMap::default(),
        constants: FxHashMap::default(),
        globals: FxHashMap::default(),
        functions: FxHashMap::default(),
        params: FxHashMap::default(),
        defined: program.functions.iter().map(|function| function.name).collect(),
        closures: FxHashMap::default(),
        c_names: FxHashSet::default(),
    };
    for each in &program.structs {
        all.add_struct(each).map_err(at(&each.name, each.span))?;
    }
    let mut variables = FxHashSet::default();
    for each in program.constants.iter().flatten().chain(&program.globals) {
        if !variables.insert(each.name) {
            let violation = Violation::new(format!("`{}` is declared twice", each.name));
            return Err(violation.at(each.name, each.span));
        }
    }
    all.constants = program.constants.iter().flatten().map(|it| (it.name, it.ty)).collect();
    all.globals = program.globals.iter().map(|it| (it.name, it.ty)).collect();
    for each in &program.externs {
        all.add_extern(each).map_err(at(&format_args!("extern fn {}", each.name), each.span))?;
    }
    for each in &program.functions {
        let added = each.export.map_or(Ok(()), |name| all.add_c_name(name));
        let added = added.and_then(|()| all.add_function(each.name, signature(each)));
        added.map_err(at(&format_args!("fn {}", each.name), each.span))?;
    }
    for code @ Code { function, .. } in program.closures.iter().flatten() {
        all.add_closure(code)
            .map_err(at(&format_args!("code {}", function.name), function.span))?;
    }
    let main = Symbol::new(MAIN);
    let is_good = all.functions.get(&(main, Params::from_iter([]))) == Some(&Type::Int);
    require!(is_good || !all.params.contains_key(&main), "{WRONG_MAIN}");
    Ok(all)
}

fn signature(function: &Function) -> Signature {
    Signature::new(function.params.iter().map(|param| param.ty), function.result)
}

impl Declared {
    /// The result of the function that a call with these arguments means.
    pub fn result_of(&self, name: Symbol, args: Params) -> Result<Type, Violation> {
        if let Some(&result) = self.functions.get(&(name, args)) {
            return Ok(result);
        }
        let provided = match self.stage < Stage::Primitive {
            true => built_in(name, args.first().copied()),
            false => Runtime::named(name).map(Runtime::signature).into_iter().collect(),
        };
        if let Some(signature) = provided.iter().find(|signature| signature.params == args) {
            return Ok(signature.result);
        }
        let given = commas(args.iter());
        Err(Violation::new(
            match self.params.get(&name).or(provided.first().map(|it| &it.params)) {
                Some(params) => {
                    format!("`{name}` takes ({}), but is given ({given})", commas(params.iter()))
                }
                None => format!("there is no function `{name}`"),
            },
        ))
    }

    fn add_struct(&mut self, Struct { name, fields, .. }: &Struct) -> Verdict {
        let earlier = self.structs.insert(*name, fields.len());
        require!(earlier.is_none(), "there is already a struct `{name}`");
        for field in fields {
            let earlier = self.fields.insert((*name, field.name), field.ty);
            require!(earlier.is_none(), "there is already a field `{}`", field.name);
        }
        Ok(())
    }

    fn add_extern(&mut self, Extern { name, symbol, params, result, .. }: &Extern) -> Verdict {
        let is_plain = params.iter().all(|param| param.ty.is_scalar())
            && (result.is_scalar() || *result == Type::Void);
        require!(is_plain, "a C function takes and gives only integers and `bool`");
        self.add_c_name(*symbol)?;
        self.add_function(*name, Signature::new(params.iter().map(|param| param.ty), *result))
    }

    fn add_c_name(&mut self, name: Symbol) -> Verdict {
        check_c_name(name).map_err(Violation::new)?;
        require!(self.c_names.insert(name), "two functions are `{name}` to C");
        Ok(())
    }

    fn add_function(&mut self, name: Symbol, Signature { params, result }: Signature) -> Verdict {
        let same_name =
            self.params.insert(name, params).is_some() || Runtime::named(name).is_some();
        let same_params = self.functions.insert((name, params), result).is_some()
            || (name.as_str() == OUT && *params == [Type::Int]);
        let clashes = if self.stage >= Stage::Mangled { same_name } else { same_params };
        require!(!clashes, "there is already a function `{name}`");
        Ok(())
    }

    fn add_closure(&mut self, Code { captures, function }: &Code) -> Verdict {
        let name = function.name;
        require!(function.export.is_none(), "the code of a closure cannot be exported");
        let code = (captures.iter().map(|capture| capture.ty).collect(), signature(function).ty());
        let is_taken = self.closures.insert(name, code).is_some()
            || self.params.contains_key(&name)
            || Runtime::named(name).is_some()
            || name.as_str() == MAIN;
        require!(!is_taken, "there is already a function `{name}`");
        Ok(())
    }
}
