//! The Index. `twinbit.Index` brings its arguments into the forms that are read here.

use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use numpy::{Element, IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use twinbit::RowSource;
use twinbit::index::{self, Codes, IdSet, Kernel, Neighbor, Scored, Search};

use crate::errors::{Failure, bad_value};
use crate::features::Features;
use crate::{arguments, arrays, runtime};

/// A scan reads this many bytes in the time that the runtime counts as one unit of work.
const BYTES_PER_WORK: usize = 3;

/// The values and the ids of all queries' hits, and how many each query has.
type Found<'py, T> = (Bound<'py, PyArray1<T>>, Bound<'py, PyArray1<i64>>, Vec<usize>);

#[pyclass(frozen, module = "twinbit._native")]
pub struct Index(RwLock<index::Index>);

/// The ids that a search may return: those in the set, or all others.
#[pyclass(frozen, module = "twinbit._native")]
pub struct IdFilter {
    ids: IdSet,
    inside: bool,
}

#[pymethods]
impl IdFilter {
    #[new]
    fn new(py: Python, ids: PyReadonlyArray1<u64>, inside: bool) -> PyResult<Self> {
        let ids = ids.as_slice()?;
        Ok(Self { ids: py.detach(|| IdSet::new(ids)), inside })
    }
}

/// The limits of one search: `k`, a filter and a kernel's name.
#[derive(FromPyObject)]
struct Limits<'py>(Bound<'py, PyAny>, Option<Bound<'py, IdFilter>>, Option<String>);

#[pymethods]
impl Index {
    #[new]
    fn new(bits: &Bound<PyAny>) -> PyResult<Self> {
        Ok(Self(index::Index::new(arguments::bits(bits)?).map_err(Failure::from)?.into()))
    }

    #[staticmethod]
    fn kernels() -> Vec<&'static str> {
        Kernel::available().map(Kernel::name).collect()
    }

    #[staticmethod]
    fn load(py: Python, path: &Bound<PyAny>) -> PyResult<Self> {
        let path = arguments::path(path, "path")?;
        runtime::run_sized(py, 0, || Ok(Self(index::Index::open(&path)?.0.into())))
    }

    fn save(&self, py: Python, path: &Bound<PyAny>) -> PyResult<()> {
        let path = arguments::path(path, "path")?;
        runtime::run(py, || Ok(twinbit::learn::save_index(&path, &self.read())?))
    }

    #[staticmethod]
    fn from_bytes(py: Python, data: &[u8]) -> PyResult<Self> {
        runtime::run(py, || Ok(Self(index::Index::from_bytes(data)?.0.into())))
    }

    fn to_bytes(&self, py: Python) -> PyResult<Vec<u8>> {
        runtime::run(py, || Ok(self.read().to_bytes(0)?))
    }

    #[getter]
    fn bits(&self) -> usize {
        self.read().bits()
    }

    fn __len__(&self) -> usize {
        self.read().len()
    }

    fn contains(&self, py: Python, id: u64) -> PyResult<bool> {
        runtime::run_sized(py, 0, || Ok(self.read().contains(id)?))
    }

    fn ids<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<u64>>> {
        Ok(runtime::run_sized(py, self.__len__(), || Ok(self.read().ids()?))?.into_pyarray(py))
    }

    fn codes<'py>(&self, ids: PyReadonlyArray1<'py, u64>) -> PyResult<Bound<'py, PyArray2<u8>>> {
        let (py, ids) = (ids.py(), ids.as_slice()?);
        let codes = runtime::run_sized(py, ids.len() * self.bits(), || {
            self.read().codes(ids).map_err(blame("ids"))
        })?;
        arrays::matrix(py, [codes.len(), codes.code_bytes()], codes.into_bytes())
    }

    fn add(&self, codes: PyReadonlyArray2<u8>, ids: Option<PyReadonlyArray1<u64>>) -> PyResult<()> {
        let (py, bytes, bits) = (codes.py(), codes.as_slice()?, self.bits());
        let ids = ids.as_ref().map(|ids| ids.as_slice()).transpose()?;
        runtime::run_sized(py, bytes.len(), || {
            let codes = Codes::borrowed(bytes, bits).map_err(blame("codes"))?;
            let mut index = self.write();
            let highest = index.last_id().unwrap_or(0).saturating_add(codes.len() as u64);
            match ids {
                Some(ids) => index.add_with_ids(&codes, ids),
                None if i64::try_from(highest).is_err() => Err(index::Error::NoIdsLeft),
                None => index.add(&codes).map(drop),
            }
            .map_err(blame("ids"))
        })
    }

    fn remove(&self, py: Python, ids: PyReadonlyArray1<u64>) -> PyResult<usize> {
        let ids = ids.as_slice()?;
        runtime::run_sized(py, self.__len__() + ids.len(), || {
            let gone = IdSet::new(ids);
            Ok(self.write().retain(|id| !gone.contains(id))?)
        })
    }

    fn within<'py>(
        &self,
        queries: PyReadonlyArray2<'py, u8>,
        radius: &Bound<PyAny>,
        limits: Limits<'py>,
    ) -> PyResult<Found<'py, i32>> {
        let radius = arguments::integer(radius, "radius", 0..=usize::MAX)?;
        let queries =
            Codes::borrowed(queries.as_slice()?, self.bits()).map_err(blame("queries"))?;
        let split = |hit: &Neighbor| (hit.distance as i32, hit.id);
        self.search(limits, queries.len(), split, |index, search| {
            Ok(index.within(&queries, radius.min(index.bits()) as u32, search)?)
        })
    }

    fn above<'py>(
        &self,
        queries: &Bound<'py, PyAny>,
        least: f32,
        limits: Limits<'py>,
    ) -> PyResult<Found<'py, f32>> {
        let weights = Features::extract(queries, "queries")?;
        let split = |hit: &Scored| (hit.score, hit.id);
        self.search(limits, weights.count(), split, |index, search| {
            let mut found = Vec::new();
            weights.for_each_block(|rows| {
                found.extend(index.above(rows, least, search).map_err(blame("queries"))?);
                Ok(())
            })?;
            Ok(found)
        })
    }
}

