//! Ids, removal and saved indexes.

use twinbit_index::{Codes, Error, Index, Search};

fn codes(bytes: &[u8]) -> Codes {
    Codes::new(bytes.to_vec(), 8).unwrap()
}

/// Every (id, number of set bits), fewest bits first.
fn contents(index: &Index) -> Vec<(u64, u32)> {
    let hits = index.nearest(&codes(&[0]), &Search::top(usize::MAX)).unwrap();
    hits[0].iter().map(|hit| (hit.id, hit.distance)).collect()
}

#[test]
fn ids_survive_removal_saving_and_later_additions() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("codes");
    let mut index = Index::new(8).unwrap();
    index.add(&codes(&[0b1, 0b11])).unwrap();
    index.add_with_ids(&codes(&[0b111, 0b1111]), &[10, 20]).unwrap();
    index.retain(|id| id != 1);
    index.save(&path, 42).unwrap();

    let (mut opened, tag) = Index::open(&path).unwrap();
    assert_eq!(tag, 42);
    assert_eq!(contents(&opened), [(0, 1), (10, 3), (20, 4)]);
    opened.add(&codes(&[0])).unwrap();
    assert_eq!(contents(&opened), [(21, 0), (0, 1), (10, 3), (20, 4)]);
}

#[test]
fn a_refused_addition_changes_nothing() {
    let mut index = Index::new(8).unwrap();
    index.add_with_ids(&codes(&[0]), &[5]).unwrap();
    assert!(matches!(index.add_with_ids(&codes(&[1, 2]), &[6, 6]), Err(Error::IdOrder { .. })));
    assert!(matches!(index.add_with_ids(&codes(&[1]), &[7, 8]), Err(Error::IdCount { .. })));
    assert_eq!(contents(&index), [(5, 0)]);
}

#[test]
fn a_damaged_file_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("codes");
    let mut index = Index::new(8).unwrap();
    index.add(&codes(&[1, 2, 3])).unwrap();
    index.save(&path, 0).unwrap();
    let mut bytes = std::fs::read(&path).unwrap();
    bytes[129] ^= 1;
    std::fs::write(&path, bytes).unwrap();
    assert!(matches!(Index::open(&path), Err(Error::File { .. })));
}
