//! The default model against the output of Hugging Face transformers.

use twinbit_core::vector::cosine;
use twinbit_core::{Matrix, Silent};
use twinbit_embed::siglip::{DEFAULT_MODEL, Precision, Siglip};
use twinbit_embed::{Embedder, picture};
use twinbit_testkit::data;

const REFERENCE: &str = "embeddings/siglip2-reference.npz";

fn lowest_cosine(ours: &Matrix, name: &str) -> f32 {
    let reference = data::matrix(REFERENCE, name);
    assert_eq!(ours.len(), reference.len());
    ours.rows().iter().zip(reference.rows().iter()).map(|(a, b)| cosine(a, b)).fold(1.0, f32::min)
}

#[test]
#[ignore = "needs TWINBIT_DATA and the model"]
fn tokens_and_vectors_match_the_reference() {
    let names: Vec<String> = data::array(REFERENCE, "image_names").into_vec().unwrap();
    let texts: Vec<String> = data::array(REFERENCE, "text_strings").into_vec().unwrap();
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    let reference_ids: Vec<i64> = data::array(REFERENCE, "token_ids").into_vec().unwrap();

    for (precision, least) in [(Precision::F32, 0.999), (Precision::Int8, 0.99)] {
        let model = Siglip::open(DEFAULT_MODEL, &Silent).unwrap().with_precision(precision);
        let ids = texts.iter().flat_map(|text| model.token_ids(text).unwrap());
        assert_eq!(ids.map(i64::from).collect::<Vec<_>>(), reference_ids);

        let prepare = |name| {
            let bytes = picture::read(&data::path(&format!("labelme/images/{name}"))).unwrap();
            model.prepare(&picture::decode(&bytes, model.resolution()).unwrap()).unwrap()
        };
        let images = model.images(&names.iter().map(prepare).collect::<Vec<_>>()).unwrap();
        let images = lowest_cosine(&images, "images");
        let texts = lowest_cosine(&model.texts(&texts).unwrap().vectors, "texts");
        println!("{precision:?}: lowest cosine {images:.5} for images, {texts:.5} for texts");
        assert!(images >= least && texts >= least);
    }
}
