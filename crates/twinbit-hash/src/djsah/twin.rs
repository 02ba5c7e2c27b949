//! The corrected equations as they are written, with a column for every row and the whole of S,
//! against the fast path.

use faer::linalg::solvers::{DenseSolveCore, Solve};
use faer::{Mat, Scale};
use twinbit_core::{Labels, Matrix, Silent};

use super::codes::signs;
use super::settings::Weights;
use super::{CodeStep, Djsah, solver};
use crate::linalg::{nearest_orthogonal, plus_identity, view, widen};
use crate::{Hasher, Preset, Training};

struct Plain {
    projections: Vec<Mat<f64>>,
    codes: Mat<f64>,
    objective: Vec<f64>,
}

fn inverse(matrix: Mat<f64>, ridge: f64) -> Mat<f64> {
    plus_identity(matrix.as_ref(), ridge).partial_piv_lu().inverse()
}

/// Eq. 3 with every row as an anchor, less the mean.
fn features(rows: &Matrix) -> Mat<f64> {
    let (x, n) = (widen(view(rows.rows())), rows.len());
    let distances = Mat::from_fn(n, n, |i, j| (x.row(i) - x.row(j)).norm_l2());
    let epsilon = distances.sum() / (n * n) as f64;
    let phi =
        Mat::from_fn(n, n, |i, j| (-distances[(i, j)].powi(2) / (2.0 * epsilon * epsilon)).exp());
    Mat::from_fn(n, n, |i, j| phi[(i, j)] - phi.row(i).sum() / n as f64)
}

fn plain(phi: &[Mat<f64>], l: &Mat<f64>, weights: &Weights) -> Plain {
    let (c, n) = l.shape();
    let (bits, k, t) = (weights.bits, weights.bits as f64, phi.len() as f64);
    let (l1, l2, l3, l4) =
        (weights.lambda1(n as f64), weights.lambda2, weights.lambda3, weights.lambda4);
    let theta = Scale(weights.theta);
    let cosine = |i, j| l.col(i).transpose() * l.col(j) / l.col(i).norm_l2() / l.col(j).norm_l2();
    let ks = Mat::from_fn(n, n, |i, j| k * (2.0 * cosine(i, j) - 1.0));
    let g = l * l.transpose();
    let fit_p = |y: &Mat<f64>| -> Vec<Mat<f64>> {
        phi.iter()
            .map(|phi| {
                Scale(l3) * y * phi.transpose() * inverse(Scale(l3) * phi * phi.transpose(), l4)
            })
            .collect()
    };
    let sum =
        |term: &dyn Fn(usize) -> Mat<f64>| (0..phi.len()).map(term).reduce(|a, b| a + b).unwrap();

    let (mut w, mut r) = solver::start(weights, c).unwrap();
    let mut p = fit_p(&(&r * &w * l));
    let mut b = signs(&(&r * &w * l));
    let (mut m, mut multiplier) = (b.clone(), Mat::<f64>::zeros(bits, n));
    let mut objective = Vec::new();
    for _ in 0..weights.iterations {
        let basis = |phi: &Mat<f64>| {
            phi * l.transpose() * w.transpose() * inverse(&w * &g * w.transpose(), l4)
        };
        let u: Vec<_> = phi.iter().map(basis).collect();

        let pull = |p: &[Mat<f64>]| {
            (Scale(l1) * &b * &ks + Scale(l2) * &b + Scale(l3) * sum(&|t| &p[t] * &phi[t]))
                * l.transpose()
        };
        let a = sum(&|t| u[t].transpose() * &u[t])
            + Scale(l1) * r.transpose() * &b * b.transpose() * &r;
        let a = plus_identity(a.as_ref(), l2 + t * l3);
        let right = sum(&|t| u[t].transpose() * &phi[t] * l.transpose()) + r.transpose() * pull(&p);
        let stacked = Mat::from_fn(bits * c, 1, |i, _| right[(i % bits, i / bits)]);
        let stacked = plus_identity(g.kron(&a).as_ref(), t * l4).partial_piv_lu().solve(&stacked);
        w = Mat::from_fn(bits, c, |i, j| stacked[(j * bits + i, 0)]);

        p = fit_p(&(&r * &w * l));
        r = nearest_orthogonal((pull(&p) * w.transpose()).as_ref()).unwrap();

        let y = &r * &w * l;
        let (linear, quadratic) =
            (Scale(l1) * &y * &ks + Scale(l2) * &y, Scale(l1) * &y * y.transpose());
        if weights.codes == CodeStep::Relaxed {
            b = inverse(quadratic, l2) * linear;
        } else {
            b = signs(&(Scale(2.0) * linear - &quadratic * &m + theta * &m - &multiplier));
            m = signs(&(theta * &b + &multiplier - &quadratic * &b));
            multiplier += theta * (&b - &m);
        }

        let view_terms = (0..phi.len()).map(|t| {
            (&phi[t] - &u[t] * &w * l).squared_norm_l2()
                + l3 * (&y - &p[t] * &phi[t]).squared_norm_l2()
                + l4 * (u[t].squared_norm_l2() + w.squared_norm_l2() + p[t].squared_norm_l2())
        });
        let alignment =
            l1 * (&ks - b.transpose() * &y).squared_norm_l2() + l2 * (&b - &y).squared_norm_l2();
        objective.push(view_terms.sum::<f64>() + alignment);
    }
    Plain {
        projections: p.iter().zip(phi).map(|(p, phi)| p * phi).collect(),
        codes: signs(&b),
        objective,
    }
}

