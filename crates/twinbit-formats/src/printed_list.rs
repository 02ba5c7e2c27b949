//! Lists that a data frame has saved in a cell as their source code: `["a", "b"]`, `['a' 'b']`,
//! `('a',)`, `[1. 0.]` or `[np.str_('a')]`.

/// What NumPy prints in place of the middle of a long array.
pub const ELLIPSIS: &str = "...";

/// The strings in `cell`, if it is a list of nothing else.
pub fn strings(cell: &str) -> Option<Vec<String>> {
    parse(cell, |_| false)
}

/// The strings, numbers and truth values in `cell`, if it is a list of nothing else.
pub fn values(cell: &str) -> Option<Vec<String>> {
    parse(cell, |word| word == ELLIPSIS || crate::text::number(word).is_some())
}

fn parse(cell: &str, is_value: impl Fn(&str) -> bool) -> Option<Vec<String>> {
    let inside = |(open, close)| cell.strip_prefix(open)?.strip_suffix(close);
    let mut rest = [('[', ']'), ('(', ')'), ('{', '}')].into_iter().find_map(inside)?;
    // Without a comma, these are the brackets of a sentence.
    if cell.starts_with('(') && !rest.is_empty() && !rest.contains(',') {
        return None;
    }
    let is_gap = |c: char| c == ',' || c.is_whitespace();
    let mut items = Vec::new();
    loop {
        rest = rest.trim_start_matches(is_gap);
        if rest.is_empty() {
            return Some(items);
        }
        let wrapped = rest.strip_prefix("np.").and_then(|call| call.split_once('('));
        rest = wrapped.map_or(rest, |(_, argument)| argument);
        let length = match rest.starts_with(['"', '\'']) {
            true => quoted_length(rest)?,
            false => rest.find(|c| is_gap(c) || c == ')').unwrap_or(rest.len()),
        };
        match &rest[..length] {
            "None" | "null" | "nan" | "NaN" => {}
            quoted if quoted.starts_with(['"', '\'']) => items.push(unquote(quoted)?),
            word if is_value(word) => items.push(word.into()),
            _ => return None,
        }
        rest = if wrapped.is_some() { rest[length..].strip_prefix(')')? } else { &rest[length..] };
    }
}

/// The length of the string that `text` starts with, with both its quotes.
fn quoted_length(text: &str) -> Option<usize> {
    let (bytes, mut position) = (text.as_bytes(), 1);
    while *bytes.get(position)? != bytes[0] {
        position += if bytes[position] == b'\\' { 2 } else { 1 };
    }
    Some(position + 1)
}

/// Undoes the escapes of JSON, or else those of Python.
fn unquote(quoted: &str) -> Option<String> {
    if let Ok(text) = serde_json::from_str(quoted) {
        return Some(text);
    }
    let mut letters = quoted[1..quoted.len() - 1].chars();
    let mut text = String::new();
    while let Some(letter) = letters.next() {
        let escape = if letter == '\\' { letters.next() } else { None };
        let mut coded = |digits| {
            let hex: String = letters.by_ref().take(digits).collect();
            char::from_u32(u32::from_str_radix(&hex, 16).ok()?)
        };
        text.push(match escape {
            Some('n') => '\n',
            Some('r') => '\r',
            Some('t') => '\t',
            Some('x') => coded(2)?,
            Some('u') => coded(4)?,
            Some('U') => coded(8)?,
            other => other.unwrap_or(letter),
        });
    }
    Some(text)
}
