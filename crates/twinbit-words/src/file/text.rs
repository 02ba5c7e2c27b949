//! The text formats: a word and its values on each line.

use std::str::FromStr;

use super::index::WordIndex;
use super::layout::Layout;
use crate::error::Cause;

/// A line that is not blank, without the blanks at its end.
pub(super) struct Line<'a> {
    pub number: usize,
    pub start: usize,
    pub bytes: &'a [u8],
}

/// The lines from offset `start` on, numbered as in the whole file.
pub(super) fn lines(file: &[u8], mut start: usize) -> impl Iterator<Item = Line<'_>> {
    let origin = start;
    let first_number = 1 + memchr::memchr_iter(b'\n', &file[..origin]).count();
    let ends = memchr::memchr_iter(b'\n', &file[origin..]).map(move |end| origin + end);
    ends.chain([file.len()]).zip(first_number..).filter_map(move |(end, number)| {
        let line = Line { number, start, bytes: file[start..end].trim_ascii_end() };
        start = end + 1;
        (!line.bytes.is_empty()).then_some(line)
    })
}

/// Finds every word and checks that it has the right number of values.
pub(super) fn index(file: &[u8], layout: &Layout) -> Result<WordIndex, Cause> {
    const SAMPLE_LINES: usize = 100;
    let sample_end = lines(file, layout.body).nth(SAMPLE_LINES).map(|line| line.start);
    let estimate = sample_end.map_or(0, |end| file.len() / (end / SAMPLE_LINES));
    let mut index = WordIndex::expecting(estimate);
    let (mut found, mut last) = (0, None);
    for line in lines(file, layout.body) {
        found += 1;
        if let Some(word) = word_of(&line, layout.width)? {
            index.add(file, line.start + word.start..line.start + word.end, found)?;
        }
        last = Some(line);
    }
    let Line { number: line, start, bytes } = last.ok_or(Cause::Empty)?;
    if let Some(declared) = layout.declared.filter(|&declared| found < declared) {
        return Err(Cause::MissingLines { line, found, declared });
    }
    if start + bytes.len() == file.len() && trailing_numbers(bytes) == 0 {
        return Err(Cause::CutNumber { line });
    }
    Ok(index)
}

/// Where in its line the word is; `None` if the word is itself a blank.
fn word_of(line: &Line, width: usize) -> Result<Option<std::ops::Range<usize>>, Cause> {
    let found = count_fields(line.bytes) - 1;
    let start = skip(line.bytes, 0, true);
    if start > 0 && found + 1 == width {
        return Ok(None);
    }
    let ragged = || Cause::Ragged { line: line.number, found, width };
    let further_parts = found.checked_sub(width).ok_or_else(ragged)?;
    if further_parts > 0 && has_surplus_value(line.bytes, further_parts) {
        return Err(ragged());
    }
    let end = (0..=further_parts)
        .fold(start, |end, _| skip(line.bytes, skip(line.bytes, end, true), false));
    Ok(Some(start..end))
}

/// Whether the field at `position` is one value too many rather than the end of a word with
/// spaces. A whole number before decimals, as in "route 66 0.25", belongs to the word.
fn has_surplus_value(line: &[u8], position: usize) -> bool {
    let mut fields = fields(line).skip(position);
    let (Some(doubtful), Some(value)) = (fields.next(), fields.next()) else { return false };
    parse::<f32>(doubtful).is_some_and(f32::is_finite)
        && (doubtful.contains(&b'.') || !value.contains(&b'.'))
}

/// The vector that follows a word.
pub(super) fn vector(after_word: &[u8], width: usize) -> Option<Vec<f32>> {
    fields(after_word).take(width).map(parse).collect()
}

/// How many numbers end the line. The first field is a word, whatever it looks like.
pub(super) fn trailing_numbers(line: &[u8]) -> usize {
    let mut fields = fields(line);
    fields.next();
    fields.rev().map_while(parse::<f32>).count()
}

pub(super) fn fields(line: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    line.split(|&byte| is_blank(byte)).filter(|field| !field.is_empty())
}

pub(super) fn parse<T: FromStr>(field: &[u8]) -> Option<T> {
    str::from_utf8(field).ok()?.parse().ok()
}

/// Only ASCII separates fields: words may hold no-break spaces and the like.
fn is_blank(byte: u8) -> bool {
    (byte == b' ') | (byte.wrapping_sub(b'\t') <= b'\r' - b'\t')
}

/// The end of the run of blanks, or of non-blanks, that starts at `from`.
fn skip(line: &[u8], from: usize, blanks: bool) -> usize {
    from + line[from..].iter().take_while(|&&byte| is_blank(byte) == blanks).count()
}

/// The number of fields in a line that is not empty; at least one.
fn count_fields(line: &[u8]) -> usize {
    // This sees every byte of the file. Summing short blocks in a `u8` gets it vectorised.
    const BLOCK: usize = 128;
    let starts_in = |(before, after): (&[u8], &[u8])| {
        let starts = before.iter().zip(after).map(|(&a, &b)| u8::from(is_blank(a) & !is_blank(b)));
        usize::from(starts.sum::<u8>())
    };
    let later: usize = line.chunks(BLOCK).zip(line[1..].chunks(BLOCK)).map(starts_in).sum();
    (later + usize::from(!is_blank(line[0]))).max(1)
}
