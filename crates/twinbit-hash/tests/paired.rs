//! DJSAH and the other methods for paired rows, through the public interface.

use twinbit_core::{Labels, Matrix, RowSource, Silent, Subset};
use twinbit_hash::djsah::{Djsah, DjsahModel, Sums};
use twinbit_hash::{Error, Fit, Hasher, Method, Preset, Training, model};
use twinbit_index::Codes;

struct Data {
    views: [Matrix; 2],
    labels: Labels,
}

/// Two noisy views of `labels_a_row` of five classes. Rows are sorted by their first class.
fn data(count: usize, labels_a_row: usize) -> Data {
    let mut rng = fastrand::Rng::with_seed(1);
    let classes = |row| {
        [row * 5 / count]
            .into_iter()
            .chain((1..labels_a_row).map(|_| rng.usize(..5)))
            .map(|class| class.to_string())
            .collect::<Vec<_>>()
    };
    let labels = Labels::from_rows((0..count).map(classes));
    let mut entry =
        |row, column| f32::from(u8::from(labels.of(row).contains(&(column % 5)))) + rng.f32();
    Data { views: [9, 14].map(|width| Matrix::from_fn(count, width, &mut entry)), labels }
}

impl Data {
    fn with<T>(
        &self,
        rows: impl IntoIterator<Item = usize>,
        action: impl FnOnce(Training) -> T,
    ) -> T {
        let indices: Vec<usize> = rows.into_iter().collect();
        let [first, second] =
            [0, 1].map(|view| Subset { source: &self.views[view], indices: &indices });
        action(Training {
            views: &[&first, &second],
            labels: Some(&self.labels.select(&indices)),
            groups: None,
        })
    }

    fn fit(&self, method: &str) -> Result<Fit, Error> {
        self.with(0..self.labels.len(), |training| {
            Method::named(method, Preset::Default)?.fit(24, 0, training, &Silent)
        })
    }
}

fn assert_alike(a: &dyn Hasher, b: &dyn Hasher, rows: &Matrix) {
    let [a, b] = [a, b].map(|model| model.probe(0, 1, rows.rows()).unwrap());
    let largest = a.values().iter().fold(0.0, |largest, value| value.abs().max(largest));
    assert!(a.values().iter().zip(b.values()).all(|(a, b)| (a - b).abs() < 1e-3 * largest));
}

#[test]
fn merged_shards_and_later_rows_give_the_model_of_all_rows() {
    let data = data(3000, 1);
    let plan = data
        .with(0..3000, |all| {
            Djsah { preset: Preset::Paper, anchors: Some(50), ..Djsah::default() }
                .plan(all, &Silent)
        })
        .unwrap();
    let sums = |rows| {
        let mut sums = plan.clone();
        data.with(rows, |shard| sums.add(shard, &Silent)).unwrap();
        sums
    };
    let whole = sums(0..3000).solve().unwrap();

    // The first shard lacks two of the classes.
    let mut merged = Sums::from_bytes(&sums(1700..3000).to_bytes()).unwrap();
    merged.merge(&sums(0..1700)).unwrap();
    assert_alike(&whole, &merged.solve().unwrap(), &data.views[0]);

    let early: DjsahModel = sums(0..1700).solve().unwrap();
    assert_eq!(early.classes().len(), 3);
    let stored = model::from_bytes(&model::to_bytes(&early, &["a", "b"])).unwrap().model;
    let continued = data.with(1700..3000, |late| Fit::continued(stored, late, &Silent)).unwrap();
    assert_alike(&whole, &*continued.model, &data.views[0]);

    let other = data.with(0..3000, |all| {
        Djsah { seed: 1, preset: Preset::Paper, ..Djsah::default() }.plan(all, &Silent)
    });
    assert!(sums(0..9).merge(&other.unwrap()).is_err());
}

#[test]
fn the_default_never_raises_the_objective() {
    for labels_a_row in [1, 3] {
        let objective = data(400, labels_a_row).fit("djsah").unwrap().objective;
        assert!(
            objective.len() > 1
                && objective.windows(2).all(|pair| pair[1] <= pair[0] * (1.0 + 1e-9)),
            "{objective:?}"
        );
    }
}

#[test]
fn every_method_brings_a_class_together_and_survives_storage() {
    let data = data(300, 1);
    for method in Method::names().filter(|&name| name != "additive") {
        let mut fit = data.fit(method).unwrap();
        let queries =
            Codes::from_signs(fit.model.probe(0, 1, data.views[0].rows()).unwrap().rows()).unwrap();
        let codes = [queries, fit.model.encode(1, data.views[1].rows()).unwrap()];
        let distance = |shift: usize| -> u32 {
            let pairs = (0..300)
                .flat_map(|row| codes[0].code(row).iter().zip(codes[1].code((row + shift) % 300)));
            pairs.map(|(a, b)| (a ^ b).count_ones()).sum()
        };
        assert!(10 * distance(1) < 9 * distance(100), "{method}");
        fit.model.drop_training_state();
        let stored = model::from_bytes(&model::to_bytes(&*fit.model, &["a", "b"])).unwrap();
        assert_eq!((stored.model.method(), stored.views.join("")), (method, "ab".into()));
        assert_eq!(stored.model.encode(1, data.views[1].rows()).unwrap(), codes[1]);
        assert!(data.with(0..9, |more| Fit::continued(stored.model, more, &Silent)).is_err());
    }
}

#[test]
fn awkward_data_gives_no_nan() {
    for count in [4, 40, 200] {
        // Unlabelled rows, two labels that always coincide, a constant view and enormous values.
        let labels =
            Labels::from_rows((0..count).map(|row| [&["a", "twin"][..], &["b"], &[]][row % 3]));
        let views = [
            Matrix::from_fn(count, 3, |_, _| 7.0),
            Matrix::from_fn(count, 4, |row, _| 1e6 + 1e5 * (row % 3) as f32),
        ];
        let data = Data { views, labels };
        for method in Method::names().filter(|&name| name != "additive") {
            let model = data.fit(method).unwrap_or_else(|error| panic!("{method}: {error}")).model;
            for (view, rows) in data.views.iter().enumerate() {
                assert_eq!(
                    model.probe(view, 0, rows.rows()).unwrap().rows().first_non_finite(),
                    None,
                    "{method}"
                );
            }
        }
    }
}

#[test]
fn bad_training_data_is_named() {
    let mut data = data(100, 1);
    let refusal = |views: &[&dyn RowSource], labels| {
        Djsah::default()
            .fit(Training { views, labels, groups: None }, &Silent)
            .err()
            .unwrap()
            .to_string()
    };
    assert!(refusal(&[&data.views[0]], None).contains("labels"));
    assert!(refusal(&[&Matrix::zeros(99, 2)], Some(&data.labels)).contains("[99, 100]"));
    let one_class = Labels::from_rows([["a"]; 100]);
    assert!(refusal(&[&data.views[0]], Some(&one_class)).contains("two classes"));
    data.views[1].row_mut(42)[0] = f32::NAN;
    assert!(matches!(data.fit("djsah"), Err(Error::NotFinite { view: 1, row: 42 })));
    for (name, value) in [("lambda1", "-1"), ("theta", "nan"), ("scaling", "log"), ("anchors", "0")]
    {
        assert!(Djsah::default().set(name, value).unwrap_err().to_string().contains(name));
    }
}
