//! Inlining: replaces a call by the body of its callee, where that saves enough time for the size.
//!
//!     fn square(x) { return x * x }    =>    fn square(x) { return x * x }
//!     y = call square(a)                     y = a * a
//!
//! The *benefit* of inlining a call is the work that it saves, times how often the call runs. Its
//! *growth* is the size of what remains of the body once the constant arguments are folded, less
//! that of the call. The last call of a private function has no growth, since the function can then
//! be removed. As in the knapsack problem, the calls with the best ratio of benefit to growth are
//! taken until the budget is spent. See Scheifler, "An Analysis of Inline Substitution for a
//! Structured Programming Language", 1977.
//!
//! A survey of all the calls first finds the ratio at which the budget would run out. Then the call
//! graph is walked in postorder, so that a callee is measured with its own calls already inlined.
//! A call that closes a cycle would get its callee's original body, so it stays a call if that body
//! has calls of its own to be inlined.
//!
//! A function is not inlined if it is variadic or has large stack objects, which would stay on the
//! stack for as long as the caller does. A caller that may be recursive accepts only callees that
//! need almost no stack. The attribute `NoInline` forbids inlining a function, and `AlwaysInline`
//! lifts the limits on its size. No function is removed here. Sizes are estimates of the number of
//! machine instructions.

mod cost;
mod recursion;
mod self_calls;
mod sites;

use std::cell::OnceCell;

use cost::{Estimate, estimate};
use sites::{Site, call_sites, postorder};

use crate::framework::{Context, Error, Module, Pass};
use crate::lang::runtime;
use crate::lang::tac::{Attribute, Function, Ssa, call_graph, reference_graph};

/// The least ratio of benefit to growth that is accepted, even if some of the budget is left.
const LEAST_RATIO: f32 = 0.6;
/// The time that a call and a return take, with saving and restoring registers, in instructions.
const CALL_TIME: usize = 6;
/// How many times the benefit is less if the callee has a loop or a call, beside which one call is little.
const BUSY_FACTOR: f32 = 3.0;
/// The largest body that `AlwaysInline` is obeyed for. A chain of functions that each call the next
/// twice would otherwise grow exponentially.
const MAX_FORCED_SIZE: usize = 5000;
/// Only `AlwaysInline` and calls with no growth may more than double a caller beyond this size.
const LARGE_FUNCTION: usize = 800;

#[sic::pass(known_as(
    "inlining",
    "inline expansion",
    "procedure integration",
    "recursive inlining"
))]
pub struct InlineCalls {
    /// The size of a function that is inlined anywhere, except in cold code. One with no loop and no call
    /// may be twice as large.
    #[default(10)]
    size: usize,
    /// The same for a function with the attribute `InlineHint`.
    #[default(60)]
    hinted_size: usize,
    /// The largest size of a function that is inlined for its benefit.
    #[default(120)]
    hot_size: usize,
    /// The same for a private function with only one call.
    #[default(400)]
    sole_size: usize,
    /// The budget: how much the program may grow, beyond `percent` of its size.
    #[default(300)]
    growth: usize,
    /// The part of the budget that is in proportion to the program's size.
    #[default(10)]
    percent: usize,
    /// How many levels deep a small recursive function is inlined into itself.
    #[default(3)]
    levels: usize,
    /// Whether to inline only functions that are not exported, such as the code of closures, and
    /// none into itself.
    #[default(false)]
    only_local: bool,
}

/// What is known of a function that may be inlined.
struct Callee {
    /// What its body costs if nothing is known of the arguments.
    whole: Estimate,
    /// How many calls it has, if it could be removed once they are all inlined.
    calls: Option<usize>,
    is_forced: bool,
    /// The size up to which it is inlined without regard to the budget.
    free_size: usize,
    /// What it adds to a frame, once that has been asked for.
    stack: OnceCell<usize>,
}

impl Pass for InlineCalls {
    const NAME: &str = "inline-calls";
    type Input = Module<Ssa>;
    type Output = Module<Ssa>;

