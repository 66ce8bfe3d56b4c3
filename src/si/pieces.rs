//! How a tree is divided for the passes that work [by pieces](sic_core::framework::Pass::BY_PIECES).

/// Enough to make a piece worth handing to a thread, and few enough to stay in its cache.
const FUNCTIONS_IN_A_PIECE: usize = 8;

/// Empties `list`, a piece's worth at a time.
pub(super) fn groups<T>(list: &mut Vec<T>) -> impl Iterator<Item = Vec<T>> {
    let mut rest = std::mem::take(list).into_iter();
    let groups = std::iter::repeat_with(move || rest.by_ref().take(FUNCTIONS_IN_A_PIECE).collect());
    groups.take_while(|group: &Vec<T>| !group.is_empty())
}

/// The `PIECES` of a language whose programs keep their code in these lists.
macro_rules! pieces {
    ($module:ident) => {
        None
    };
    ($module:ident [$($list:ident)*]) => {
        Some(Pieces {
            take: |program| {
                use super::$module::{Function, Program};
                let header = |function: &Function| Function {
                    params: function.params.clone(),
                    body: Vec::new(),
                    locals: function.locals.clone(),
                    ..*function
                };
                let headers = program.functions.iter().map(header).collect();
                let empty = || Program {
                    structs: Vec::new(),
                    externs: Vec::new(),
                    globals: Vec::new(),
                    $($list: Vec::new()),*
                };
                let mut pieces = Vec::new();
                $(pieces.extend(groups(&mut program.$list).map(|$list| Program { $list, ..empty() }));)*
                program.functions = headers;
                pieces
            },
            put: |program, pieces| {
                let declared: FxHashSet<_> = program.functions.drain(..).map(|it| it.name).collect();
                for mut piece in pieces {
                    $(program.$list.append(&mut piece.$list);)*
                }
                // What passes have added goes last, as it does when they see the whole.
                program.functions.sort_by_cached_key(|it| !declared.contains(&it.name));
            },
        })
    };
}

pub(super) use pieces;
