//! Puts cases in groups, so that marks can only be had by doing the work.
//!
//! A group is passed only if all its cases are. Each has a hard case, which doing nothing fails,
//! and two cases that behave differently, so that no constant program is right for both. No case
//! is in two groups, so one wrong case costs one group.

/// A case, as far as grouping goes.
pub struct Candidate<B> {
    pub is_hard: bool,
    pub behaviour: B,
}

/// Why cases cannot be grouped.
#[derive(Debug, PartialEq)]
pub enum Weakness {
    NoHardCase,
    AllAlike,
}

/// Many small groups of indices, which hold each case once.
pub fn group<B: PartialEq>(cases: &[Candidate<B>]) -> Result<Vec<Vec<usize>>, Weakness> {
    let differ = |a: usize, b: usize| cases[a].behaviour != cases[b].behaviour;
    let (mut hard, mut easy): (Vec<usize>, Vec<usize>) =
        (0..cases.len()).partition(|&case| cases[case].is_hard);
    if hard.is_empty() {
        return Err(Weakness::NoHardCase);
    }

    // Pair each hard case with one that differs: an easy one, for as long as there are any.
    let (mut groups, mut left_over) = (Vec::new(), Vec::new());
    while !hard.is_empty() {
        let first = hard.remove(0);
        let partner = [&mut easy, &mut hard].into_iter().find_map(|pool| {
            let at = pool.iter().position(|&other| differ(first, other))?;
            Some(pool.remove(at))
        });
        match partner {
            Some(partner) => groups.push(vec![first, partner]),
            None => left_over.push(first),
        }
    }
    let count = groups.len();
    if count == 0 {
        return Err(Weakness::AllAlike);
    }
    for (index, case) in left_over.into_iter().chain(easy).enumerate() {
        groups[index % count].push(case);
    }
    groups.iter_mut().for_each(|group| group.sort_unstable());
    groups.sort();
    Ok(groups)
}

/// Splits `total` in proportion to `weights`, in whole numbers that add up to it.
pub fn apportion(total: u64, weights: &[u64]) -> Vec<u64> {
    let whole = u128::from(weights.iter().sum::<u64>().max(1));
    let (mut so_far, mut given) = (0, 0);
    let share = |&weight: &u64| {
        so_far += u128::from(weight);
        let due = (u128::from(total) * so_far / whole) as u64;
        due - std::mem::replace(&mut given, due)
    };
    weights.iter().map(share).collect()
}

#[cfg(test)]
mod tests {
    use super::{Candidate, apportion, group};

    #[test]
    fn every_group_of_any_few_cases_defeats_idleness_and_constants() {
        // Each digit in base 6 is a case: hard or not, with one of three behaviours.
        for (length, code) in
            (0..6).flat_map(|length| (0..6u32.pow(length)).map(move |code| (length, code)))
        {
            let digits = (0..length).map(|place| code / 6u32.pow(place) % 6);
            let cases: Vec<_> = digits
                .map(|digit| Candidate { is_hard: digit < 3, behaviour: digit % 3 })
                .collect();
            let is_fair = |group: &[usize]| {
                let varies =
                    group.iter().any(|&case| cases[case].behaviour != cases[group[0]].behaviour);
                varies && group.iter().any(|&case| cases[case].is_hard)
            };
            let all: Vec<usize> = (0..cases.len()).collect();
            let Ok(groups) = group(&cases) else {
                assert!(!is_fair(&all));
                continue;
            };
            assert!(groups.iter().all(|group| is_fair(group)));
            let mut members = groups.concat();
            members.sort_unstable();
            assert_eq!(members, all);
        }
    }

    #[test]
    fn shares_add_up_to_the_whole() {
        assert_eq!(apportion(100, &[1, 1, 0, 1]), [33, 33, 0, 34]);
    }
}
