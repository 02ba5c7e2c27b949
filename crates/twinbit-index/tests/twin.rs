//! Every kernel that this machine can run, against the plain computation.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use twinbit_core::{Matrix, Rows};
use twinbit_index::{Codes, Error, Index, Kernel, MAX_BITS, Neighbor, Scored, Search};

/// Random codes drawn from `distinct` different ones, so that ties can be made common.
fn random_codes(rng: &mut fastrand::Rng, count: usize, bits: usize, distinct: usize) -> Codes {
    let pool = Matrix::from_fn(distinct, bits, |_, _| rng.f32() - 0.5);
    let picks: Vec<usize> = (0..count).map(|_| rng.usize(..distinct)).collect();
    Codes::from_signs(pool.rows().select(&picks).rows()).unwrap()
}

/// Weights of one size, of very different sizes, with many ties, and all zero.
fn random_weights(rng: &mut fastrand::Rng, count: usize, bits: usize) -> Matrix {
    Matrix::from_fn(count, bits, |row, _| match row % 4 {
        0 => rng.f32() - 0.5,
        1 => f32::from(rng.i8(..)) * 2f32.powi(rng.i32(-8..8)),
        2 => f32::from(rng.i8(-1..=1)),
        _ => 0.0,
    })
}

fn plain_nearest(codes: &Codes, query: &[u8], Case { k, keep, id, .. }: Case) -> Vec<Neighbor> {
    let distance = |code: &[u8]| code.iter().zip(query).map(|(a, b)| (a ^ b).count_ones()).sum();
    let all =
        (0..).map(id).zip(codes.iter()).map(|(id, code)| Neighbor { id, distance: distance(code) });
    let mut hits: Vec<_> = all.filter(|hit| keep(hit.id)).collect();
    hits.sort_by_key(|hit| (hit.distance, hit.id));
    hits.truncate(k);
    hits
}

fn plain_best(codes: &Codes, weights: &[f32], Case { k, keep, id, .. }: Case) -> Vec<Scored> {
    let score = |row| codes.signs(row).zip(weights).map(|(b, w)| f64::from(b * w)).sum::<f64>();
    let all = (0..codes.len()).map(|row| Scored { id: id(row as u64), score: score(row) as f32 });
    let mut hits: Vec<_> = all.filter(|hit| keep(hit.id)).collect();
    hits.sort_by(|a, b| b.score.partial_cmp(&a.score).unwrap().then(a.id.cmp(&b.id)));
    hits.truncate(k);
    hits
}

#[derive(Clone, Copy)]
struct Case {
    /// The id of each position.
    id: fn(u64) -> u64,
    seed: u64,
    bits: usize,
    count: usize,
    distinct: usize,
    queries: usize,
    k: usize,
    keep: fn(u64) -> bool,
}

const CASE: Case = Case {
    id: |position| position,
    seed: 1,
    bits: 64,
    count: 300,
    distinct: 300,
    queries: 2,
    k: 5,
    keep: |_| true,
};

fn check(case @ Case { id, seed, bits, count, distinct, queries, k, keep }: Case) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let codes = random_codes(&mut rng, count, bits, distinct);
    let packed = random_codes(&mut rng, queries, bits, queries.max(1));
    let weights = random_weights(&mut rng, queries, bits);
    let mut index = Index::new(bits).unwrap();
    let (early, late) = codes.bytes().split_at(rng.usize(..=count) * codes.code_bytes());
    for part in [early, late] {
        let part = Codes::new(part.to_vec(), bits).unwrap();
        let ids: Vec<u64> = (index.len() as u64..).take(part.len()).map(id).collect();
        index.add_with_ids(&part, &ids).unwrap();
    }

    let nearest: Vec<_> = packed.iter().map(|q| plain_nearest(&codes, q, case)).collect();
    let best: Vec<_> = weights.rows().iter().map(|w| plain_best(&codes, w, case)).collect();
    for kernel in Kernel::available() {
        let search = Search::top(k).filter(&keep).kernel(kernel);
        let context = format!("{} with {bits} bits", kernel.name());
        assert_eq!(index.nearest(&packed, &search).unwrap(), nearest, "{context}");
        assert_eq!(index.best(weights.rows(), &search).unwrap(), best, "{context}");

        // A bound that some hit meets exactly.
        let Some(radius) = nearest.iter().flatten().last().map(|hit| hit.distance) else {
            continue;
        };
        let least = best[0][best[0].len() / 2].score;
        let (mut within, mut above) = (nearest.clone(), best.clone());
        within.iter_mut().for_each(|hits| hits.retain(|hit| hit.distance <= radius));
        above.iter_mut().for_each(|hits| hits.retain(|hit| hit.score >= least));
        assert_eq!(index.within(&packed, radius, &search).unwrap(), within, "{context}");
        assert_eq!(index.above(weights.rows(), least, &search).unwrap(), above, "{context}");
    }
}

