//! A model as bytes: a sealed file of three MessagePack values, which are the method's name, the
//! views' names and the parameters.

use serde::Serialize;
use serde::de::DeserializeOwned;
use twinbit_core::sealed::{Format, SealError};

use crate::additive::{self, AdditiveModel};
use crate::djsah::{self, DjsahModel};
use crate::linear::{LinearModel, Yardstick};
use crate::scmh::{self, ScmhModel};
use crate::{Error, Hasher};

const FORMAT: Format = Format { name: "model", magic: *b"TWBTMODL", version: 1 };

/// What a model file holds.
pub struct ModelFile {
    /// The model.
    pub model: Box<dyn Hasher>,
    /// A name for each of its views.
    pub views: Vec<String>,
}

/// The bytes of a model file, with a name for each view.
pub fn to_bytes(model: &dyn Hasher, views: &[&str]) -> Vec<u8> {
    FORMAT.seal(&[pack(&model.method()), pack(&views), model.parameters()].concat())
}

/// Whether `start` is the start of a model file.
pub fn is_model(start: &[u8]) -> bool {
    start.starts_with(&FORMAT.magic)
}

/// Reads the bytes of a model file.
pub fn from_bytes(bytes: &[u8]) -> Result<ModelFile, Error> {
    let mut payload = FORMAT.unseal(bytes)?;
    let method: String = rmp_serde::from_read(&mut payload).map_err(|_| SealError::Damaged)?;
    let views: Vec<String> = rmp_serde::from_read(&mut payload).map_err(|_| SealError::Damaged)?;
    let model = match method.as_str() {
        additive::METHOD => unpack::<AdditiveModel>(payload),
        djsah::METHOD => unpack::<DjsahModel>(payload),
        scmh::METHOD => unpack::<ScmhModel>(payload),
        name if Yardstick::named(name).is_some() => unpack::<LinearModel>(payload),
        _ => Err(Error::UnknownMethod(method)),
    }?;
    if views.len() != model.widths().len() {
        return Err(SealError::Damaged.into());
    }
    Ok(ModelFile { model, views })
}

/// A model that can be read back.
pub(crate) trait Stored: Hasher + DeserializeOwned {
    /// Whether the shapes of its parts agree, so that using it cannot panic.
    fn is_consistent(&self) -> bool;
}

/// Fields are stored by name, so that later versions can add some.
pub(crate) fn pack(value: &impl Serialize) -> Vec<u8> {
    rmp_serde::to_vec_named(value).expect("plain data always serialises")
}

fn unpack<Model: Stored>(bytes: &[u8]) -> Result<Box<dyn Hasher>, Error> {
    let model = rmp_serde::from_slice::<Model>(bytes).ok().filter(Model::is_consistent);
    Ok(Box::new(model.ok_or(SealError::Damaged)?))
}

/// Stores a matrix as a list of its columns.
pub(crate) mod f64_columns {
    use faer::Mat;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(matrix: &Mat<f64>, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq((0..matrix.ncols()).map(|column| matrix.col_as_slice(column)))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Mat<f64>, D::Error> {
        let columns = Vec::<Vec<f64>>::deserialize(deserializer)?;
        let rows = columns.iter().map(Vec::len).min().unwrap_or(0);
        Ok(Mat::from_fn(rows, columns.len(), |row, column| columns[column][row]))
    }
}

/// Stores a long `Vec<f64>` as little-endian bytes, which serde copies in one piece.
pub(crate) mod f64_bytes {
    pub fn serialize<S: serde::Serializer>(
        values: &[f64],
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytemuck::cast_slice(values))
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Vec<f64>, D::Error> {
        serde_bytes::deserialize::<&[u8], _>(deserializer).map(bytemuck::pod_collect_to_vec)
    }
}
