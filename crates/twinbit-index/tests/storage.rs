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
    assert_eq!(index.retain(|id| id != 1).unwrap(), 1);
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
    assert!(matches!(index.add_with_ids(&codes(&[1, 2]), &[6, 6]), Err(Error::RepeatedId(6))));
    assert!(matches!(index.add_with_ids(&codes(&[1, 2]), &[4, 5]), Err(Error::RepeatedId(5))));
    assert!(matches!(index.add_with_ids(&codes(&[1]), &[7, 8]), Err(Error::IdCount { .. })));
    assert_eq!(contents(&index), [(5, 0)]);
}

#[test]
fn any_sequence_of_changes_leaves_what_a_list_would_hold() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..20 {
        let mut index = Index::new(24).unwrap();
        let mut list: Vec<(u64, [u8; 3])> = Vec::new();
        let mut next = 0;
        for _ in 0..12 {
            let new: Vec<[u8; 3]> =
                (0..rng.usize(..400)).map(|_| [0; 3].map(|_| rng.u8(..))).collect();
            let new_codes = Codes::new(new.concat(), 24).unwrap();
            match rng.u8(..4) {
                0 => {
                    assert_eq!(index.add(&new_codes).unwrap(), next..next + new.len() as u64);
                    list.extend((next..).zip(new));
                }
                1 => {
                    let free = (0..10_000).filter(|id| !index.contains(*id).unwrap());
                    let ids = rng.choose_multiple(free, new.len());
                    index.add_with_ids(&new_codes, &ids).unwrap();
                    list.extend(ids.into_iter().zip(new));
                }
                2 => {
                    let period = rng.u64(1..600);
                    index.retain(|id| id % period != 0).unwrap();
                    list.retain(|(id, _)| id % period != 0);
                }
                _ => index = Index::from_bytes(&index.to_bytes(0).unwrap()).unwrap().0,
            }
            let (ids, bytes): (Vec<u64>, Vec<[u8; 3]>) = list.iter().copied().unzip();
            next = ids.iter().fold(next, |next, id| next.max(id + 1));
            assert_eq!(index.ids().unwrap(), ids);
            assert_eq!(index.codes(&ids).unwrap().bytes(), bytes.concat());
        }
    }
}

#[test]
fn damage_anywhere_is_reported_before_any_result() {
    let mut index = Index::new(8).unwrap();
    index.add_with_ids(&codes(&[1, 2, 3]), &[9, 8, 7]).unwrap();
    let sound = index.to_bytes(0).unwrap();
    let search = |bytes: &[u8]| Index::from_bytes(bytes)?.0.nearest(&codes(&[0]), &Search::top(1));
    assert_eq!(search(&sound).unwrap()[0][0].id, 8);
    for position in 0..sound.len() {
        let mut damaged = sound.clone();
        damaged[position] ^= 1;
        assert!(matches!(search(&damaged), Err(Error::File { .. })), "flip at {position}");
        assert!(search(&sound[..position]).is_err(), "cut at {position}");
    }
}

#[test]
fn only_the_pieces_that_are_read_are_verified() {
    let mut index = Index::new(8).unwrap();
    index.add(&codes(&vec![7; 3 << 20])).unwrap();
    let mut bytes = index.to_bytes(0).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    let (mut opened, _) = Index::from_bytes(&bytes).unwrap();
    assert_eq!(opened.codes(&[0]).unwrap().bytes(), [7]);
    assert!(opened.codes(&[(3 << 20) - 1]).is_err());
    // Neither may damage be saved under a fresh checksum, nor move to the heap.
    assert!(opened.to_bytes(0).is_err() && opened.add(&codes(&[0])).is_err());
}
