//! The files that hold one view's codes, ids and names, all in the same order.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use serde_json::json;
use twinbit_core::{Progress, Task, Unit};
use twinbit_formats::export::{faiss, npy, postgres};
use twinbit_hash::Hasher;

use crate::code_set::{CHUNK, CodeSet, codes_of};
use crate::item::ItemId;
use crate::store::Store;
use crate::{Error, Result, View};

pub(super) struct ViewExport<'a> {
    pub store: &'a Store,
    pub set: Option<&'a CodeSet>,
    pub hasher: &'a dyn Hasher,
    pub view: View,
    pub ids: &'a [ItemId],
}

struct Output(BufWriter<File>, PathBuf);

impl Output {
    fn create(path: PathBuf, start: &[u8]) -> Result<Self> {
        let mut output =
            Self(BufWriter::new(File::create_new(&path).map_err(Error::io(&path))?), path);
        output.append(start).map(|()| output)
    }

    fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.0.write_all(bytes).map_err(Error::io(&self.1))
    }

    fn finish(mut self, end: &[u8]) -> Result<()> {
        self.append(end)?;
        self.0.flush().map_err(Error::io(&self.1))
    }
}

impl ViewExport<'_> {
    /// Returns whether the ids are those that the items were imported with.
    pub fn write(&self, folder: &Path, progress: &dyn Progress) -> Result<bool> {
        let (count, bits) = (self.ids.len(), self.hasher.bits());
        let given = self.given_numbers()?;
        let has_given_ids = given.is_some();
        let numbers = given.unwrap_or_else(|| self.ids.iter().map(|id| id.cast_signed()).collect());
        let create = |ending: &str, start: &[u8]| {
            Output::create(folder.join(format!("{}s.{ending}", self.view.name())), start)
        };
        let mut array = create("codes.npy", &npy::header("|u1", &[count, bits.div_ceil(8)]))?;
        let mut index = create("faiss", &faiss::header(count, bits.div_ceil(8)))?;
        let mut table = create("pgcopy", postgres::HEADER)?;
        let mut names = create("jsonl", b"")?;

        let task = Task::begin(progress, "Exporting", count, Unit::Items);
        for (ids, numbers) in self.ids.chunks(CHUNK).zip(numbers.chunks(CHUNK)) {
            let codes = match self.set {
                Some(set) => set.codes(self.store, self.view, ids)?,
                None => codes_of(self.store, self.hasher, self.view, ids)?,
            };
            array.append(codes.bytes())?;
            index.append(codes.bytes())?;
            for ((&id, &number), code) in ids.iter().zip(numbers).zip(codes.iter()) {
                let name = self.store.name(id)?;
                table.append(&postgres::row(number, &name.to_str_lossy(), code, bits))?;
                names.append(self.json_line(id, number, &name)?.as_bytes())?;
            }
            task.advance(ids.len());
        }
        array.finish(b"")?;
        index.finish(&faiss::ids(&numbers))?;
        table.finish(postgres::TRAILER)?;
        names.finish(b"")?;
        create("ids.npy", &npy::header("<i8", &[count]))?.finish(bytemuck::cast_slice(&numbers))?;
        Ok(has_given_ids)
    }

    /// The items' own ids, if all have one that is a number and no two are equal. `007` is a text,
    /// and Faiss keeps −1 for "no hit".
    fn given_numbers(&self) -> Result<Option<Vec<i64>>> {
        let mut numbers = Vec::new();
        for &id in self.ids {
            let as_number =
                |text: String| text.parse().ok().filter(|n: &i64| *n >= 0 && n.to_string() == text);
            let Some(number) = self.store.given_id(id)?.and_then(as_number) else {
                return Ok(None);
            };
            numbers.push(number);
        }
        let mut sorted = numbers.clone();
        sorted.sort_unstable();
        Ok(sorted.is_sorted_by(|a, b| a < b).then_some(numbers))
    }

    fn json_line(&self, id: ItemId, number: i64, name: &[u8]) -> Result<String> {
        let key = ["path", "text"][self.view.number()];
        let mut line = json!({"id": number, key: name.to_str_lossy()});
        if !name.is_utf8() {
            line["path_bytes"] = name.into();
        }
        if let Some(given) = self.store.given_id(id)? {
            line["given_id"] = given.into();
        }
        Ok(format!("{line}\n"))
    }
}
