//! DJSAH's sums, which `twinbit.spark` adds up over partitions. They travel as bytes.

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use twinbit::Silent;
use twinbit::hash::Method;
use twinbit::hash::djsah::{Djsah, Sums as Totals};

use crate::errors::bad_value;
use crate::model::{Fitted, to_python};
use crate::runtime;
use crate::training::{Examples, Recipe, with_training};

#[pyclass(module = "twinbit._native")]
pub struct Sums(Totals);

#[pymethods]
impl Sums {
    #[new]
    fn new(py: Python, data: &[u8]) -> PyResult<Self> {
        runtime::run(py, || Ok(Self(Totals::from_bytes(data)?)))
    }

    /// Sums of no rows yet, with the anchors and settings that `sample` suggests.
    #[staticmethod]
    fn plan(py: Python, recipe: Recipe, sample: Examples) -> PyResult<Self> {
        let (trainer, data) = (recipe.trainer()?, sample.dataset(py, true)?);
        let Method::Djsah(settings) = trainer.method else {
            return Err(bad_value("hasher", "only Djsah is fitted from sums"));
        };
        let djsah = Djsah { bits: trainer.bits, seed: trainer.seed, ..settings };
        runtime::run(py, || Ok(Self(with_training(&data, |rows| djsah.plan(rows, &Silent))?)))
    }

    fn add(&mut self, py: Python, examples: Examples) -> PyResult<()> {
        let data = examples.dataset(py, true)?;
        runtime::run(py, || Ok(with_training(&data, |rows| self.0.add(rows, &Silent))?))
    }

    fn merge(&mut self, py: Python, data: PyBackedBytes) -> PyResult<()> {
        runtime::run(py, || Ok(self.0.merge(&Totals::from_bytes(&data)?)?))
    }

    fn to_bytes(&self, py: Python) -> Vec<u8> {
        py.detach(|| self.0.to_bytes())
    }

    fn solve<'py>(&self, py: Python<'py>, views: Vec<String>) -> PyResult<Fitted<'py>> {
        to_python(
            py,
            runtime::run(py, || Ok(self.0.clone().solve()?.into_fit(None)?))?,
            views,
            None,
        )
    }
}
