//! Inlining: replaces calls of small functions by their bodies.
//!
//!     fn square(x) { return x * x }    =>    fn square(x) { return x * x }
//!     y = call square(a)                     y = a * a
//!
//! The call graph is walked bottom-up, so a callee is measured with its own calls already inlined.
//! A larger callee is accepted at a call in a loop, and where arguments are constants that will
//! fold. A much larger one is accepted if that is the only call of a private function, which can
//! then be removed. Each caller has a budget for growth, so the program stays within a constant
//! factor of its size.
//!
//! A function is not inlined if it is recursive or variadic, or has large stack objects, which
//! would stay on the stack for as long as the caller does. A caller that may be recursive accepts
//! only callees that need almost no stack. The attribute `NoInline` forbids inlining a function,
//! and `AlwaysInline` lifts the limits on its size. No function is removed here. See Muchnick,
//! "Advanced Compiler Design and Implementation", chapter 15.

mod recursion;

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use crate::analysis::{Component, Dominators, Loops};
use crate::framework::{Context, Error, Module, Pass, Symbol};
use crate::lang::tac::{Attribute, Function, Inst, Ssa, call_graph};

/// How much larger a callee may be for each constant argument.
const CONSTANT_BONUS: usize = 4;

/// The largest body that `AlwaysInline` is obeyed for. A chain of functions that each call the next
/// twice would otherwise grow exponentially.
const MAX_FORCED_SIZE: usize = 5000;

#[sic::pass(known_as("inlining", "inline expansion", "procedure integration"))]
pub struct InlineCalls {
    /// The most instructions and blocks in a function that is inlined anywhere.
    #[default(16)]
    size: usize,
    /// The same for a call in a loop, or in a recursive function.
    #[default(100)]
    hot_size: usize,
    /// The same for a private function whose only call is in a loop.
    #[default(400)]
    sole_size: usize,
    /// How much a caller may grow, beyond twice its own size.
    #[default(300)]
    growth: usize,
    /// Whether to inline only functions that are not exported, such as the code of closures.
    #[default(false)]
    only_local: bool,
}

impl Pass for InlineCalls {
    const NAME: &str = "inline-calls";
    type Input = Module<Ssa>;
    type Output = Module<Ssa>;

    fn run(&self, mut module: Module<Ssa>, cx: &mut Context) -> Result<Module<Ssa>, Error> {
        let graph = call_graph(&module.functions);
        let never = module.globals.symbols_with(Attribute::NoInline);
        let always = module.globals.symbols_with(Attribute::AlwaysInline);
        let mut ready = FxHashMap::default();
        let may_recurse = recursion::may_recurse(&module, &graph, cx);
        for Component { nodes, is_cycle: is_recursive } in graph.components() {
            for node in nodes {
                let caller = &module.functions[node];
                let chosen = {
                    let room = OnceCell::new();
                    let fits = |callee: &Ready| {
                        !may_recurse[node]
                            || callee.fits(&module.functions, || {
                                *room.get_or_init(|| caller.room_in_recursive_frame())
                            })
                    };
                    self.choose(caller, is_recursive, &ready, fits)
                };
                cx.count("calls inlined", chosen.iter().flatten().count());
                if chosen.iter().any(Option::is_some) {
                    let bodies = chosen.iter().map(|&callee| Some(&module.functions[callee?].0));
                    module.functions[node] = Ssa(caller.with_calls_inlined(bodies));
                }
                let caller = &module.functions[node];
                if !(is_recursive || self.only_local && caller.exported)
                    && caller.can_be_inlined()
                    && !never.contains(&caller.symbol)
                {
                    let is_sole = !caller.exported && graph.in_degree(node) == 1;
                    let size = caller.size();
                    let is_forced = always.contains(&caller.symbol) && size <= MAX_FORCED_SIZE;
                    let size = if is_forced { 0 } else { size };
                    let stack = if is_forced { 0.into() } else { OnceCell::new() };
                    let callee = Ready { position: node, size, is_sole, stack };
                    ready.insert(caller.symbol, callee);
                }
            }
        }
        Ok(module)
    }
}

/// A function that is finished, and may be inlined.
struct Ready {
    position: usize,
    /// What it costs to inline, which is 0 if it has `AlwaysInline`.
    size: usize,
    /// Whether it is private, and called in just one place.
    is_sole: bool,
    /// What it adds to a frame, once it has been asked for.
    stack: OnceCell<usize>,
}

impl Ready {
    /// Whether it needs no more stack than there is `room` for. Inlined calls share that room.
    fn fits(&self, functions: &[Ssa], room: impl FnOnce() -> usize) -> bool {
        let stack = *self.stack.get_or_init(|| functions[self.position].stack_when_inlined());
        stack == 0 || stack <= room()
    }
}

impl InlineCalls {
    /// For each direct call in `caller`, the position of its callee if that is to be inlined.
    fn choose(
        &self,
        caller: &Function,
        is_recursive: bool,
        ready: &FxHashMap<Symbol, Ready>,
        fits_in_frame: impl Fn(&Ready) -> bool,
    ) -> Vec<Option<usize>> {
        if !caller.callees().any(|callee| ready.contains_key(&callee)) {
            return Vec::new();
        }
        let cfg = caller.cfg();
        let loops = Loops::new(&cfg, &Dominators::new(&cfg));
        let (mut chosen, mut candidates) = (Vec::new(), Vec::new());
        for (id, block) in cfg.blocks().zip(&caller.blocks) {
            let depth = loops.depth(id) + u32::from(is_recursive);
            let limit = if depth > 0 { self.hot_size } else { self.size };
            for (call, symbol) in block.insts.iter().filter_map(|inst| Some((inst, inst.callee()?)))
            {
                if let Some(body @ &Ready { position: callee, size, is_sole, .. }) =
                    ready.get(&symbol)
                    && let limit =
                        if is_sole && loops.depth(id) > 0 { self.sole_size } else { limit }
                    && size <= limit.saturating_add(CONSTANT_BONUS * constant_args(call))
                    && fits_in_frame(body)
                {
                    candidates.push((std::cmp::Reverse(depth), size, chosen.len(), callee));
                }
                chosen.push(None);
            }
        }
        // The budget goes to the innermost loops first, and there to the smallest bodies.
        candidates.sort_unstable();
        let mut room = self.growth.saturating_add(2 * caller.size());
        for (_, size, call, callee) in candidates {
            if size <= room {
                room -= size;
                chosen[call] = Some(callee);
            }
        }
        chosen
    }
}

fn constant_args(call: &Inst) -> usize {
    let mut count = 0;
    call.operands(|operand| count += usize::from(operand.constant().is_some()));
    count
}
