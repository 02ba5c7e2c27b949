//! Tensors from a mapped safetensors file.

use std::borrow::Cow;
use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use half::{bf16, f16};
use memmap2::Mmap;
use safetensors::tensor::{Metadata, TensorInfo};
use safetensors::{Dtype, SafeTensors};
use xxhash_rust::xxh3::Xxh3;

use crate::Error;

pub const FILE: &str = "model.safetensors";
/// How much of each tensor the fingerprint reads.
const SAMPLE_BYTES: usize = 256;

pub struct Weights {
    path: PathBuf,
    map: Mmap,
    data_start: usize,
    metadata: Metadata,
    fingerprint: OnceLock<u64>,
}

impl Weights {
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(FILE);
        // SAFETY: the file must not change while it is mapped. Downloads get this name only once
        // they are complete, and are never written again.
        let map = File::open(&path).and_then(|file| unsafe { Mmap::map(&file) });
        let map = map.map_err(|error| Error::model_file(&path, error))?;
        let (header_bytes, metadata) = SafeTensors::read_metadata(&map).map_err(|error| {
            Error::model_file(
                &path,
                format!("it is damaged or cut short ({error}); fetch it again"),
            )
        })?;
        Ok(Self {
            path,
            map,
            data_start: size_of::<u64>() + header_bytes,
            metadata,
            fingerprint: OnceLock::new(),
        })
    }

    /// A hash of every tensor's name and first values. Training moves all of a tensor's values, so
    /// this tells models apart without reading gigabytes at each start.
    pub fn fingerprint(&self) -> u64 {
        *self.fingerprint.get_or_init(|| self.hash_samples())
    }

    fn hash_samples(&self) -> u64 {
        let mut tensors: Vec<_> = self.metadata.tensors().into_iter().collect();
        tensors.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let mut hash = Xxh3::new();
        for (name, info) in tensors {
            let bytes = self.bytes(info);
            hash.update(name.as_bytes());
            hash.update(&bytes[..bytes.len().min(SAMPLE_BYTES)]);
        }
        hash.digest()
    }

    /// All values of a tensor, which must be a matrix of `shape` once its later axes are joined.
    pub fn matrix(&self, name: &str, shape: [usize; 2]) -> Result<Cow<'_, [f32]>, Error> {
        self.rows(name, shape, 0..shape[0])
    }

    /// All values of a tensor with `len` values.
    pub fn vector(&self, name: &str, len: usize) -> Result<Vec<f32>, Error> {
        Ok(self.matrix(name, [1, len])?.into_owned())
    }

    /// Some rows of a matrix. The others are never read from disk.
    pub fn rows(
        &self,
        name: &str,
        [height, width]: [usize; 2],
        rows: Range<usize>,
    ) -> Result<Cow<'_, [f32]>, Error> {
        let fault = |reason| Error::model_file(&self.path, format!("tensor {name} {reason}"));
        let info = self.metadata.info(name).ok_or_else(|| fault("is missing".into()))?;
        let count = info.shape.iter().product();
        if height.checked_mul(width) != Some(count) || (height > 1 && info.shape[0] != height) {
            return Err(fault(format!(
                "is {:?}, but the config says {height} × {width}",
                info.shape
            )));
        }
        if rows.end > height {
            return Err(fault(format!("has no row {}", rows.end - 1)));
        }
        let row_bytes = width * info.dtype.bitsize() / 8;
        let bytes = &self.bytes(info)[rows.start * row_bytes..rows.end * row_bytes];
        let halves = bytes.as_chunks::<2>().0.iter().copied();
        match info.dtype {
            Dtype::F32 => Ok(bytemuck::try_cast_slice(bytes)
                .map_or_else(|_| bytemuck::pod_collect_to_vec(bytes).into(), Cow::Borrowed)),
            Dtype::F16 => Ok(halves.map(|half| f16::from_le_bytes(half).to_f32()).collect()),
            Dtype::BF16 => Ok(halves.map(|half| bf16::from_le_bytes(half).to_f32()).collect()),
            other => Err(fault(format!("has the unsupported type {other}"))),
        }
    }

    fn bytes(&self, info: &TensorInfo) -> &[u8] {
        &self.map[self.data_start..][info.data_offsets.0..info.data_offsets.1]
    }
}
