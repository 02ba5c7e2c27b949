//! Vectors, stored as `f16`: half the bytes, for an error in the cosine of about 1e-5.

use half::f16;
use half::slice::HalfFloatSliceExt;
use twinbit_core::Matrix;

use super::{Store, damaged};
use crate::Result;
use crate::item::ItemId;

impl Store {
    pub(super) fn put_vector(&self, id: ItemId, vector: &[f32]) -> Result<()> {
        let mut halves = vec![f16::ZERO; vector.len()];
        halves.convert_from_f32_slice(vector);
        self.execute(
            "INSERT INTO vectors VALUES (?, ?)",
            (id, bytemuck::cast_slice::<_, u8>(&halves)),
        )
    }

    /// Those of `ids` that have a vector, and their vectors.
    pub fn vectors(&self, ids: &[ItemId], width: usize) -> Result<(Vec<ItemId>, Matrix)> {
        self.batch(|| self.read_vectors(ids, width))
    }

    pub fn has_vectors(&self) -> Result<bool> {
        Ok(self.select_number("SELECT EXISTS (SELECT 1 FROM vectors)", [])? != 0)
    }

    fn read_vectors(&self, ids: &[ItemId], width: usize) -> Result<(Vec<ItemId>, Matrix)> {
        let mut statement = self.db.prepare_cached("SELECT data FROM vectors WHERE item = ?")?;
        let (mut found, mut vectors) = (Vec::new(), Matrix::with_capacity(ids.len(), width));
        let (mut halves, mut vector) = (vec![f16::ZERO; width], vec![0.0; width]);
        for &id in ids {
            let mut rows = statement.query([id])?;
            let Some(row) = rows.next()? else { continue };
            let bytes = row
                .get_ref(0)?
                .as_bytes()
                .ok()
                .filter(|bytes| bytes.len() == size_of_val(&*halves));
            bytemuck::cast_slice_mut(&mut halves).copy_from_slice(bytes.ok_or_else(damaged)?);
            halves.convert_to_f32_slice(&mut vector);
            vectors.push(&vector);
            found.push(id);
        }
        Ok((found, vectors))
    }
}
