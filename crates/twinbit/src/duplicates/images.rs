//! Reads every image once for its sketch, and again only where two sketches fit together.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use rayon::prelude::*;
use twinbit_copies::{Overlay, Portrait, Shortlist, Sketch, connected};
use twinbit_core::{Matrix, Progress, Task, Unit};
use twinbit_embed::picture::{self, FilterType};
use xxhash_rust::xxh3::xxh3_128;

use super::{DuplicateGroup, DuplicateKind, Duplicates, spans};
use crate::code_set::CHUNK;
use crate::item::ItemId;
use crate::store::Store;
use crate::{Item, Result, View};

/// Decoding for this resolution leaves out no pixels.
const FULL_RESOLUTION: u32 = 1 << 20;

struct File {
    /// Which collection it is in.
    side: usize,
    id: ItemId,
    name: PathBuf,
    path: PathBuf,
}

/// The files that have the same bytes.
struct Content {
    files: Vec<File>,
    sketch: Sketch,
    bytes: usize,
}

pub(super) fn find(
    roots: &[&Path],
    stores: &[Store],
    progress: &dyn Progress,
) -> Result<Duplicates> {
    let (files, count) = list(roots, stores)?;
    let contents = read(files, progress);
    let (pairs, unlisted) = propose(&contents, stores, progress)?;
    let copies = connected(contents.len(), verify(&contents, &pairs, progress));

    let best_first = |mut members: Vec<usize>| {
        members.sort_by_cached_key(|&at| Reverse((pixels(&contents[at]), contents[at].bytes)));
        (DuplicateKind::Copy, members)
    };
    let repeated = (0..contents.len()).filter(|&at| contents[at].files.len() > 1);
    let mut groups: Vec<_> = repeated.map(|at| (DuplicateKind::Identical, vec![at])).collect();
    groups.par_extend(copies.into_par_iter().map(best_first));
    let report = |(kind, members): (DuplicateKind, Vec<usize>)| {
        let files = members.iter().flat_map(|&at| &contents[at].files);
        let item = |file: &File| Item::Image([&file.name, &file.path][file.side].clone());
        let members = files.clone().map(item).collect();
        spans(stores.len(), files.map(|file| file.side)).then_some(DuplicateGroup { kind, members })
    };
    let unreadable = count - contents.iter().map(|content| content.files.len()).sum::<usize>();
    let groups = groups.into_iter().filter_map(report).collect();
    Ok(Duplicates { groups, unchecked: unreadable + unlisted })
}

/// The images that are files, and the number of those and of the ones that are not.
fn list(roots: &[&Path], stores: &[Store]) -> Result<(Vec<File>, usize)> {
    let (mut files, mut seen, mut fileless) = (Vec::new(), HashSet::new(), 0);
    // From the last, so that a file in both collections counts as the one that is compared against.
    for (side, (root, store)) in roots.iter().zip(stores).enumerate().rev() {
        for (id, name) in store.shown_names(View::Image)? {
            let name = name.to_path_lossy().into_owned();
            let path = root.join(&name);
            match dunce::canonicalize(&path)
                .ok()
                .filter(|real| real.is_file())
                .map(|real| seen.insert(real))
            {
                Some(true) => files.push(File { side, id, name, path }),
                Some(false) => {}
                None => fileless += 1,
            }
        }
    }
    files.sort_by(|a, b| (a.side, &a.name).cmp(&(b.side, &b.name)));
    let count = files.len() + fileless;
    Ok((files, count))
}

fn portrait(bytes: &[u8]) -> Option<Portrait> {
    let image = picture::decode(bytes, Portrait::SIDE).ok()?;
    let square = picture::resize(&image, Portrait::SIDE, Portrait::SIDE, FilterType::Bilinear)?;
    Some(Portrait::new(square.as_raw().as_chunks().0, image.width() as f32 / image.height() as f32))
}

/// The number of pixels, and whether any has a colour.
fn pixels(content: &Content) -> (usize, bool) {
    let bytes = picture::read(&content.files[0].path);
    let image =
        bytes.and_then(|bytes| picture::decode(&bytes, FULL_RESOLUTION)).unwrap_or_default();
    (image.len(), image.pixels().any(|pixel| pixel.0 != [pixel[0]; 3]))
}

