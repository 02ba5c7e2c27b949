//! Additive codes through the public interface.

use twinbit_core::vector::dot;
use twinbit_core::{Matrix, Rows, Silent};
use twinbit_hash::additive::{Additive, AdditiveModel};
use twinbit_hash::{Error, Hasher, model};

/// Rows whose columns have the spreads that `spread` gives.
fn cloud(seed: u64, count: usize, spread: impl Fn(usize) -> f32) -> Matrix {
    let mut rng = fastrand::Rng::with_seed(seed);
    Matrix::from_fn(count, 48, |_, column| 0.1 + (rng.f32() - rng.f32()) * spread(column))
}

fn falling(column: usize) -> f32 {
    1.0 / (1.0 + column as f32 / 4.0)
}

fn fit(bits: usize, views: &[Rows]) -> AdditiveModel {
    Additive { bits, ..Additive::default() }.fit(views, &Silent).unwrap()
}

/// The squared error of decoding `rows`, in the columns from `first` on.
fn error(model: &AdditiveModel, rows: &Matrix, first: usize) -> f32 {
    let decoded = model.decode(0, &model.encode(0, rows.rows()).unwrap()).unwrap();
    let pairs = rows.values().iter().zip(decoded.values()).enumerate();
    pairs.filter(|(i, _)| i % rows.width() >= first).map(|(_, (a, b))| (a - b).powi(2)).sum()
}

#[test]
fn more_bits_fit_unseen_rows_better_even_beyond_the_width() {
    let (train, unseen) = (cloud(1, 2000, falling), cloud(2, 300, falling));
    let errors = [12, 48, 96, 192].map(|bits| error(&fit(bits, &[train.rows()]), &unseen, 0));
    assert!(errors.windows(2).all(|pair| pair[1] < 0.5 * pair[0]), "{errors:?}");
}

#[test]
fn codes_are_most_exact_where_the_queries_look() {
    let (train, unseen) = (cloud(1, 2000, |_| 1.0), cloud(2, 300, |_| 1.0));
    let queries = cloud(3, 100, |column| if column >= 44 { 3.0 } else { 0.01 });
    let alone = error(&fit(32, &[train.rows()]), &unseen, 44);
    let guided = error(&fit(32, &[train.rows(), queries.rows()]), &unseen, 44);
    assert!(guided < 0.5 * alone, "{guided} against {alone}");
}

#[test]
fn weighted_scores_differ_as_the_decoded_dot_products_do() {
    let (images, texts) = (cloud(1, 500, falling), cloud(2, 100, |_| 1.0));
    let model = fit(40, &[images.rows(), texts.rows()]);
    let codes = model.encode(0, images.rows()).unwrap();
    let decoded = model.decode(0, &codes).unwrap();
    let weights = model.probe(1, 0, texts.rows()).unwrap();
    let gap = |row| {
        dot(decoded.row(row), texts.row(0))
            - dot(&codes.signs(row).collect::<Vec<_>>(), weights.row(0))
    };
    assert!((1..500).all(|row| (gap(row) - gap(0)).abs() < 1e-4));
}

#[test]
fn degenerate_views_give_no_nan() {
    let (one, same, none) = (cloud(1, 1, falling), cloud(1, 100, |_| 0.0), cloud(1, 0, falling));
    let model = fit(70, &[one.rows(), same.rows(), none.rows(), cloud(1, 3, falling).rows()]);
    for view in 0..4 {
        assert_eq!(model.probe(0, view, one.rows()).unwrap().rows().first_non_finite(), None);
        assert_eq!(model.encode(view, same.rows()).unwrap().len(), 100);
    }
    assert!(error(&model, &one, 0) < 1e-10);
}

#[test]
fn bad_input_is_named() {
    let mut rows = cloud(1, 10, falling);
    let model = fit(8, &[rows.rows()]);
    assert!(matches!(model.encode(1, rows.rows()), Err(Error::NoSuchView { view: 1, views: 1 })));
    assert!(matches!(model.encode(0, Rows::single(&[0.0])), Err(Error::Width { found: 1, .. })));
    rows.row_mut(7)[3] = f32::NAN;
    let refusal = Additive::default().fit(&[rows.rows()], &Silent).err();
    assert!(matches!(refusal, Some(Error::NotFinite { view: 0, row: 7 })));
}

#[test]
fn a_stored_model_gives_the_same_codes_and_damage_is_noticed() {
    let rows = cloud(1, 200, falling);
    let model = fit(20, &[rows.rows()]);
    let mut bytes = model::to_bytes(&model, &["image"]);
    assert_eq!(
        bytes,
        model::to_bytes(&fit(20, &[rows.rows()]), &["image"]),
        "fitting is repeatable"
    );
    let read = model::from_bytes(&bytes).unwrap().model;
    assert_eq!(read.encode(0, rows.rows()).unwrap(), model.encode(0, rows.rows()).unwrap());
    bytes[500] ^= 1;
    assert!(matches!(model::from_bytes(&bytes), Err(Error::Stored(_))));
}
