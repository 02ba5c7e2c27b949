//! A short run of each target. The long one is `cargo run --release --example fuzz`.

use twinbit_fuzz::{Fuzzer, TARGETS, cap_memory};

#[test]
fn no_changed_file_causes_a_panic_or_a_large_allocation() {
    let folder = tempfile::tempdir().unwrap();
    for target in TARGETS {
        cap_memory(target.memory_cap);
        let mut fuzzer = Fuzzer::new(target, 0, folder.path());
        (0..300).for_each(|_| fuzzer.step());
        assert!((1..300).contains(&fuzzer.accepted), "{}: {}", target.name, fuzzer.accepted);
    }
}
