//! Algorithm 1, on sums. It minimises Eq. 37 over T views, with V = R W and G = L Lᵀ:
//!
//! Σₜ |φₜ − Uₜ W L|² + λ1 |k S − Bᵀ V L|² + λ2 |B − V L|² + λ3 Σₜ |V L − Pₜ φₜ|²
//! + λ4 Σₜ (|Uₜ|² + |W|²) + λ3 Σₜ ρₜ |Pₜ|², where the paper's ridge ρₜ is λ4 / λ3.
//!
//! Rows with the same labels share a code, so L and B have a column for each label set, weighted
//! by its count. With Fₜ = φₜ Lᵀ, the best Uₜ is Fₜ Zᵀ and the best Pₜ is V Aₜ, where Z and the
//! ridge classifier Aₜ are small or fixed. So neither Uₜ nor Pₜ is formed in the loop.

use std::collections::{BTreeMap, BTreeSet};

use faer::linalg::solvers::Solve;
use faer::{Col, Mat, MatRef, Scale};
use twinbit_core::Labels;

use super::codes::CodeState;
use super::settings::{CodeStep, Weights};
use crate::Error;
use crate::linalg::{eigen, gaussian, nearest_orthogonal, plus_identity, ridge_factor};

/// Descent stops once an iteration lowers the objective by less than this share.
const TOLERANCE: f64 = 1e-7;

/// The label sets among `rows`, with their counts.
pub(super) fn count_sets(labels: &Labels, rows: &[usize]) -> BTreeMap<Vec<String>, u64> {
    let mut counts = vec![0; labels.sets().len()];
    rows.iter().for_each(|&row| counts[labels.set_of(row)] += 1);
    let present = labels.sets().iter().zip(counts).filter(|&(_, count)| count > 0);
    present.map(|(set, count)| (labels.named(set), count)).collect()
}

/// What the labels contribute.
pub(super) struct Problem {
    pub classes: Vec<String>,
    pub rows: f64,
    /// How many rows have each label set.
    pub counts: Col<f64>,
    /// L 1.
    pub class_counts: Col<f64>,
    /// L, with a column for each label set.
    pub labels: Mat<f64>,
    /// G.
    pub gram: Mat<f64>,
    /// L S = 2 (L L̃ᵀ) L̃ − (L 1) 1ᵀ, so that S itself is never formed.
    similarity: Mat<f64>,
    /// |S|².
    similarity_norm: f64,
}

impl Problem {
    pub fn new(sets: &BTreeMap<Vec<String>, u64>) -> Self {
        let classes: Vec<String> =
            sets.keys().flatten().collect::<BTreeSet<_>>().into_iter().cloned().collect();
        let counts = Col::from_iter(sets.values().map(|&count| count as f64));
        let mut labels = Mat::zeros(classes.len(), sets.len());
        let mut unit = labels.clone();
        for (column, set) in sets.keys().enumerate() {
            for class in set.iter().filter_map(|name| classes.binary_search(name).ok()) {
                labels[(class, column)] = 1.0;
                unit[(class, column)] = (set.len() as f64).sqrt().recip();
            }
        }
        let (rows, class_counts) = (counts.sum(), &labels * &counts);
        let weighted = &labels * counts.as_diagonal();
        let mut similarity = Scale(2.0) * (&weighted * unit.transpose()) * &unit;
        similarity.col_iter_mut().for_each(|mut column| column -= &class_counts);
        let similarity_norm = 4.0
            * (&unit * counts.as_diagonal() * unit.transpose()).squared_norm_l2()
            - 4.0 * (&unit * &counts).squared_norm_l2()
            + rows * rows;
        let gram = weighted * labels.transpose();
        Self { classes, rows, counts, class_counts, labels, gram, similarity, similarity_norm }
    }
}

