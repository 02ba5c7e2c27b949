//! Text to token ids, as SigLIP was trained: lower case, an end mark, and padding to a fixed length.

use std::path::Path;

use serde::Deserialize;
use tokenizers::{EncodeOptions, Override};

use super::config::read_json;
use crate::Error;

pub const FILE: &str = "tokenizer.json";
pub const CONFIG_FILE: &str = "tokenizer_config.json";
/// No token is nearly this long, so whatever lies beyond could never be read.
const MAX_BYTES_PER_TOKEN: usize = 64;

pub struct Tokenizer {
    inner: tokenizers::Tokenizer,
    length: usize,
    end: u32,
    padding: u32,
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
        let inner =
            tokenizers::from_file(&path).map_err(|error| Error::model_file(&path, error))?;
        let id_of = |mark: &str| match ids(&inner, mark, true)?[..] {
            [id] => Ok(id),
            _ => Err(Error::model_file(&path, format!("it has no token {mark:?}"))),
        };
        Ok(Self { end: id_of(&marks.eos_token)?, padding: id_of(&marks.pad_token)?, inner, length })
    }

    pub fn encode(&self, text: &str) -> Result<Tokens, Error> {
        let readable = &text[..text.floor_char_boundary(self.length * MAX_BYTES_PER_TOKEN)];
        let mut ids = ids(&self.inner, &readable.to_lowercase(), false)?;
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
