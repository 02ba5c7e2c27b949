//! The output folder of `clip-retrieval inference`. Each partition N has `img_emb/img_emb_N.npy`,
//! `metadata/metadata_N.parquet` and, if texts were embedded, `text_emb/text_emb_N.npy`.

use std::path::Path;

use super::shard::Shard;
use crate::Error;

pub fn shards(folder: &Path) -> Result<Vec<Shard>, Error> {
    let [images, texts, metadata] =
        ["img_emb", "text_emb", "metadata"].map(|name| folder.join(name));
    let mut numbers = Vec::new();
    if images.is_dir() {
        for entry in images.read_dir().map_err(|error| Error::new(&images, error))? {
            let name = entry.map_err(|error| Error::new(&images, error))?.file_name();
            let number =
                name.to_str().and_then(|name| name.strip_prefix("img_emb_")?.strip_suffix(".npy"));
            numbers.extend(number.map(str::to_owned));
        }
    }
    if numbers.is_empty() {
        let cause = "it is a folder, but has no Parquet files, and no img_emb/img_emb_N.npy as clip-retrieval writes them; \
                     name a .npy, .npz or Parquet file";
        return Err(Error::new(folder, cause));
    }
    // Early releases do not pad the numbers.
    numbers.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    let shard = |number: String| Shard::Partition {
        images: images.join(format!("img_emb_{number}.npy")),
        texts: has_files(&texts).then(|| texts.join(format!("text_emb_{number}.npy"))),
        metadata: has_files(&metadata).then(|| metadata.join(format!("metadata_{number}.parquet"))),
    };
    Ok(numbers.into_iter().map(shard).collect())
}

fn has_files(folder: &Path) -> bool {
    folder.read_dir().is_ok_and(|mut entries| entries.next().is_some())
}
