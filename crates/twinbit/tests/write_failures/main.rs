//! Fails each write, sync, rename and deletion of `update` and `train` in turn. It is a program of
//! its own because the failures hit the whole process.
#![cfg(all(target_os = "linux", target_env = "gnu", target_pointer_width = "64"))]

mod disk;
#[allow(dead_code, reason = "the other tests use the rest")]
#[path = "../collection/fixture.rs"]
mod fixture;

use fixture::Folder;
use twinbit::hash::{Method, Preset};
use twinbit::learn::Trainer;
use twinbit::{Checked, Error, Silent};
use twinbit_testkit::{mirror, stored};

/// Leaves the collection as an unbroken `action` does.
fn fail_each_step(folder: &Folder, action: impl Fn() -> twinbit::Result<()>) {
    let (store, saved) = (folder.path(".twinbit"), folder.path("../saved"));
    mirror(&store, &saved);
    let before = stored::facts(&store);
    let (outcome, steps) = disk::with_failures(0..0, 0, &action);
    outcome.unwrap();
    let after = stored::facts(&store);
    assert_ne!(before, after);

    let mut refusals = 0;
    // A disk that fails once, and one that stays full, which is also what a crash leaves.
    let faults = |step| [(step..step + 1, libc::EIO), (step..usize::MAX, libc::ENOSPC)];
    for (failing, error) in (0..steps).flat_map(faults) {
        mirror(&saved, &store);
        let (outcome, _) = disk::with_failures(failing.clone(), error, &action);
        match folder.collection().check(&Silent) {
            Err(Error::NoCollection(_)) if before.is_empty() => {}
            checked => assert_eq!(checked.unwrap(), Checked::default(), "{failing:?}"),
        }
        let left = stored::facts(&store);
        assert!(before.intersection(&after).all(|fact| left.contains(fact)), "{failing:?}");
        assert!(outcome.is_err() || left == after, "{failing:?} went unnoticed");
        refusals += usize::from(outcome.is_err());
        action().unwrap();
        assert!(stored::facts(&store) == after, "{failing:?}");
    }
    println!("{steps} steps, {refusals} refusals");
    assert!(refusals > steps, "the failures do not reach the code");
}

#[test]
fn a_failure_at_any_step_loses_nothing_and_the_next_run_resumes() {
    let folder = Folder::new();
    let rows = (0..12).map(|n| format!("{n}.ppm,{n} is shown,{}\n", n % 2));
    folder.write("pairs.csv", format!("image,text,label\n{}", rows.collect::<String>()));
    folder.images(0..12);
    let update = || folder.update_with(folder.pairs("pairs.csv")).map(drop);
    fail_each_step(&folder, update);

    let trainer =
        Trainer { method: Method::named("cvh", Preset::Default).unwrap(), bits: 8, seed: 0 };
    fail_each_step(&folder, || folder.collection().train("mine", &trainer, &Silent).map(drop));

    folder.images(12..15);
    folder.image("0.ppm", 20);
    folder.rename("1.ppm", "moved.ppm");
    folder.remove("2.ppm");
    fail_each_step(&folder, update);
}