/// What one view contributes.
#[derive(serde::Serialize, serde::Deserialize)]
pub(super) struct Regression {
    /// Aₜᵀ = (φφᵀ + ρ I)⁻¹ F, with a column for each class.
    #[serde(with = "crate::model::f64_columns")]
    pub classifier: Mat<f64>,
    /// F.
    #[serde(with = "crate::model::f64_columns")]
    cross: Mat<f64>,
    /// |φ|².
    energy: f64,
}

impl Regression {
    /// `scatter` is the lower triangle of φφᵀ.
    pub fn solve(scatter: &Mat<f64>, cross: Mat<f64>, ridge: f64) -> Result<Self, Error> {
        let classifier = ridge_factor(scatter.as_ref(), ridge)?.solve(&cross);
        Ok(Self { classifier, cross, energy: scatter.diagonal().column_vector().sum() })
    }
}

pub(super) struct Solution {
    /// The V of the last P step, so that Pₜ = V Aₜ.
    pub class_codes: Mat<f64>,
    /// B, with a column for each label set.
    pub codes: Mat<f64>,
    pub objective: Vec<f64>,
}

fn inner(a: &Mat<f64>, b: &Mat<f64>) -> f64 {
    faer::zip!(a, b).map(|faer::unzip!(a, b)| a * b).sum()
}

/// The random start of W and R. The codes start as the signs of R W L.
///
/// With one label a row, the iterations barely move the codes, so the start matters. An even start,
/// with orthogonal columns and each row positive for half of the classes, keeps the classes farthest
/// apart. An uneven one has bits that fire for a less likely class too, which can say more of a row.
pub(super) fn start(weights: &Weights, classes: usize) -> Result<(Mat<f64>, Mat<f64>), Error> {
    let (mut rng, bits) = (fastrand::Rng::with_seed(weights.seed), weights.bits);
    let random = Mat::from_fn(bits, classes, |_, _| f64::from(gaussian(&mut rng)));
    if !weights.even_start {
        return Ok((random, Mat::identity(bits, bits)));
    }
    let mut w = Scale((bits.max(classes) as f64).sqrt()) * nearest_orthogonal(random.as_ref())?;
    for row in w.row_iter_mut() {
        let mut sorted: Vec<f64> = row.as_ref().iter().copied().collect();
        sorted.sort_by(f64::total_cmp);
        let cut = (sorted[(classes / 2).saturating_sub(1)] + sorted[classes / 2]) / 2.0;
        row.iter_mut().for_each(|value| *value -= cut);
    }
    Ok((w, Mat::identity(bits, bits)))
}