impl Index {
    // An interrupt unwinds only from searches, so a poisoned lock still guards a whole index.
    fn read(&self) -> RwLockReadGuard<'_, index::Index> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, index::Index> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }

    fn search<'py, Hit, T: Element>(
        &self,
        Limits(k, filter, kernel): Limits<'py>,
        queries: usize,
        split: impl Fn(&Hit) -> (T, u64) + Send,
        scan: impl FnOnce(&index::Index, &Search) -> Result<Vec<Vec<Hit>>, Failure> + Send,
    ) -> PyResult<Found<'py, T>> {
        let py = k.py();
        let k = if k.is_none() { usize::MAX } else { arguments::integer(&k, "k", 0..=usize::MAX)? };
        let kernel = kernel.map_or(Some(Kernel::best()), |name| Kernel::named(&name));
        let unknown = || bad_value("kernel", format_args!("this CPU has {:?}", Self::kernels()));
        let search = Search::top(k).kernel(kernel.ok_or_else(unknown)?);
        let filter = filter.as_ref().map(Bound::get);
        let work = self.read().work(queries, &search) / BYTES_PER_WORK;
        let (values, ids, counts) = runtime::run_beside_pool(py, work, move |pool| {
            let search = pool.map_or(search, |pool| search.pool(pool));
            let keep = filter.map(|filter| |id| filter.ids.contains(id) == filter.inside);
            let search = keep.as_ref().map_or(search, |keep| search.filter(keep));
            let found = scan(&self.read(), &search)?;
            let counts: Vec<usize> = found.iter().map(Vec::len).collect();
            let total = counts.iter().sum();
            let mut columns = (Vec::with_capacity(total), Vec::with_capacity(total));
            for hits in found {
                columns.extend(hits.iter().map(&split).map(|(value, id)| (value, id as i64)));
            }
            Ok((columns.0, columns.1, counts))
        })?;
        Ok((values.into_pyarray(py), ids.into_pyarray(py), counts))
    }
}

/// Names the argument, unless a damaged file is at fault.
fn blame(name: &str) -> impl Fn(index::Error) -> Failure {
    move |error| match error {
        index::Error::File { .. } => error.into(),
        _ => Failure::argument(name, error),
    }
}
