//! Turns matrices so that their rows pair up, and joins training rows and queries.

use std::io;
use std::ops::Range;

use twinbit_core::{Dataset, Matrix, NamedView, RowSource};

use super::file::Loaded;
use super::grid::{Array, Grid};
use super::labels::{self, LabelPart};
use super::orientation::{self, Member, transposed_for_width};
use crate::Error;

/// The views, at least one, and the labels of the same items.
pub struct Section {
    pub views: Vec<Loaded<Grid>>,
    pub labels: Option<Loaded<Array>>,
}

impl Section {
    fn members(&self) -> Vec<Member<'_>> {
        let views = self.views.iter().map(|view| (&view.origin, view.content.shape));
        views.chain(self.labels.iter().map(|x| (&x.origin, x.content.shape()))).collect()
    }

    /// Transposes the members for which `transposed` says so, then checks their lengths.
    fn turn(&mut self, transposed: &[bool], notes: &mut Vec<String>) -> Result<(), Error> {
        let views = self.views.iter_mut().map(|view| (&view.origin, &mut view.content));
        let labels = self.labels.iter_mut().filter_map(|labels| match &mut labels.content {
            Array::Numbers(grid) => Some((&labels.origin, grid)),
            Array::Strings(_) => None,
        });
        for ((origin, grid), _) in views.chain(labels).zip(transposed).filter(|(_, turn)| **turn) {
            if grid.shape.rows > 1 {
                notes.push(format!("{origin} is {}; its columns are read as items", grid.shape));
            }
            grid.transpose();
        }
        let members = self.members();
        match members.iter().find(|(_, shape)| shape.rows != members[0].1.rows) {
            Some(&other) => Err(orientation::unpaired(members[0], other)),
            None => Ok(()),
        }
    }

    /// Which members are transposed if there are `count` items.
    fn plan(&self, count: usize) -> Vec<bool> {
        self.members().iter().map(|(_, shape)| shape.rows != count).collect()
    }

    /// Which members of these queries are transposed, given `count` items in `training`.
    fn plan_like(&self, training: &Section, count: usize) -> Result<Vec<bool>, Error> {
        let follow = |((origin, shape), (model, model_shape)): (Member, Member)| {
            let width = model_shape.len() / count;
            if shape.rows == width && shape.columns == width {
                return Ok(model_shape.rows != count);
            }
            transposed_for_width(shape, width).ok_or_else(|| {
                origin.error(format!("it is {shape}, but the rows of {model} have {width} values"))
            })
        };
        self.members().into_iter().zip(training.members()).map(follow).collect()
    }
}

/// The data set with views of these `names`.
pub fn pair(
    names: Vec<String>,
    mut training: Section,
    mut queries: Option<Section>,
    mut notes: Vec<String>,
) -> Result<Dataset, Error> {
    let counts = orientation::item_counts(&training.members());
    let suits_queries = |count: &&usize| {
        queries.as_ref().is_none_or(|queries| queries.plan_like(&training, **count).is_ok())
    };
    let Some(&count) = counts.iter().find(suits_queries).or(counts.first()) else {
        return Err(orientation::mismatch(&training.members()));
    };
    let query_plan = queries.as_ref().map(|queries| queries.plan_like(&training, count));
    training.turn(&training.plan(count), &mut notes)?;
    if let (Some(queries), Some(plan)) = (&mut queries, query_plan) {
        queries.turn(&plan?, &mut notes)?;
    }

    let first_query = queries.is_some().then_some(count);
    let (query_views, query_labels) = queries.map(|x| (x.views, x.labels)).unwrap_or_default();
    let mut query_views = query_views.into_iter();
    let mut views = Vec::new();
    for (name, view) in names.into_iter().zip(training.views) {
        let mut rows = view.content.into_rows(&view.origin)?;
        if let Some(queries) = query_views.next() {
            rows = Box::new(Stacked(rows, queries.content.into_rows(&queries.origin)?));
        }
        views.push(NamedView { name, rows });
    }
    let parts = training.labels.into_iter().chain(query_labels).map(LabelPart::read);
    let parts = parts.collect::<Result<Vec<_>, _>>()?;
    let labels = (!parts.is_empty()).then(|| labels::join(&parts, &mut notes)).transpose()?;
    Ok(Dataset { views, labels, first_query, notes, ..Dataset::default() })
}

/// The rows of one source, then those of another.
struct Stacked(Box<dyn RowSource>, Box<dyn RowSource>);

impl RowSource for Stacked {
    fn count(&self) -> usize {
        self.0.count() + self.1.count()
    }

    fn width(&self) -> usize {
        self.0.width()
    }

    fn append_to(&self, Range { start, end }: Range<usize>, target: &mut Matrix) -> io::Result<()> {
        let seam = self.0.count();
        self.0.append_to(start.min(seam)..end.min(seam), target)?;
        self.1.append_to(start.saturating_sub(seam)..end.saturating_sub(seam), target)
    }
}
