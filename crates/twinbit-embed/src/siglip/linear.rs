//! Linear layers on the library's matrix kernels, in `f32` or in 8-bit integers.
//!
//! A layer runs in three steps: rows go [into](Linear::set_input) a [`Workspace`] one at a time,
//! all are [multiplied](Linear::multiply) at once, and they come [out](Linear::output) one at a
//! time. Whatever lies between two products thus works on a single row, while it is in the cache,
//! and does not know the precision.

use fearless_simd::{Level, dispatch};
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_tensor::NdTensorView;

use super::converted;
use super::quantize::{quantize, quantize_weights};
use super::weights::Weights;
use crate::Error;

thread_local! {
    // Choosing a kernel asks the CPU what it has, which is slow in a virtual machine.
    pub static FLOAT_GEMM: GemmExecutor<f32, f32, f32> = GemmExecutor::new();
    static INT8_GEMM: GemmExecutor<u8, i8, i32> = GemmExecutor::new();
}

/// The kernels take unsigned inputs, so zero is stored as this.
const ZERO_POINT: u8 = 128;

/// The arithmetic of the large matrix products.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// 32-bit floats, and no short cuts.
    F32,
    /// 8-bit integers, with a scale for each token and each output channel. A CPU without exact
    /// 8-bit dot products uses floats all the same. Near-identical tokens of a text are merged.
    Int8,
}

impl Precision {
    fn uses_integers(self) -> bool {
        self == Self::Int8 && !INT8_GEMM.with(GemmExecutor::may_saturate)
    }
}

enum Kernel {
    Float(PackedBMatrix<f32>),
    Int8 { weights: PackedBMatrix<i8>, scales: Vec<f32> },
}

pub struct Linear {
    kernel: Kernel,
    bias: Vec<f32>,
    inputs: usize,
}

/// The inputs and outputs of one product. Its memory is reused from layer to layer.
#[derive(Default)]
pub struct Workspace {
    rows: usize,
    float_inputs: Vec<f32>,
    float_outputs: Vec<f32>,
    int_inputs: Vec<u8>,
    int_outputs: Vec<i32>,
    scales: Vec<f32>,
}

impl Linear {
    /// `weights` has one row for each value of `bias`.
    pub fn new(weights: &[f32], bias: Vec<f32>, precision: Precision) -> Self {
        let shape @ [_, inputs] = [bias.len(), weights.len() / bias.len()];
        if precision.uses_integers() {
            return Self::from_quantized(&quantize_weights(weights, inputs), bias, inputs);
        }
        let packed = FLOAT_GEMM
            .with(|gemm| gemm.prepack_b(NdTensorView::from_data(shape, weights).transposed()));
        Self { kernel: Kernel::Float(packed), bias, inputs }
    }

    fn from_quantized(words: &[u32], bias: Vec<f32>, inputs: usize) -> Self {
        let (scales, bytes) = words.split_at(bias.len());
        let bytes = &bytemuck::cast_slice::<u32, i8>(bytes)[..bias.len() * inputs];
        let signed = NdTensorView::from_data([bias.len(), inputs], bytes);
        let weights = INT8_GEMM.with(|gemm| gemm.prepack_b(signed.transposed()));
        let scales = bytemuck::cast_slice(scales).to_vec();
        Self { kernel: Kernel::Int8 { weights, scales }, bias, inputs }
    }

    /// Loads the layers `names`, each of `shape`, as one layer with their outputs side by side.
    pub fn load(
        weights: &Weights,
        names: &[String],
        shape @ [outputs, inputs]: [usize; 2],
        precision: Precision,
    ) -> Result<Self, Error> {
        let mut bias = Vec::new();
        for name in names {
            // No rows are read, but a config that does not fit the file is noticed.
            weights.rows(&format!("{name}.weight"), shape, 0..0)?;
            bias.extend(weights.vector(&format!("{name}.bias"), outputs)?);
        }
        let floats = || {
            let matrices =
                names.iter().map(|name| weights.matrix(&format!("{name}.weight"), shape));
            Ok(matrices.collect::<Result<Vec<_>, Error>>()?.concat())
        };
        if !precision.uses_integers() {
            return Ok(Self::new(&floats()?, bias, precision));
        }
        let source_bytes = bias.len() * inputs * size_of::<f32>();
        let words = converted::part(weights.fingerprint(), &names[0], source_bytes, || {
            Ok(quantize_weights(&floats()?, inputs))
        })?;
        Ok(Self::from_quantized(&words, bias, inputs))
    }

    pub fn outputs(&self) -> usize {
        self.bias.len()
    }

