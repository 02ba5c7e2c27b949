//! twinbit's own files. Their checksums are put right after each change, or no changed byte would
//! reach the parser behind them.

use std::path::Path;

use twinbit_core::sealed::{Format, HEADER_BYTES};
use twinbit_core::{Labels, Matrix, Silent};
use twinbit_hash::{Method, Preset, Training, model};
use twinbit_index::{Codes, Index, Search};

use crate::targets::{Outcome, cause};

pub fn reseal(bytes: &mut [u8]) {
    let Some((header, rest)) = bytes.split_first_chunk_mut::<HEADER_BYTES>() else { return };
    let words: &[[u8; 8]] = header.as_chunks().0;
    if header.starts_with(b"TWBT") {
        // A code file seals only its head.
        let length = if Index::is_saved(header) { u64::from_le_bytes(words[2]) } else { u64::MAX };
        let payload = rest.get(..length as usize).unwrap_or(rest);
        *header = Format { name: "", magic: words[0], version: 1 }.header(&[payload]);
    }
}

pub fn code_files() -> Vec<Vec<u8>> {
    let codes = Codes::new((0..30).collect(), 16).unwrap();
    let (mut by_position, mut by_id) = (Index::new(16).unwrap(), Index::new(16).unwrap());
    by_position.add(&codes).unwrap();
    by_id.add_with_ids(&codes, &(0..15).map(|id| id * 7 % 15).collect::<Vec<_>>()).unwrap();
    [by_position, by_id].map(|index| index.to_bytes(1).unwrap()).into()
}

pub fn read_codes(path: &Path) -> Outcome {
    let (mut index, _) = Index::open(path).map_err(cause)?;
    let query = Codes::new(vec![0; index.bits().div_ceil(8)], index.bits()).map_err(cause)?;
    index.nearest(&query, &Search::top(3)).map_err(cause)?;
    index
        .best(Matrix::from_fn(1, index.bits(), |_, _| 0.5).rows(), &Search::top(3))
        .map_err(cause)?;
    index.codes(&index.ids().map_err(cause)?).map_err(cause)?;
    index.add(&query).map(drop).map_err(cause)
}

pub fn model_files() -> Vec<Vec<u8>> {
    let mut rng = fastrand::Rng::with_seed(0);
    let views = [3, 4].map(|width| Matrix::from_fn(12, width, |_, _| rng.f32()));
    let labels = Labels::from_rows((0..12).map(|row| [(row % 2).to_string()]));
    let fit = |name| {
        let second = &views[usize::from(name != "additive")];
        let training =
            Training { views: &[&views[0], second], labels: Some(&labels), groups: None };
        let mut method = Method::named(name, Preset::Default).unwrap();
        if name == "scmh" {
            // By default the model is longer than an input may be.
            method.set("hidden", "8").unwrap();
        }
        let fit = method.fit(8, 0, training, &Silent).unwrap();
        model::to_bytes(fit.model.as_ref(), &["image", "text"])
    };
    ["additive", "djsah", "scmh", "cmfh"].map(fit).into()
}

pub fn read_model(path: &Path) -> Outcome {
    let model = model::from_bytes(&std::fs::read(path).map_err(cause)?).map_err(cause)?.model;
    for (view, width) in model.widths().into_iter().enumerate() {
        let row = Matrix::from_fn(1, width, |_, _| 0.5);
        model.encode(view, row.rows()).map_err(cause)?;
        model.probe(view, 0, row.rows()).map_err(cause)?;
        model.refine(view, 0, row.rows()).map_err(cause)?;
        model.familiarity(view, row.rows()).map_err(cause)?;
    }
    Ok(())
}
