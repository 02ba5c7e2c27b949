//! A fit that goes on from kept steps ends with the model of an unbroken one.

use std::sync::Mutex;

use twinbit_core::{Labels, Matrix, Progress, Silent};
use twinbit_hash::{Method, Preset, Training};

/// Each step that was kept, in order.
#[derive(Default)]
struct Kept(Mutex<Vec<(String, Vec<u8>)>>);

impl Progress for Kept {
    fn recall(&self, step: &str) -> Option<Vec<u8>> {
        self.0.lock().unwrap().iter().rfind(|kept| kept.0 == step).map(|kept| kept.1.clone())
    }

    fn keep(&self, step: &str, result: &dyn Fn() -> Vec<u8>) {
        self.0.lock().unwrap().push((step.into(), result()));
    }
}

#[test]
fn a_fit_resumes_after_any_step_and_repeats_none() {
    let mut rng = fastrand::Rng::with_seed(0);
    let mut value = |row: usize, column| rng.f32() + f32::from(u8::from(row % 3 == column));
    let views = [(); 2].map(|()| Matrix::from_fn(9000, 4, &mut value));
    let labels = Labels::from_rows((0..9000).map(|row| [(row % 3).to_string()]));
    let training = Training { views: &[&views[0], &views[1]], labels: Some(&labels), groups: None };
    let settings: [(&str, &[_]); 3] = [
        ("additive", &[]),
        ("djsah", &[("anchors", "12")]),
        ("scmh", &[("hidden", "4"), ("iterations", "1"), ("tuning", "1")]),
    ];
    for (name, settings) in settings {
        let mut method = Method::named(name, Preset::Default).unwrap();
        settings.iter().for_each(|(name, value)| method.set(name, value).unwrap());
        let fit = |progress: &dyn Progress| {
            method.fit(16, 0, training, progress).unwrap().model.parameters()
        };
        let (unbroken, all) = (fit(&Silent), Kept::default());
        fit(&all);
        let steps = all.0.into_inner().unwrap();
        assert!(steps.len() > 1, "{name}");
        for done in 1..=steps.len() {
            let kept = Kept(steps[..done].to_vec().into());
            assert!(fit(&kept) == unbroken, "{name} after {}", steps[done - 1].0);
            assert_eq!(kept.0.into_inner().unwrap().len(), steps.len(), "{name}");
        }
    }
}