fn scattered(position: u64) -> u64 {
    position.wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn scans_equal_the_plain_computation(
        seed: u64,
        bits in prop_oneof![1..80usize, 240..270usize, Just(768)],
        count in 0..1500usize,
        distinct in prop_oneof![1..5usize, Just(1500)],
        queries in 0..6usize,
        k in prop_oneof![0..20usize, 100..2000usize, Just(usize::MAX)],
        sparse: bool,
        shuffled: bool,
    ) {
        let keep: fn(u64) -> bool = if sparse { |id| id % 100 == 7 } else { |_| true };
        let id = if shuffled { scattered } else { CASE.id };
        check(Case { id, seed, bits, count, distinct, queries, k, keep });
    }
}

#[test]
fn every_length_in_bytes_is_right() {
    for bits in (8..=MAX_BITS).step_by(8).chain([12, 1543]) {
        check(Case { bits, count: 70, distinct: 70, ..CASE });
    }
}

#[test]
fn the_largest_distance_does_not_overflow() {
    for bits in [248, 256, MAX_BITS] {
        let mut index = Index::new(bits).unwrap();
        index.add(&Codes::new(vec![0; bits / 8], bits).unwrap()).unwrap();
        let ones = Codes::new(vec![0xff; bits / 8], bits).unwrap();
        for kernel in Kernel::available() {
            let search = Search::top(1).kernel(kernel);
            assert_eq!(index.nearest(&ones, &search).unwrap()[0][0].distance, bits as u32);
            let best = index.best(Rows::single(&vec![1.0; bits]), &search).unwrap();
            assert_eq!(best[0][0].score, -(bits as f32));
        }
    }
}

#[test]
fn threads_share_codes_and_queries_without_changing_results() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    pool.install(|| {
        check(Case { bits: 768, count: 70_000, distinct: 500, queries: 1, k: 300, ..CASE });
        check(Case { bits: 1024, count: 60_000, distinct: 500, id: scattered, ..CASE });
        check(Case { bits: 128, count: 40_000, distinct: 40_000, queries: 13, ..CASE });
        check(Case { count: 6000, distinct: 6000, queries: 150, ..CASE });
    });
}

#[test]
fn a_named_pool_helps_and_changes_no_result() {
    let mut rng = fastrand::Rng::with_seed(1);
    let codes = random_codes(&mut rng, 3000, 64, 3000);
    let mut index = Index::new(64).unwrap();
    index.add(&codes).unwrap();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let is_in_no_other_pool = |_| rayon::current_thread_index() == pool.current_thread_index();
    let search = Search::top(CASE.k).filter(&is_in_no_other_pool).pool(&pool);
    let plain = codes.iter().take(400).map(|query| plain_nearest(&codes, query, CASE));
    assert_eq!(index.nearest(&codes, &search).unwrap()[..400], plain.collect::<Vec<_>>());
}

#[test]
fn a_sample_that_holds_all_the_good_codes_loses_none_of_the_rest() {
    let (ones, query) = (Codes::new(vec![0xff], 8).unwrap(), [1.0; 8]);
    for good_block in 0..8 {
        let is_good = |position: usize| position / 256 == good_block && position % 256 < 90;
        let bytes = (0..2048).map(|position| if is_good(position) { 0xff } else { 0 }).collect();
        let (codes, mut index) = (Codes::new(bytes, 8).unwrap(), Index::new(8).unwrap());
        index.add(&codes).unwrap();
        let (case, search) = (Case { k: 100, ..CASE }, Search::top(100));
        assert_eq!(index.nearest(&ones, &search).unwrap(), [plain_nearest(&codes, &[0xff], case)]);
        let best = index.best(Rows::single(&query), &search).unwrap();
        assert_eq!(best, [plain_best(&codes, &query, case)]);
    }
}

#[test]
fn extreme_weights_are_ranked_right() {
    let mut rng = fastrand::Rng::with_seed(1);
    let codes = random_codes(&mut rng, 600, 72, 600);
    let mut index = Index::new(72).unwrap();
    index.add(&codes).unwrap();
    for size in [f32::from_bits(1), 1e-30, 1e30, f32::MAX / 4.0] {
        let weights: Vec<f32> = (0..72).map(|_| f32::from(rng.i8(-3..=3)) * size).collect();
        let found = index.best(Rows::single(&weights), &Search::top(CASE.k)).unwrap();
        assert_eq!(found, [plain_best(&codes, &weights, CASE)], "weights of {size}");
    }
}

#[test]
fn bad_queries_are_refused() {
    let index = Index::new(16).unwrap();
    let search = Search::top(1);
    let short = Codes::new(vec![0], 8).unwrap();
    assert!(matches!(index.nearest(&short, &search), Err(Error::Width { found: 8, .. })));
    let weights = Rows::single(&[f32::NAN; 16]);
    assert!(matches!(index.best(weights, &search), Err(Error::NotFinite(0))));
}
