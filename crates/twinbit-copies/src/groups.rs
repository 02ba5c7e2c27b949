//! From pairs to groups.

/// The groups of at least two that `pairs` of numbers below `count` form, each in rising order.
pub fn connected(count: usize, pairs: impl IntoIterator<Item = [usize; 2]>) -> Vec<Vec<usize>> {
    let mut leaders: Vec<usize> = (0..count).collect();
    let find = |leaders: &mut [usize], mut member: usize| {
        while leaders[member] != member {
            leaders[member] = leaders[leaders[member]];
            member = leaders[member];
        }
        member
    };
    for pair in pairs {
        let [a, b] = pair.map(|member| find(&mut leaders, member));
        leaders[a.max(b)] = a.min(b);
    }
    let mut members: Vec<_> =
        (0..count).map(|member| (find(&mut leaders, member), member)).collect();
    members.sort_unstable();
    let groups = members.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() > 1);
    groups.map(|group| group.iter().map(|&(_, member)| member).collect()).collect()
}

#[test]
fn chains_form_one_group() {
    assert_eq!(connected(7, [[5, 3], [6, 1], [0, 3], [2, 2]]), [vec![0, 3, 5], vec![1, 6]]);
}
