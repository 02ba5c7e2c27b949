//! A model as bytes: a sealed file that holds the method's name and its parameters as MessagePack.

use serde::Serialize;
use serde::de::DeserializeOwned;
use twinbit_core::sealed::{Format, SealError};

use crate::additive::{self, AdditiveModel};
use crate::{Error, Hasher};

const FORMAT: Format = Format { name: "model", magic: *b"TWBTMODL", version: 1 };

/// The bytes of a model file.
pub fn to_bytes(model: &dyn Hasher) -> Vec<u8> {
    FORMAT.seal(&[pack(&model.method()), model.parameters()].concat())
}

/// Reads the bytes of a model file.
pub fn from_bytes(bytes: &[u8]) -> Result<Box<dyn Hasher>, Error> {
    let mut payload = FORMAT.unseal(bytes)?;
    let method: String = rmp_serde::from_read(&mut payload).map_err(|_| SealError::Damaged)?;
    match method.as_str() {
        additive::METHOD => unpack::<AdditiveModel>(payload),
        _ => Err(Error::UnknownMethod(method)),
    }
}

/// A model that can be read back.
pub(crate) trait Stored: Hasher + DeserializeOwned + 'static {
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
