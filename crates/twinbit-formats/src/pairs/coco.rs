//! COCO's annotation files: captions, or the categories of objects as labels.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

use super::{Pair, normalize_label};

/// Outlines, which are most of such a file, are passed over without being stored.
#[derive(Deserialize)]
pub struct Coco {
    images: Vec<Image>,
    annotations: Vec<Annotation>,
    #[serde(default)]
    categories: Vec<Category>,
}

#[derive(Deserialize)]
struct Image {
    id: Value,
    file_name: String,
}

#[derive(Deserialize)]
struct Annotation {
    image_id: Value,
    caption: Option<String>,
    category_id: Option<Value>,
}

#[derive(Deserialize)]
struct Category {
    id: Value,
    name: String,
}

/// Some writers give an id as a number in one place and as a string in another.
fn key(id: &Value) -> String {
    id.as_str().map_or_else(|| id.to_string(), str::to_owned)
}

impl Coco {
    /// One pair for each image.
    pub fn into_pairs(self) -> Result<Vec<Pair>, String> {
        let mut rows = HashMap::new();
        for (row, image) in self.images.iter().enumerate() {
            if rows.insert(key(&image.id), row).is_some() {
                return Err(format!("two images have the id {}", image.id));
            }
        }
        let names: HashMap<_, _> = self.categories.iter().map(|x| (key(&x.id), &x.name)).collect();
        let to_pair = |image: Image| Pair { image: Some(image.file_name), ..Pair::default() };
        let mut pairs: Vec<Pair> = self.images.into_iter().map(to_pair).collect();
        for Annotation { image_id, caption, category_id } in self.annotations {
            let unknown =
                || format!("an annotation names the image {image_id}, which `images` lacks");
            let pair = &mut pairs[*rows.get(&key(&image_id)).ok_or_else(unknown)?];
            pair.texts.extend(caption.map(|text| text.trim().to_owned()).filter(|x| !x.is_empty()));
            let label = category_id
                .map(|id| key(&id))
                .map(|id| normalize_label(names.get(&id).copied().unwrap_or(&id)));
            if let Some(label) = label.filter(|x| !x.is_empty() && !pair.labels.contains(x)) {
                pair.labels.push(label);
            }
        }
        Ok(pairs)
    }
}
