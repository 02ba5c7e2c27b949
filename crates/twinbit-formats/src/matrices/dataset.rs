//! Finds the views and labels that the user means.

use std::collections::hash_map::{Entry, HashMap};
use std::path::Path;

use twinbit_core::{Dataset, RowSource};

use super::MatrixRef;
use super::fault::{Origin, listing};
use super::file::{Loaded, MatrixFile, Role};
use super::names::{self, LABELS, Part};
use super::orientation::transposed_for_width;
use super::pairing::{Section, pair};
use crate::Error;

const REMEDY: &str = "name them with --view NAME=FILE[:VAR] and --labels FILE[:VAR]";

/// Reads a `.mat` or `.npz` file whose variables have the usual names, such as `I_tr`, `T_te` and
/// `L_tr`, or `XAll`, `YAll` and `LAll`, or `image`, `text` and `labels`.
pub fn open_dataset(path: &Path) -> Result<Dataset, Error> {
    let mut file = MatrixFile::open(path)?;
    let mut notes = Vec::new();
    let layout = Layout::recognise(&file.names(), &mut notes)
        .map_err(|cause| Origin { path: path.into(), variable: None }.error(cause))?;
    let mut load_section = |variables: &[String]| {
        let mut views = Vec::new();
        for (view, variable) in layout.views.iter().zip(variables) {
            views.push(file.load(Some(variable), Role::View(view), &mut notes)?.into_numbers()?);
        }
        let role = Role::Labels(views[0].content.shape);
        let labels = variables.get(views.len()).map(|name| file.load(Some(name), role, &mut notes));
        Ok::<_, Error>(Section { views, labels: labels.transpose()? })
    };
    let training = load_section(&layout.training)?;
    let queries = layout.queries.as_deref().map(load_section).transpose()?;
    pair(layout.views, training, queries, notes)
}

/// Reads named views, and labels, from files of any format.
pub fn assemble_dataset(
    views: &[(String, MatrixRef)],
    labels: Option<&MatrixRef>,
) -> Result<Dataset, Error> {
    let mut files = HashMap::new();
    let mut notes = Vec::new();
    let mut load = |source: &MatrixRef, role: Role| {
        let file = match files.entry(source.path.clone()) {
            Entry::Occupied(open) => open.into_mut(),
            Entry::Vacant(new) => new.insert(MatrixFile::open(&source.path)?),
        };
        file.load(source.variable.as_deref(), role, &mut notes)
    };
    let (mut names, mut grids) = (Vec::new(), Vec::new());
    for (name, source) in views {
        if names.contains(name) {
            return Err(Error::new(&source.path, format!("the view `{name}` is given twice")));
        }
        names.push(name.clone());
        grids.push(load(source, Role::View(name))?.into_numbers()?);
    }
    let Some(shape) = grids.first().map(|view| view.content.shape) else {
        let path = labels.map_or(Path::new("matrices"), |labels| &labels.path);
        return Err(Error::new(path, "no view is given; add --view NAME=FILE[:VAR]"));
    };
    let labels = labels.map(|source| load(source, Role::Labels(shape))).transpose()?;
    pair(names, Section { views: grids, labels }, None, notes)
}

/// Opens the rows of `view`, which have `width` values. The matrix is transposed if only its columns are that long.
pub fn open_rows(
    source: &MatrixRef,
    view: &str,
    width: usize,
) -> Result<Box<dyn RowSource>, Error> {
    let mut file = MatrixFile::open(&source.path)?;
    let loaded = file.load(source.variable.as_deref(), Role::Rows(view, width), &mut Vec::new())?;
    let Loaded { origin, content: mut grid } = loaded.into_numbers()?;
    let shape = grid.shape;
    let transposed = transposed_for_width(shape, width).ok_or_else(|| {
        let found = if shape.columns == 1 { shape.rows } else { shape.columns };
        origin.error(format!("its rows have {found} values ({shape}), but {width} are needed"))
    })?;
    if transposed {
        grid.transpose();
    }
    grid.into_rows(&origin)
}

/// The variables that make a data set. Each part has one for each view, then the labels if any.
struct Layout {
    views: Vec<String>,
    training: Vec<String>,
    queries: Option<Vec<String>>,
}

impl Layout {
    fn recognise(variables: &[String], notes: &mut Vec<String>) -> Result<Self, String> {
        let known: Vec<(&String, String, Part)> = variables
            .iter()
            .filter_map(|name| names::meaning(name).map(|(role, part)| (name, role, part)))
            .collect();
        let of_part = |wanted: Part| known.iter().filter(move |(.., part)| *part == wanted);
        let has_views = |part: &Part| of_part(*part).any(|(_, role, _)| role != LABELS);
        let refuse = |cause: &str| format!("{cause}: it holds {}; {REMEDY}", listing(variables));
        let main = [Part::Training, Part::Database, Part::Whole, Part::Query]
            .into_iter()
            .find(has_views)
            .ok_or_else(|| refuse("no view has a usual name"))?;

        let mut roles: Vec<&String> = of_part(main).map(|(_, role, _)| role).collect();
        roles.sort_by_key(|&role| (role == LABELS, role != "image", role != "text", role));
        let variables_of = |part: Part| {
            let variable = |role: &&String| {
                let mut found = of_part(part).filter(|(_, other, _)| other == *role);
                match (found.next(), found.next()) {
                    (Some((name, ..)), None) => Ok((*name).clone()),
                    (None, _) => Err(refuse(&format!("the queries have no {role}"))),
                    _ => Err(refuse(&format!("two variables stand for {role}"))),
                }
            };
            roles.iter().map(variable).collect::<Result<Vec<_>, _>>()
        };
        let training = variables_of(main)?;
        let is_split = matches!(main, Part::Training | Part::Database) && has_views(&Part::Query);
        let queries = is_split.then(|| variables_of(Part::Query)).transpose()?;

        let is_used = |name| training.iter().chain(queries.iter().flatten()).any(|x| x == name);
        let ignored: Vec<_> = known.iter().map(|x| x.0).filter(|&name| !is_used(name)).collect();
        if !ignored.is_empty() {
            notes.push(format!("ignored {} in favour of {}", listing(ignored), listing(&training)));
        }
        let views = roles.into_iter().filter(|&role| role != LABELS).cloned().collect();
        Ok(Self { views, training, queries })
    }
}