    /// Sets the input of row `index`, and leaves nonsense in `row`. Rows are set in order from 0.
    pub fn set_input(&self, work: &mut Workspace, index: usize, row: &mut [f32]) {
        work.rows = index + 1;
        let start = index * self.inputs;
        match self.kernel {
            Kernel::Float(_) => {
                first(&mut work.float_inputs, start + self.inputs)[start..].copy_from_slice(row);
            }
            Kernel::Int8 { .. } => {
                let bytes = &mut first(&mut work.int_inputs, start + self.inputs)[start..];
                first(&mut work.scales, work.rows)[index] = quantize(row, bytes, ZERO_POINT);
            }
        }
    }

    pub fn multiply(&self, work: &mut Workspace) {
        let shape = [work.rows, self.inputs];
        let (inputs, outputs) = (work.rows * self.inputs, work.rows * self.outputs());
        let done = match &self.kernel {
            Kernel::Float(weights) => FLOAT_GEMM.with(|gemm| {
                gemm.gemm(
                    first(&mut work.float_outputs, outputs),
                    GemmInputA::Unpacked(NdTensorView::from_data(
                        shape,
                        &work.float_inputs[..inputs],
                    )),
                    GemmInputB::Packed(weights),
                    GemmOptions::default(),
                )
            }),
            Kernel::Int8 { weights, .. } => INT8_GEMM.with(|gemm| {
                // Packed here, the rows are packed once and not for each block of columns.
                let rows = NdTensorView::from_data(shape, &work.int_inputs[..inputs]);
                let zero_point = &vec![ZERO_POINT; work.rows];
                let rows = gemm.prepack_a_quantized(rows, QuantParams { zero_point })?;
                gemm.gemm(
                    first(&mut work.int_outputs, outputs),
                    GemmInputA::Packed(&rows),
                    GemmInputB::Packed(weights),
                    GemmOptions::default(),
                )
            }),
        };
        done.expect("the shapes are the layer's own");
    }

    /// Writes the output of row `index` to `row`.
    pub fn output(&self, work: &Workspace, index: usize, row: &mut [f32]) {
        let range = index * self.outputs()..(index + 1) * self.outputs();
        let outputs = row.iter_mut().zip(&self.bias);
        dispatch!(Level::new(), _ => match &self.kernel {
            Kernel::Float(_) => {
                for ((output, bias), sum) in outputs.zip(&work.float_outputs[range]) {
                    *output = sum + bias;
                }
            }
            Kernel::Int8 { scales, .. } => {
                let row_scale = work.scales[index];
                let sums = work.int_outputs[range].iter().zip(scales);
                for ((output, bias), (&sum, scale)) in outputs.zip(sums) {
                    *output = sum as f32 * (scale * row_scale) + bias;
                }
            }
        });
    }

    /// All three steps, for rows that are at hand.
    pub fn apply(&self, rows: &mut [f32], work: &mut Workspace) -> Vec<f32> {
        for (index, row) in rows.chunks_mut(self.inputs).enumerate() {
            self.set_input(work, index, row);
        }
        self.multiply(work);
        let mut outputs = vec![0.0; work.rows * self.outputs()];
        for (index, row) in outputs.chunks_mut(self.outputs()).enumerate() {
            self.output(work, index, row);
        }
        outputs
    }
}

/// The first `len` elements of a buffer that only ever grows.
fn first<T: Copy + Default>(buffer: &mut Vec<T>, len: usize) -> &mut [T] {
    if buffer.len() < len {
        buffer.resize(len, T::default());
    }
    &mut buffer[..len]
}

#[cfg(test)]
mod tests {
    use twinbit_core::vector::{cosine, dot};

    use super::*;

    #[test]
    fn both_precisions_match_the_plain_product() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (rows, inputs, outputs) in [(1, 7, 5), (3, 256, 40), (70, 1300, 33)] {
            let mut random = |count| (0..count).map(|_| rng.f32() - 0.5).collect::<Vec<_>>();
            let (weights, bias) = (random(outputs * inputs), random(outputs));
            let mut input = random(rows * inputs);
            input.iter_mut().step_by(inputs).for_each(|outlier| *outlier *= 30.0);
            let plain_row =
                |row| weights.chunks(inputs).zip(&bias).map(move |(w, b)| dot(w, row) + b);
            let plain: Vec<f32> = input.chunks(inputs).flat_map(plain_row).collect();
            for (precision, least) in [(Precision::F32, 0.999_999), (Precision::Int8, 0.999_7)] {
                let fast = Linear::new(&weights, bias.clone(), precision)
                    .apply(&mut input.clone(), &mut Workspace::default());
                assert!(cosine(&fast, &plain) > least, "{precision:?} with {inputs} inputs");
                assert!((dot(&fast, &fast) / dot(&plain, &plain) - 1.0).abs() < 0.02);
            }
        }
    }
}
