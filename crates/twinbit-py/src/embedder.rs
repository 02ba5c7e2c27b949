//! A SigLIP model. `twinbit.Embedder` wraps it.

use std::path::PathBuf;

use numpy::{PyArray2, PyReadonlyArray3, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use twinbit::embed::RgbImage;
use twinbit::embed::siglip::{DEFAULT_MODEL, Siglip};
use twinbit::{ImageInput, Matrix, embed_images, embed_readable_images, embed_texts};

use crate::errors::bad_value;
use crate::progress::progress;
use crate::{arguments, arrays, runtime};

type Vectors<'py> = Bound<'py, PyArray2<f32>>;

#[pyclass(frozen, module = "twinbit._native")]
pub struct Embedder {
    siglip: Siglip,
    #[pyo3(get)]
    model: String,
}

#[pymethods]
impl Embedder {
    #[new]
    fn new(py: Python, model: Option<&Bound<PyAny>>) -> PyResult<Self> {
        let model = model.map(arguments::model).transpose()?.unwrap_or(DEFAULT_MODEL.into());
        let siglip = runtime::run(py, || Ok(Siglip::open(&model, &*progress())?))?;
        Ok(Self { siglip, model })
    }

    fn images<'py>(&self, py: Python<'py>, images: Vec<Bound<PyAny>>) -> PyResult<Vectors<'py>> {
        let images = images.iter().enumerate().map(Image::extract).collect::<PyResult<Vec<_>>>()?;
        let inputs: Vec<_> = images.iter().map(Image::as_input).collect();
        to_array(py, runtime::run(py, || Ok(embed_images(&self.siglip, &inputs, &*progress())?))?)
    }

    /// The vectors of the readable images, and for each image the reason if it is not.
    fn each_image<'py>(
        &self,
        py: Python<'py>,
        images: Vec<Bound<PyAny>>,
    ) -> PyResult<(Vectors<'py>, Vec<Option<String>>)> {
        let images = images.iter().enumerate().map(Image::extract).collect::<PyResult<Vec<_>>>()?;
        let inputs: Vec<_> = images.iter().map(Image::as_input).collect();
        let mut reasons = vec![None; inputs.len()];
        let vectors = runtime::run(py, || {
            Ok(embed_readable_images(&self.siglip, &inputs, &*progress(), |position, error| {
                reasons[position] = Some(error.to_string());
                Ok(())
            })?)
        })?;
        Ok((to_array(py, vectors)?, reasons))
    }

    /// The vectors, and the positions of the texts that were cut short.
    fn texts<'py>(
        &self,
        py: Python<'py>,
        texts: Vec<Bound<PyAny>>,
    ) -> PyResult<(Vectors<'py>, Vec<usize>)> {
        let texts = arguments::each(&texts, "texts", arguments::text)?;
        let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
        let embedded = runtime::run(py, || Ok(embed_texts(&self.siglip, &texts, &*progress())?))?;
        Ok((to_array(py, embedded.vectors)?, embedded.truncated))
    }
}

fn to_array(py: Python<'_>, vectors: Matrix) -> PyResult<Vectors<'_>> {
    arrays::matrix(py, [vectors.len(), vectors.width()], vectors.into_values())
}

enum Image {
    File(PathBuf),
    Encoded(PyBackedBytes),
    Pixels(RgbImage),
}

impl Image {
    fn extract((position, image): (usize, &Bound<PyAny>)) -> PyResult<Self> {
        if let Ok(bytes) = image.extract() {
            return Ok(Self::Encoded(bytes));
        }
        let name = format!("images[{position}]");
        let Ok(pixels) = image.extract::<PyReadonlyArray3<u8>>() else {
            let expected = "a path, a file's bytes, a Pillow image or a uint8 array of RGB pixels";
            let path = image.extract().map_err(|_| arguments::unexpected(image, &name, expected));
            return path.map(Self::File);
        };
        let decoded = match *pixels.shape() {
            [height, width, 3] if !pixels.is_empty() => {
                let values = pixels.as_array().as_standard_layout().into_owned();
                RgbImage::from_raw(width as u32, height as u32, values.into_raw_vec_and_offset().0)
            }
            _ => None,
        };
        decoded.map(Self::Pixels).ok_or_else(|| {
            bad_value(&name, format_args!("expected [height, width, 3], not {:?}", pixels.shape()))
        })
    }

    fn as_input(&self) -> ImageInput<'_> {
        match self {
            Self::File(path) => ImageInput::File(path),
            Self::Encoded(bytes) => ImageInput::Encoded(bytes),
            Self::Pixels(pixels) => ImageInput::Pixels(pixels),
        }
    }
}
