//! What a collection's methods return, as the dicts from which Python makes its records.

use std::path::{Path, PathBuf};

use pyo3::prelude::*;
use pyo3::types::PyDict;
use twinbit::learn::Trained;
use twinbit::{Checked, Exported, Hit, Info, Item, RecallReport, Report};

use crate::record::record;

pub type Record<'py> = Bound<'py, PyDict>;

pub fn report(py: Python<'_>, report: Report) -> PyResult<Record<'_>> {
    let skipped = report.skipped.into_iter().map(|file| (file.path.into_os_string(), file.reason));
    record!(py;
        added = report.added,
        updated = report.updated,
        moved = report.moved,
        removed = report.removed,
        unchanged = report.unchanged,
        missing = report.missing,
        texts_added = report.texts_added,
        texts_removed = report.texts_removed,
        texts_truncated = report.texts_truncated,
        texts_unknown = report.texts_unknown,
        skipped = skipped.collect::<Vec<_>>(),
        notes = report.notes,
    )
}

pub fn hit<'py>(py: Python<'py>, root: &Path, hit: Hit) -> PyResult<Record<'py>> {
    let (name, text) = match hit.item {
        Item::Image(name) => (Some(name), None),
        Item::Text(text) => (None, Some(text)),
    };
    // An imported item need not be a file, and then its name is no path.
    let locate = |name: &PathBuf| match root.join(name) {
        path if hit.imported && !path.exists() => name.clone(),
        path => path,
    };
    record!(py;
        score = hit.score,
        path = name.as_ref().map(locate).map(PathBuf::into_os_string),
        relative_path = name.map(PathBuf::into_os_string),
        id = hit.id,
        text = text,
        labels = hit.labels,
        captions = hit.captions,
        taken = hit.taken.map(|date| date.to_string()),
        relevant = hit.relevant,
        exact = hit.exact,
    )
}

pub fn trained(py: Python<'_>, name: String, trained: Trained) -> PyResult<Record<'_>> {
    let gains = trained.gains.into_iter().map(|gain| {
        record!(py; view = gain.from, target = gain.to, before = gain.before, after = gain.after)
    });
    record!(py;
        name = name,
        rows = trained.rows,
        settings = trained.fit.settings,
        objective = trained.fit.objective,
        gains = gains.collect::<PyResult<Vec<_>>>()?,
        notes = trained.notes,
    )
}

pub fn info(py: Python<'_>, info: Info) -> PyResult<Record<'_>> {
    let code_sets = info.code_sets.into_iter().map(
        |set| record!(py; name = set.name, method = set.method, bits = set.bits, bytes = set.bytes),
    );
    record!(py;
        root = info.root,
        store = info.store,
        model = info.model,
        dimensions = info.dimensions,
        pairs = info.pairs,
        labels_from_folders = info.labels_from_folders,
        exclude = info.exclude,
        images = info.images,
        imported = info.imported,
        codes_only = info.codes_only,
        texts = info.texts,
        links = info.links,
        missing = info.missing,
        skipped = info.skipped,
        labels = info.labels,
        code_sets = code_sets.collect::<PyResult<Vec<_>>>()?,
        disk_bytes = info.disk_bytes,
    )
}

pub fn checked(py: Python<'_>, checked: Checked) -> PyResult<Record<'_>> {
    record!(py; repaired = checked.repaired, damaged = checked.damaged)
}

pub fn exported(py: Python<'_>, exported: Exported) -> PyResult<Record<'_>> {
    record!(py;
        folder = exported.folder,
        bits = exported.bits,
        images = exported.images,
        texts = exported.texts,
        given_ids = exported.given_ids,
        files = exported.files,
    )
}

pub fn recall(py: Python<'_>, report: RecallReport) -> PyResult<Record<'_>> {
    let rows = report.rows.iter().map(|row| {
        record!(py;
            bits = row.bits,
            view = row.from.name(),
            queries = row.queries,
            codes = row.codes,
            rescored = row.rescored,
        )
    });
    record!(py;
        images = report.images,
        shortlist = report.shortlist,
        rows = rows.collect::<PyResult<Vec<_>>>()?,
        notes = report.notes,
    )
}