/// The contents of the readable files, those of the first collection first.
fn read(files: Vec<File>, progress: &dyn Progress) -> Vec<Content> {
    let task = Task::begin(progress, "Reading images", files.len(), Unit::Items);
    let look = |file: File| {
        task.advance(1);
        let bytes = picture::read(&file.path).ok()?;
        Some((xxh3_128(&bytes), portrait(&bytes)?.sketch(), bytes.len(), file))
    };
    let (mut contents, mut places) = (Vec::new(), HashMap::new());
    for (digest, sketch, bytes, file) in files.into_par_iter().filter_map(look).collect::<Vec<_>>()
    {
        let at = *places.entry(digest).or_insert_with(|| {
            contents.push(Content { files: Vec::new(), sketch, bytes });
            contents.len() - 1
        });
        contents[at].files.push(file);
    }
    for content in &mut contents {
        content.files.sort_by_key(|file| (file.side, file.name.as_os_str().len()));
    }
    contents
}

/// Pairs of contents with similar vectors, and the number of contents without a vector.
fn propose(
    contents: &[Content],
    stores: &[Store],
    progress: &dyn Progress,
) -> Result<(Vec<[u32; 2]>, usize)> {
    let widths = stores.iter().map(Store::widths).collect::<Result<Vec<_>>>()?;
    let width = widths.into_iter().flatten().next().map_or(1, |[image, _]| image);
    // Each content once for each collection that has it, with its first file there.
    let on_side = |side: usize| {
        let entry = move |(at, content): (usize, &Content)| {
            content
                .files
                .iter()
                .find(|file| file.side == side)
                .map(|file| (side, file.id, at as u32))
        };
        contents.iter().enumerate().filter_map(entry)
    };
    let entries: Vec<(usize, ItemId, u32)> = (0..stores.len()).flat_map(on_side).collect();
    let vectors = |entries: &[(usize, ItemId, u32)]| {
        let (mut found, mut vectors) = (Vec::new(), Matrix::with_capacity(entries.len(), width));
        for entries in entries.chunk_by(|a, b| a.0 == b.0) {
            let ids: Vec<ItemId> = entries.iter().map(|entry| entry.1).collect();
            let (stored, rows) = stores[entries[0].0].vectors(&ids, width)?;
            let stored: HashSet<ItemId> = stored.into_iter().collect();
            found.extend(entries.iter().copied().filter(|entry| stored.contains(&entry.1)));
            vectors.push(rows.values());
        }
        Ok::<_, crate::Error>((found, vectors))
    };
    let step = entries.len().div_ceil(Shortlist::SAMPLE).max(1);
    let (_, sample) = vectors(&entries.iter().copied().step_by(step).collect::<Vec<_>>())?;
    if sample.len() < 2 {
        return Ok((Vec::new(), entries.len() - sample.len()));
    }
    let mut shortlist = Shortlist::new(sample.rows()).map_err(twinbit_hash::Error::from)?;
    let mut listed = Vec::new();
    for entries in entries.chunks(CHUNK) {
        let (found, vectors) = vectors(entries)?;
        shortlist.add(vectors.rows());
        listed.extend(found);
    }
    let split = (stores.len() > 1).then(|| listed.partition_point(|entry| entry.0 == 0));
    let mut pairs = shortlist.pairs(split, progress);
    pairs.iter_mut().for_each(|pair| *pair = pair.map(|entry| listed[entry as usize].2));
    pairs.retain(|[first, second]| first != second);
    Ok((pairs, entries.len() - listed.len()))
}

/// Those of `pairs` that are copies.
fn verify(contents: &[Content], pairs: &[[u32; 2]], progress: &dyn Progress) -> Vec<[usize; 2]> {
    let task = Task::begin(progress, "Comparing images", pairs.len(), Unit::Items);
    let load = |at: usize| portrait(&picture::read(&contents[at].files[0].path).ok()?);
    let verify_partners = |pairs: &[[u32; 2]]| {
        task.advance(pairs.len());
        let mut own = None;
        let check = |&[first, second]: &[u32; 2]| {
            let [first, second] = [first as usize, second as usize];
            let overlay = Overlay::find(&contents[first].sketch, &contents[second].sketch)?;
            let own = own.get_or_insert_with(|| load(first)).as_ref()?;
            overlay.is_copy(own, &load(second)?).then_some([first, second])
        };
        pairs.iter().filter_map(check).collect::<Vec<_>>()
    };
    pairs.par_chunk_by(|a, b| a[0] == b[0]).flat_map_iter(verify_partners).collect()
}
