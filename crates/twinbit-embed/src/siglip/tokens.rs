//! Text to token ids, as SigLIP was trained: lower case, an end mark, and padding to a fixed length.

use std::fs::File;
use std::path::Path;

use memmap2::Mmap;
use serde::Deserialize;
use tokenizers::{EncodeOptions, Override};
use xxhash_rust::xxh3::xxh3_64;

use super::byte_pairs::{self, PairTable};
use super::config::read_json;
use super::converted;
use crate::Error;

pub const FILE: &str = "tokenizer.json";
pub const CONFIG_FILE: &str = "tokenizer_config.json";
/// No token is nearly this long, so whatever lies beyond could never be read.
const MAX_BYTES_PER_TOKEN: usize = 64;

pub struct Tokenizer {
    inner: Engine,
    length: usize,
    end: u32,
    padding: u32,
}

enum Engine {
    Table(PairTable),
    Library(Box<tokenizers::Tokenizer>),
}

pub struct Tokens {
    pub ids: Vec<u32>,
    pub truncated: bool,
}

#[derive(Deserialize)]
struct Marks {
    eos_token: String,
    pad_token: String,
}

impl Tokenizer {
    pub fn load(folder: &Path, length: usize) -> Result<Self, Error> {
        let marks: Marks = read_json(&folder.join(CONFIG_FILE))?;
        let path = folder.join(FILE);
        let marks = [&*marks.eos_token, &*marks.pad_token];
        // SAFETY: the file must not change while it is mapped, as for the weights.
        let json = File::open(&path).and_then(|file| unsafe { Mmap::map(&file) });
        let json = json.map_err(|error| Error::model_file(&path, error))?;
        let fingerprint = xxh3_64(&json) ^ xxh3_64(marks.join(" ").as_bytes());
        let rows = converted::part(fingerprint, "tokens", json.len(), || {
            Ok(byte_pairs::convert(&json, marks).unwrap_or_default())
        })?;
        if let Some((table, [end, padding])) = PairTable::new(rows) {
            return Ok(Self { inner: Engine::Table(table), length, end, padding });
        }
        let library =
            tokenizers::from_bytes(&json).map_err(|error| Error::model_file(&path, error))?;
        let [end, padding] = marks.map(|mark| match ids(&library, mark, true)?[..] {
            [id] => Ok(id),
            _ => Err(Error::model_file(&path, format!("it has no token {mark:?}"))),
        });
        Ok(Self { inner: Engine::Library(library.into()), length, end: end?, padding: padding? })
    }

    pub fn encode(&self, text: &str) -> Result<Tokens, Error> {
        let readable = &text[..text.floor_char_boundary(self.length * MAX_BYTES_PER_TOKEN)];
        let mut ids = match &self.inner {
            Engine::Table(table) => table.encode(&readable.to_lowercase()),
            Engine::Library(library) => ids(library, &readable.to_lowercase(), false)?,
        };
        let truncated = ids.len() >= self.length || readable.len() < text.len();
        ids.truncate(self.length - 1);
        ids.push(self.end);
        ids.resize(self.length, self.padding);
        Ok(Tokens { ids, truncated })
    }
}

/// Without `read_marks`, `<eos>` in a text is just those five characters.
fn ids(tokenizer: &tokenizers::Tokenizer, text: &str, read_marks: bool) -> Result<Vec<u32>, Error> {
    let mut options = EncodeOptions::no_specials();
    options.encode_special_tokens = !read_marks;
    options.padding = Override::Off;
    options.truncation = Override::Off;
    let encodings = tokenizer.encode(text, &options).wait();
    let encodings = encodings.map_err(|error| Error::Input(error.to_string()))?;
    Ok(encodings.iter().flat_map(|encoding| encoding.ids()).copied().collect())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::siglip::converted::Part;
    use crate::siglip::{DEFAULT_MODEL, hub};

    fn check(json: &[u8], pieces: &[&str], texts: impl Iterator<Item = String>) {
        let rows = byte_pairs::convert(json, ["<eos>", "<pad>"]).unwrap();
        let (table, [end, _]) = PairTable::new(Part::Fresh(rows)).unwrap();
        let library = tokenizers::from_bytes(json).unwrap();
        assert_eq!([end], *ids(&library, "<eos>", true).unwrap());
        let mut rng = fastrand::Rng::with_seed(1);
        let random = |_| (0..rng.usize(..30)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        for text in texts.chain((0..3000).map(random)) {
            assert_eq!(table.encode(&text), ids(&library, &text, false).unwrap(), "{text:?}");
        }
    }

    #[test]
    fn the_table_agrees_with_the_library() {
        let merges = [["a", "a"], ["▁", "b"], ["a", "b"], ["aa", "b"], ["▁b", "aa"], ["b", "ab"]];
        let added = ["<pad>", "<eos>", "\n", "\n\n\n", "<b>"];
        let pieces = (added.into_iter().chain(["a", "b", "▁"]).map(String::from))
            .chain((0..256).map(|byte| format!("<0x{byte:02X}>")))
            .chain(merges.map(|pair| pair.concat()));
        let added = added.iter().enumerate().map(|(id, content)| {
            json!({"id": id, "content": content, "special": id < 2, "normalized": false,
                   "lstrip": false, "rstrip": false, "single_word": false})
        });
        let vocab: serde_json::Map<_, _> = pieces.zip((0..).map(|id: u32| id.into())).collect();
        let json = json!({
            "version": "1.0", "added_tokens": added.collect::<Vec<_>>(), "pre_tokenizer": null,
            "normalizer": {"type": "Replace", "pattern": {"String": " "}, "content": "▁"},
            "model": {"type": "BPE", "byte_fallback": true, "vocab": vocab, "merges": merges},
        });
        let pieces = ["a", "a", "a", "b", "b", " ", "\n", "<b>", "<b", "<eos>", "é"];
        check(json.to_string().as_bytes(), &pieces, std::iter::empty());
    }

    #[test]
    #[ignore = "needs the model and TWINBIT_DATA"]
    fn the_default_model_s_table_agrees_with_the_library() {
        let folder = hub::fetch(DEFAULT_MODEL, &twinbit_core::Silent).unwrap();
        let captions =
            std::fs::read_to_string(twinbit_testkit::data::path("captions/flickr8k.tsv"));
        let pieces = [
            "a",
            "the",
            "ing",
            " ",
            "  ",
            "▁",
            "\n",
            "\t",
            "<td>",
            "</",
            "<eos>",
            "7",
            "ß",
            "é",
            "e\u{301}",
            "東京",
            "の",
            "кот",
            "قطة",
            "🦀",
            "👩‍🚀",
            "\u{10fffd}",
            "\0",
            "...",
            "'s",
        ];
        check(
            &std::fs::read(folder.join(FILE)).unwrap(),
            &pieces,
            captions.unwrap().lines().map(Into::into),
        );
    }
}