#[test]
fn the_fast_path_agrees_with_the_plain_equations() {
    // Views, bits, labels a row, and settings. Small λ1 and λ2 let the other terms be seen.
    type Settings = &'static [(&'static str, &'static str)];
    let cases: [(usize, usize, usize, Settings); 6] = [
        (2, 16, 1, &[]),
        (2, 16, 3, &[]),
        (1, 3, 2, &[("lambda1", "0"), ("lambda2", "0.5"), ("lambda3", "0.3"), ("lambda4", "0.2")]),
        (
            3,
            12,
            3,
            &[
                ("lambda1", "0.001"),
                ("lambda2", "0.5"),
                ("lambda3", "0.3"),
                ("lambda4", "0.2"),
                ("theta", "0.5"),
            ],
        ),
        (2, 8, 2, &[("lambda2", "0")]),
        (2, 8, 2, &[("codes", "relaxed"), ("lambda2", "10")]),
    ];
    for (case, (views, bits, labels_a_row, changes)) in cases.into_iter().enumerate() {
        let mut rng = fastrand::Rng::with_seed(case as u64);
        let labels = Labels::from_rows(
            (0..60).map(|_| (0..labels_a_row).map(|_| rng.u8(..5).to_string()).collect::<Vec<_>>()),
        );
        let l =
            Mat::from_fn(5, 60, |class, row| f64::from(u8::from(labels.of(row).contains(&class))));
        let noisy = |view| {
            Matrix::from_fn(60, 6 + view, |row, column| l[(column % 5, row)] as f32 + rng.f32())
        };
        let rows: Vec<Matrix> = (0..views).map(noisy).collect();
        let mut settings =
            Djsah { bits, preset: Preset::Paper, iterations: Some(6), ..Djsah::default() };
        changes.iter().for_each(|(name, value)| settings.set(name, value).unwrap());

        let sources: Vec<_> = rows.iter().map(|rows| rows as _).collect();
        let fast = settings
            .fit(Training { views: &sources, labels: Some(&labels), groups: None }, &Silent)
            .unwrap();
        let plain = plain(
            &rows.iter().map(features).collect::<Vec<_>>(),
            &l,
            &settings.weights(labels_a_row > 1),
        );

        assert_eq!(fast.objective().len(), 6);
        for (fast, plain) in fast.objective().iter().zip(&plain.objective) {
            assert!((fast / plain - 1.0).abs() < 1e-4, "case {case}: {fast} against {plain}");
        }
        let codes = fast.learned_codes(&labels).unwrap();
        assert!(
            (0..60).all(|row| codes.signs(row).map(f64::from).eq(plain
                .codes
                .col(row)
                .iter()
                .copied())),
            "case {case}"
        );
        for (number, (rows, plain)) in rows.iter().zip(&plain.projections).enumerate() {
            let fast = widen(view(fast.probe(number, 0, rows.rows()).unwrap().rows()));
            assert!((fast.transpose() - plain).norm_l2() < 1e-3 * plain.norm_l2(), "case {case}");
        }
    }
}
