//! Recall as `info --recall` measures it.

use twinbit::{ImportOptions, RecallOptions, SearchOptions, Silent, View};
use twinbit_core::vector::dot;

use crate::fixture::{Folder, assert_refused};

#[test]
fn measured_recall_rises_with_the_length_and_foretells_real_searches() {
    let folder = Folder::new();
    folder.vectors("clip/img_emb/img_emb_0.npy", 0..2000);
    folder.vectors("clip/text_emb/text_emb_0.npy", 2000..4000);
    folder.import("clip", ImportOptions { bits: Some(32), ..Default::default() }).unwrap();
    let options = RecallOptions { bits: vec![256, 32], ..Default::default() };
    let report = folder.collection().recall(&options, &Silent).unwrap();
    assert_eq!((report.images, report.shortlist), (1600, 200));
    let kinds: Vec<_> = report.rows.iter().map(|row| (row.bits, row.from, row.queries)).collect();
    let (text, image) = (View::Text, View::Image);
    assert_eq!(kinds, [(32, text, 400), (32, image, 400), (256, text, 400), (256, image, 400)]);
    for (short, long) in report.rows[..2].iter().zip(&report.rows[2..]) {
        assert!(short.codes < 0.3 && long.codes > 0.6 && long.rescored > 0.99, "{report:?}");
    }

    let found_of_ten = |query: usize| {
        let score = |image| dot(folder.lookup.images.row(image), folder.lookup.texts.row(query));
        let mut scores: Vec<f32> = (0..2000).map(score).collect();
        scores.sort_by(|a, b| b.total_cmp(a));
        let hits = folder.search(query, SearchOptions::default()).unwrap().hits;
        hits.iter()
            .filter(|hit| score(hit.id.as_ref().unwrap().parse().unwrap()) >= scores[9])
            .count()
    };
    let real = (2000..2100).map(found_of_ten).sum::<usize>() as f64 / 1000.0;
    assert!((real - report.rows[0].rescored).abs() < 0.08, "{real} against {report:?}");
}

#[test]
fn own_queries_are_used_and_tiny_collections_are_refused() {
    let folder = Folder::new();
    let options =
        RecallOptions { bits: vec![16], texts: vec!["500".into(); 3], ..Default::default() };
    folder.images(0..49);
    folder.update();
    assert_refused(folder.collection().recall(&options, &Silent), "at least 50 images");
    folder.images(49..50);
    folder.update();
    let rows = folder.collection().recall(&options, &Silent).unwrap().rows;
    assert_eq!((rows[0].from, rows[0].queries, rows[0].rescored), (View::Text, 3, 1.0));
}
