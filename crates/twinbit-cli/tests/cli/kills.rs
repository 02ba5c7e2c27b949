//! `index` and `train`, killed at random moments.

use std::process::Stdio;
use std::time::Instant;

use serde_json::json;
use twinbit_testkit::{mirror, stored, write, write_squares};

use crate::fixture::{Desk, Run};

/// Kills `line` so many times, each from the present state, and leaves that of an unbroken run.
fn kill(desk: &Desk, line: &str, times: usize, rng: &mut fastrand::Rng) {
    let (store, saved) = (desk.path("photos/.twinbit"), desk.path("saved"));
    mirror(&store, &saved);
    let before = stored::facts(&store);
    let started = Instant::now();
    desk.command(line).finish(0);
    let (mut duration, after) = (started.elapsed(), stored::facts(&store));
    assert_ne!(before, after);

    let (mut killed, mut in_commits) = (0, 0);
    while killed < times {
        mirror(&saved, &store);
        let mut run =
            desk.command(line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(duration.mul_f64(rng.f64()));
        run.kill().unwrap();
        if run.wait().unwrap().success() {
            // It had finished, so the machine has become less busy.
            duration = duration.mul_f64(0.9);
            continue;
        }
        killed += 1;
        in_commits += usize::from(store.join("twinbit.sqlite-journal").exists());
        let check = desk.command("check photos --json").output().unwrap();
        let is_uncreated = String::from_utf8_lossy(&check.stderr).contains("no collection");
        if !(before.is_empty() && is_uncreated) {
            let sound = json!({"ok": true, "repaired": [], "damaged": []});
            assert_eq!(serde_json::from_slice(&check.stdout).ok(), Some(sound), "{check:?}");
        }
        let left = stored::facts(&store);
        assert!(before.intersection(&after).all(|fact| left.contains(fact)), "{line}");
        desk.command(line).finish(0);
        assert!(stored::facts(&store) == after, "{line}");
    }
    println!("{line}: {killed} kills, {in_commits} of them in a commit");
}

fn kill_each_command(times: usize) {
    let (desk, rng) = (Desk::new(), &mut fastrand::Rng::with_seed(0));
    let add = |seeds: std::ops::Range<u64>| {
        for seed in seeds {
            write_squares(&desk.path(format!("photos/{}/{seed}.png", seed % 3)), seed);
            write(&desk.path(format!("photos/{}/{seed}.txt", seed % 3)), format!("number {seed}"));
        }
    };
    let index = "index photos --model model --labels-from folders";
    add(10..50);
    kill(&desk, index, times, rng);
    kill(&desk, "train photos --method djsah --bits 16", times, rng);

    add(50..70);
    write_squares(&desk.path("photos/a.png"), 99);
    std::fs::rename(desk.path("photos/trip"), desk.path("photos/journey")).unwrap();
    std::fs::remove_file(desk.path("photos/b.JPG")).unwrap();
    kill(&desk, index, times, rng);
    kill(&desk, "train photos --method djsah --bits 24", times, rng);
}

#[test]
fn a_killed_run_loses_nothing_and_resumes() {
    kill_each_command(3);
}

#[test]
#[ignore = "takes a minute"]
fn two_hundred_killed_runs_lose_nothing_and_resume() {
    kill_each_command(50);
}
