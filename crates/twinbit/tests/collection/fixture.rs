use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use twinbit::embed::{self, Embedder, RgbImage, TextVectors};
use twinbit::formats::export::npy;
use twinbit::formats::matrices::MatrixRef;
use twinbit::{
    Collection, Found, ImportOptions, Item, Matrix, Query, Report, SearchOptions, Silent,
    UpdateOptions, View,
};

/// Gives image number n, and any text that starts with the number n, row n of a table.
pub struct Lookup {
    pub images: Matrix,
    pub texts: Matrix,
    pub embedded: AtomicUsize,
    /// Fails once this many items have been embedded.
    pub limit: AtomicUsize,
}

impl Lookup {
    fn rows(&self, table: &Matrix, rows: Vec<usize>) -> Result<Matrix, embed::Error> {
        if self.embedded.fetch_add(rows.len(), Relaxed) + rows.len() > self.limit.load(Relaxed) {
            return Err(embed::Error::Input("interrupted".into()));
        }
        Ok(table.rows().select(&rows))
    }
}

impl Embedder for Lookup {
    fn fingerprint(&self) -> u64 {
        self.images.width() as u64
    }

    fn resolution(&self) -> u32 {
        1
    }

    fn prepare(&self, image: &RgbImage) -> Result<RgbImage, embed::Error> {
        Ok(image.clone())
    }

    fn images(&self, images: &[RgbImage]) -> Result<Matrix, embed::Error> {
        let number =
            |image: &RgbImage| image.iter().fold(0, |n, &byte| n * 256 + usize::from(byte));
        self.rows(&self.images, images.iter().map(number).collect())
    }

    fn texts(&self, texts: &[&str]) -> Result<TextVectors, embed::Error> {
        let number = |text: &&str| text.split(' ').next().unwrap().parse().unwrap();
        let vectors = self.rows(&self.texts, texts.iter().map(number).collect())?;
        Ok(TextVectors { vectors, truncated: Vec::new() })
    }
}

pub struct Folder {
    temporary: tempfile::TempDir,
    pub lookup: Arc<Lookup>,
}

impl Folder {
    /// Image n and text n have the same random vector.
    pub fn new() -> Self {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut vectors = Matrix::from_fn(4000, 96, |_, _| rng.f32() - 0.5);
        vectors.iter_mut().for_each(twinbit_core::vector::normalize);
        Self::with_vectors(vectors.clone(), vectors)
    }

    pub fn with_vectors(images: Matrix, texts: Matrix) -> Self {
        let lookup = Lookup { images, texts, embedded: 0.into(), limit: usize::MAX.into() };
        let folder = Self { temporary: tempfile::tempdir().unwrap(), lookup: Arc::new(lookup) };
        std::fs::create_dir(folder.path("")).unwrap();
        folder
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.temporary.path().join("photos").join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        let earlier = path.metadata().and_then(|metadata| metadata.modified());
        twinbit_testkit::write(&path, content);
        // File times are coarser than tests are quick.
        if let Ok(earlier) = earlier {
            let file = std::fs::File::options().write(true).open(path).unwrap();
            file.set_modified(earlier + std::time::Duration::from_secs(1)).unwrap();
        }
    }

    pub fn image(&self, name: impl AsRef<Path>, number: usize) {
        self.write(name, [b"P6 1 1 255\n", &number.to_be_bytes()[5..]].concat());
    }

    /// Writes image n as `n.ppm`.
    pub fn images(&self, numbers: std::ops::Range<usize>) {
        numbers.for_each(|number| self.image(format!("{number}.ppm"), number));
    }

    pub fn remove(&self, name: &str) {
        std::fs::remove_file(self.path(name)).unwrap();
    }

    pub fn rename(&self, from: &str, to: &str) {
        std::fs::rename(self.path(from), self.path(to)).unwrap();
    }

    pub fn collection(&self) -> Collection {
        Collection::new(self.path("")).unwrap().with_embedder("lookup", self.lookup.clone())
    }

    pub fn update(&self) -> Report {
        self.update_with(UpdateOptions::default()).unwrap()
    }

    pub fn update_with(&self, options: UpdateOptions) -> twinbit::Result<Report> {
        self.collection().update(&options, &Silent)
    }

    /// Writes the vectors of the images `numbers` as a `.npy` file.
    pub fn vectors(&self, name: &str, numbers: std::ops::Range<usize>) {
        let rows = self.lookup.images.rows().select(&Vec::from_iter(numbers));
        self.write(name, npy_of(&rows));
    }

    pub fn import(&self, name: &str, options: ImportOptions) -> twinbit::Result<Report> {
        let vectors = MatrixRef { path: self.path(name), variable: None };
        self.collection().import(&vectors, &options, &Silent)
    }

    pub fn pairs(&self, table: &str) -> UpdateOptions {
        UpdateOptions { pairs: Some(self.path(table)), ..UpdateOptions::default() }
    }

    /// How many items `action` embeds.
    pub fn embedded_by<T>(&self, action: impl FnOnce() -> T) -> (usize, T) {
        let before = self.lookup.embedded.load(Relaxed);
        let value = action();
        (self.lookup.embedded.load(Relaxed) - before, value)
    }

    pub fn search(&self, number: usize, options: SearchOptions) -> twinbit::Result<Found> {
        self.collection().search(Query::Text(&number.to_string()), &options, &Silent)
    }

    /// The best hit for the text `number`.
    pub fn hit(&self, number: usize) -> twinbit::Hit {
        self.search(number, SearchOptions::default()).unwrap().hits.remove(0)
    }

    pub fn best(&self, number: usize) -> String {
        names(&self.search(number, SearchOptions::default()).unwrap()).remove(0)
    }

    /// Everything that a search in `view` can find, sorted.
    pub fn all(&self, view: View) -> Vec<String> {
        let options = SearchOptions { find: view, k: usize::MAX, ..SearchOptions::default() };
        sorted_names(&self.search(0, options).unwrap())
    }
}

pub fn npy_of(rows: &Matrix) -> Vec<u8> {
    [&npy::header("<f4", &[rows.len(), rows.width()]), bytemuck::cast_slice(rows.values())].concat()
}

#[track_caller]
pub fn assert_refused<T>(outcome: twinbit::Result<T>, cause: &str) {
    let message = outcome.err().expect("it is refused").to_string();
    assert!(message.contains(cause), "{message}");
}

pub fn names(found: &Found) -> Vec<String> {
    let name = |item: &Item| match item {
        Item::Image(path) => path.to_string_lossy().into_owned(),
        Item::Text(text) => text.clone(),
    };
    found.hits.iter().map(|hit| name(&hit.item)).collect()
}

pub fn sorted_names(found: &Found) -> Vec<String> {
    let mut names = names(found);
    names.sort();
    names
}

pub fn skipped(report: &Report) -> Vec<&str> {
    report.skipped.iter().map(|skipped| skipped.path.to_str().unwrap()).collect()
}