    fn run(&self, mut module: Module<Ssa>, cx: &mut Context) -> Result<Module<Ssa>, Error> {
        let graph = call_graph(&module.functions);
        let references = reference_graph(&module.globals, module.routines().into_iter());
        let [never, always, hinted, used] =
            [Attribute::NoInline, Attribute::AlwaysInline, Attribute::InlineHint, Attribute::Used]
                .map(|attribute| module.globals.symbols_with(attribute));
        let describe = |node: usize, function: &Function| {
            let (symbol, calls) = (function.symbol, graph.in_degree(node));
            let is_forced = always.contains(&symbol) && function.size() <= MAX_FORCED_SIZE;
            let is_eligible = calls > 0
                && (is_forced || function.size() / 4 <= self.sole_size.max(self.hot_size))
                && !(self.only_local && function.exported)
                && !never.contains(&symbol)
                && function.can_be_inlined()
                && function.callees().all(|callee| callee != symbol);
            let is_private = !function.exported && !used.contains(&symbol);
            let whole = is_eligible.then(|| estimate(function, &[]))?;
            let free_size = match whole.is_busy {
                _ if hinted.contains(&symbol) => self.hinted_size,
                true => self.size,
                false => 2 * self.size,
            };
            Some(Callee {
                whole,
                calls: (is_private && references.in_degree(node) == calls).then_some(calls),
                is_forced,
                free_size,
                stack: OnceCell::new(),
            })
        };
        let functions = module.functions.iter().enumerate();
        let mut callees: Vec<_> = functions.map(|(node, it)| describe(node, it)).collect();
        let externs = runtime::extern_attributes(&module.globals, cx.settings.target);
        let sites = call_sites(&module.functions, &graph, &externs, |node| callees[node].is_some());
        let may_recurse = recursion::may_recurse(&module, &graph, cx);
        let ratio = self.survey(&module.functions, &sites, &callees);

        let mut is_done = vec![false; module.functions.len()];
        for node in postorder(&module.functions, &graph) {
            let (functions, caller) = (&module.functions, &module.functions[node]);
            let room = OnceCell::new();
            let fits_in_frame = |site: &Site, callee: &Callee| {
                let body = &functions[site.callee];
                let stack = || *callee.stack.get_or_init(|| body.stack_when_inlined());
                let room = || *room.get_or_init(|| caller.room_in_recursive_frame());
                !may_recurse[node] || stack() == 0 || stack() <= room()
            };
            let mut size_left = LARGE_FUNCTION.max(caller.size());
            let mut bodies = vec![None; caller.callees().count()];
            for site in sites[node].iter().filter(|site| site.callee != node) {
                let Some(callee) = &callees[site.callee] else { continue };
                let body = &functions[site.callee].0;
                if !callee.is_forced {
                    let closes_cycle = !is_done[site.callee];
                    // Its body would bring calls that are inlined only when its own turn comes.
                    if closes_cycle && sites[site.callee].iter().any(|it| is_done[it.callee]) {
                        continue;
                    }
                    let size = self.accepted_size(site, callee, body, ratio);
                    let left = size.and_then(|size| size_left.checked_sub(size));
                    let Some(left) = left.filter(|_| fits_in_frame(site, callee)) else { continue };
                    size_left = left;
                }
                bodies[site.position] = Some(body);
            }
            is_done[node] = true;
            let count = bodies.iter().flatten().count();
            cx.count("calls inlined", count);
            if count > 0 {
                module.functions[node] = Ssa(caller.with_calls_inlined(bodies.into_iter()));
                callees[node] = describe(node, &module.functions[node]);
            }
            let Ssa(function) = &mut module.functions[node];
            if !self.only_local && !never.contains(&function.symbol) {
                self_calls::inline_into_itself(function, self.levels);
            }
        }
        Ok(module)
    }
}

impl InlineCalls {
    /// The ratio of benefit to growth that a call must exceed for the budget to last.
    fn survey(&self, functions: &[Ssa], sites: &[Vec<Site>], callees: &[Option<Callee>]) -> f32 {
        let mut offers = Vec::new();
        for site in sites.iter().flatten().filter(|site| !site.is_cold) {
            if let Some(callee) = &callees[site.callee]
                && !callee.is_forced
                && (callee.free_size + 1..=self.hot_size).contains(&callee.whole.size)
            {
                let (benefit, growth) = benefit_and_growth(site, callee, callee.whole);
                offers.extend((growth > 0.0).then_some((benefit / growth, growth)));
            }
        }
        offers.sort_by(|a, b| b.0.total_cmp(&a.0));
        let size: usize = functions.iter().map(|function| function.size()).sum();
        let mut budget = self.growth as f32 + size as f32 * self.percent as f32 / 100.0;
        let first_refused = offers.into_iter().find(|&(_, growth)| {
            budget -= growth;
            budget < 0.0
        });
        first_refused.map_or(LEAST_RATIO, |(ratio, _)| ratio.max(LEAST_RATIO))
    }

    /// If the call is worth inlining, how much that adds to its caller.
    fn accepted_size(
        &self,
        site: &Site,
        callee: &Callee,
        body: &Function,
        ratio: f32,
    ) -> Option<usize> {
        let limit = if callee.calls == Some(1) { self.sole_size } else { self.hot_size };
        // Constants seldom remove more than three quarters of a body, and looking takes time.
        let may_fold = site.args.iter().any(Option::is_some) && callee.whole.size / 4 <= limit;
        let left = if may_fold { estimate(body, &site.args) } else { callee.whole };
        let (benefit, growth) = benefit_and_growth(site, callee, left);
        // Inlining a higher-order function shows which function it calls, which may be inlined next.
        let reveals_callee = site.may_pass_function && left.calls_indirectly;
        let free_size = if reveals_callee { self.hinted_size } else { callee.free_size };
        let is_accepted = left.size <= site.size()
            || !site.is_cold
                && (left.size <= free_size || left.size <= limit && benefit > ratio * growth);
        is_accepted.then(|| left.size.saturating_sub(site.size()))
    }
}

/// What inlining at `site` saves and adds, if `left` is what remains of the body there.
fn benefit_and_growth(site: &Site, callee: &Callee, left: Estimate) -> (f32, f32) {
    let folded = callee.whole.size.saturating_sub(left.size).min(4 * CALL_TIME);
    let mut benefit = site.frequency * (CALL_TIME + site.args.len() + folded) as f32;
    if left.is_busy {
        benefit /= BUSY_FACTOR;
    }
    // Each call is credited with its share of a function that may be removed.
    let removed = callee.calls.map_or(0.0, |calls| callee.whole.size as f32 / calls as f32);
    (benefit, left.size as f32 - site.size() as f32 - removed)
}