pub(super) fn solve(
    problem: &Problem,
    views: &[&Regression],
    weights: &Weights,
) -> Result<Solution, Error> {
    let &Weights { lambda2, lambda3, lambda4, .. } = weights;
    let lambda1 = weights.lambda1(problem.rows);
    let (k, t, g) = (weights.bits as f64, views.len() as f64, &problem.gram);
    let classes = problem.classes.len();
    let sum = |term: fn(&Regression) -> Mat<f64>| {
        views.iter().fold(Mat::zeros(classes, classes), |sum, view| sum + term(view))
    };
    // Σ Fₜᵀ Fₜ and Σ Aₜ Fₜ.
    let e = sum(|view| view.cross.transpose() * &view.cross);
    let h = sum(|view| view.classifier.transpose() * &view.cross);
    let (g_values, g_vectors) = eigen(g.as_ref())?;
    // The terms that are linear in both B and V are −2 tr(Bᵀ V pull).
    let pull = Scale(lambda1 * k) * &problem.similarity + Scale(lambda2) * &problem.labels;
    let constant = views.iter().map(|view| view.energy).sum::<f64>()
        + lambda1 * k * k * problem.similarity_norm;

    let (mut w, mut r) = start(weights, classes)?;
    let mut v_of_p = &r * &w;
    let mut state = CodeState::new(&v_of_p * &problem.labels);
    // B Bᵀ, and λ1 k B S Lᵀ + λ2 B Lᵀ.
    let code_sums = |b: &Mat<f64>| {
        let weighted = b * problem.counts.as_diagonal();
        (&weighted * b.transpose(), weighted * pull.transpose())
    };
    let (mut bb, mut b_pull) = code_sums(&state.b);
    let mut objective: Vec<f64> = Vec::new();

    for _ in 0..weights.iterations {
        // Eq. 17: Z = (W G Wᵀ + λ4 I)⁻¹ W.
        let z = ridge_factor((&w * g * w.transpose()).as_ref(), lambda4)?.solve(&w);
        let (uf, uu) = (&z * &e, &z * &e * z.transpose());

        // Eq. 20: A W G + T λ4 W = C, solved in the eigenbases of A and G. G may be singular.
        let a = plus_identity(
            (&uu + Scale(lambda1) * r.transpose() * &bb * &r).as_ref(),
            lambda2 + t * lambda3,
        );
        let c = &uf + r.transpose() * (&b_pull + Scale(lambda3) * &v_of_p * &h);
        w = solve_two_sided(a.as_ref(), (&g_values, &g_vectors), t * lambda4, &c)?;

        // Eq. 23.
        v_of_p = &r * &w;
        let pf = &v_of_p * &h;

        // In place of Eq. 27, which inverts a singular matrix: the nearest orthogonal R. It ignores
        // the quadratic λ1 term, so descent first checks that it helps.
        let linear = &b_pull + Scale(lambda3) * &pf;
        let cost = |v: Mat<f64>| lambda1 * inner(&(&bb * &v), &(&v * g)) - 2.0 * inner(&v, &linear);
        let rotation = nearest_orthogonal((&linear * w.transpose()).as_ref())?;
        if weights.codes != CodeStep::Descent || cost(&rotation * &w) < cost(v_of_p.clone()) {
            r = rotation;
        }

        let v = &r * &w;
        let vg = &v * g;
        state.step(&(&v * &pull), &(Scale(lambda1) * &vg * v.transpose()), weights)?;
        (bb, b_pull) = code_sums(&state.b);

        let factorisation = inner(&(&uu * &w), &(&w * g)) - 2.0 * inner(&uf, &w);
        let alignment = lambda1 * inner(&(&bb * &v), &vg) - 2.0 * inner(&v, &b_pull)
            + lambda2 * (bb.diagonal().column_vector().sum() + inner(&v, &vg));
        // |Pₜ φₜ|² + ρₜ |Pₜ|² equals tr(Pₜ Fₜ Vᵀ) for the V that Pₜ was fitted to.
        let hashing = lambda3 * (t * inner(&v, &vg) - 2.0 * inner(&v, &pf) + inner(&v_of_p, &pf));
        let penalty = lambda4 * (uu.diagonal().column_vector().sum() + t * w.squared_norm_l2());
        let value = constant + factorisation + alignment + hashing + penalty;
        let has_settled =
            objective.last().is_some_and(|last| last - value < TOLERANCE * value.abs());
        objective.push(value);
        if has_settled && weights.codes == CodeStep::Descent {
            break;
        }
    }
    Ok(Solution { class_codes: v_of_p, codes: state.b, objective })
}

/// The W with A W G + `shift` W = C, given the eigenvalues and eigenvectors of G.
fn solve_two_sided(
    a: MatRef<f64>,
    (g_values, g_vectors): (&Vec<f64>, &Mat<f64>),
    shift: f64,
    c: &Mat<f64>,
) -> Result<Mat<f64>, Error> {
    let (a_values, a_vectors) = eigen(a)?;
    let rotated = a_vectors.transpose() * c * g_vectors;
    // C is zero along G's null space but for rounding, which a tiny `shift` would blow up.
    let floor = 1e-12 * g_values[0];
    let divide = |i: usize, j: usize| match g_values[j] > floor {
        true => rotated[(i, j)] / (a_values[i].max(0.0) * g_values[j] + shift),
        false => 0.0,
    };
    Ok(&a_vectors * Mat::from_fn(c.nrows(), c.ncols(), divide) * g_vectors.transpose())
}
