//! Which columns hold images, texts and labels, in a table of any format.

use super::Pair;
use crate::columns::{
    self, IDS, PATHS, PICTURES, holds_images, is_image_name, without_caption_number,
};
use crate::labels::{flag, normalize_label, split_labels};
use crate::printed_list;
use crate::text::number;

/// What to do about a table without a usable column.
pub const NAME_THEM: &str =
    "`image`, `text` and `label`, of which `label` and one other may be left out";

/// Beside a column of file names, these hold the folder.
const FOLDERS: &[&str] = &["filepath", "path", "imagepath", "imgpath"];

/// Positions of columns.
#[derive(Default)]
pub struct Columns {
    /// The best first.
    pub images: Vec<usize>,
    pub folder: Option<usize>,
    pub texts: Vec<usize>,
    pub labels: Vec<usize>,
    /// Columns of 0 and 1, each with the class that it is named after.
    pub classes: Vec<(usize, String)>,
}

impl Columns {
    /// `sample` gives the first values in a column.
    pub fn find(names: &[String], mut sample: impl FnMut(usize) -> Vec<String>) -> Self {
        let mut found = Self {
            images: columns::ranked(names, &[PATHS, PICTURES].concat()),
            folder: columns::ranked(names, FOLDERS).first().copied(),
            texts: columns::texts(names),
            labels: columns::labels(names),
            classes: Vec::new(),
        };
        if found.images.is_empty() {
            found.images.extend(found.unused(names).find(|&x| holds_images(&sample(x))));
        }
        // Labels need something to label. Kaggle's ids are file names without their extension.
        if !found.is_usable() && !found.labels.is_empty() {
            found.images = columns::ranked(names, IDS);
        }
        found
    }

    /// Roboflow's tables have nothing but the image and a column for each class.
    pub fn with_classes(
        mut self,
        names: &[String],
        mut sample: impl FnMut(usize) -> Vec<String>,
    ) -> Self {
        let others: Vec<usize> = self.ignored(names).collect();
        let holds_flags = |&column: &usize| {
            let cells = sample(column);
            !cells.is_empty() && cells.iter().all(|cell| number(cell).and_then(flag).is_some())
        };
        let has_only_images = self.texts.is_empty() && self.labels.is_empty();
        if has_only_images && others.len() > 1 && others.iter().all(holds_flags) {
            self.classes = others.into_iter().map(|x| (x, normalize_label(&names[x]))).collect();
        }
        self
    }

    /// The columns that are read, in rising order.
    pub fn used(&self) -> Vec<usize> {
        let mut used = [&self.images[..], &self.texts, &self.labels].concat();
        used.extend(self.classes.iter().map(|(column, _)| column));
        used.sort_unstable();
        used.dedup();
        used
    }

    fn unused(&self, names: &[String]) -> impl Iterator<Item = usize> + use<> {
        let used = self.used();
        (0..names.len()).filter(move |column| used.binary_search(column).is_err())
    }

    /// The columns that are not read, and might hold texts or labels.
    pub fn ignored(&self, names: &[String]) -> impl Iterator<Item = usize> {
        self.unused(names).filter(|&column| !columns::names_rows(&names[column]))
    }

    pub fn known(&self) -> usize {
        self.images.len().min(1) + self.texts.len() + self.labels.len()
    }

    pub fn is_usable(&self) -> bool {
        !self.images.is_empty() || !self.texts.is_empty()
    }

    /// A row's pair, or why it has none. `cell` gives the values in a column: none for a null,
    /// several for a list.
    pub fn pair(&self, mut cell: impl FnMut(usize) -> Vec<String>) -> Result<Pair, &'static str> {
        let mut values = |columns: &[usize]| -> Vec<String> {
            let values = columns.iter().flat_map(|&column| cell(column));
            values.map(|value| value.trim().to_owned()).filter(|value| !value.is_empty()).collect()
        };
        let images: Vec<Vec<String>> = self.images.iter().map(|&x| values(&[x])).collect();
        if images.iter().any(|list| list.iter().filter(|x| is_image_name(x)).count() > 1) {
            return Err("it lists several images; give each a row of its own");
        }
        let listed = |text: String| printed_list::strings(&text).unwrap_or_else(|| vec![text]);
        let texts = values(&self.texts).into_iter().flat_map(listed);
        let mut labels: Vec<_> =
            values(&self.labels).iter().flat_map(|cell| split_labels(cell)).collect();
        for (column, class) in &self.classes {
            let is_set = values(&[*column]).iter().any(|x| number(x).is_some_and(|x| x > 0.0));
            labels.extend(is_set.then(|| class.clone()));
        }
        Ok(Pair {
            image: image(images.concat(), values(self.folder.as_slice()).pop()),
            texts: texts.map(|x| x.trim().to_owned()).filter(|x| !x.is_empty()).collect(),
            labels,
        })
    }
}

/// The best of the `cells` that stand for a row's image.
fn image(cells: Vec<String>, folder: Option<String>) -> Option<String> {
    let Some(name) = cells.iter().find(|cell| is_image_name(cell)) else {
        return cells.into_iter().next();
    };
    let name = without_caption_number(name);
    Some(match folder.filter(|folder| !is_image_name(folder) && !name.contains(['/', '\\'])) {
        Some(folder) => format!("{}/{name}", folder.trim_end_matches(['/', '\\'])),
        None => name.into(),
    })
}
