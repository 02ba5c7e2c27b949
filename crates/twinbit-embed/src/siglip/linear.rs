//! Linear layers on the library's matrix kernels, in `f32` or in 8-bit integers.
//!
//! A layer runs in three steps: rows go [into](Linear::set_input) a [`Workspace`] one at a time,
//! all are [multiplied](Linear::multiply) at once, and they come [out](Linear::output) one at a
//! time. Whatever lies between two products thus works on a single row, while it is in the cache,
//! and does not know the precision.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_tensor::NdTensorView;

use super::converted;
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

/// The size of each row's step, and then the rows in 8 bits.
fn quantize_weights(weights: &[f32], inputs: usize) -> Vec<u32> {
    let outputs = weights.len() / inputs;
    let mut words = vec![0u32; outputs + weights.len().div_ceil(4)];
    let (scales, bytes) = words.split_at_mut(outputs);
    let bytes = bytemuck::cast_slice_mut(bytes).chunks_mut(inputs);
    let mut row = vec![0.0; inputs];
    for ((weights, bytes), scale) in weights.chunks(inputs).zip(bytes).zip(scales) {
        row.copy_from_slice(weights);
        *scale = quantize(&mut row, bytes, 0).to_bits();
    }
    words
}

/// Rotates `row`, rounds it to −127..=127 plus `zero_point`, and returns the size of one step.
fn quantize(row: &mut [f32], bytes: &mut [u8], zero_point: u8) -> f32 {
    dispatch!(Level::new(), simd => {
        spread_outliers(simd, row);
        // The bits of non-negative floats order as the floats do, and integer maxima vectorise.
        let largest = f32::from_bits(row.iter().fold(0, |max, x| x.abs().to_bits().max(max)));
        let step = (largest / 127.0).max(f32::MIN_POSITIVE);
        let inverse = step.recip();
        // Adding 1.5 × 2²³ rounds to an integer and leaves it in the lowest bits.
        let rounder = 12_582_912.0 + f32::from(zero_point);
        for (byte, value) in bytes.iter_mut().zip(row) {
            *byte = (*value * inverse + rounder).to_bits() as u8;
        }
        step
    })
}

/// Mixes groups of 16 values with an orthonormal Hadamard matrix. A transformer has a few huge
/// channels, which would leave few steps for all others. Inputs and weights get the same rotation,
/// so their products do not change.
#[inline(always)]
fn spread_outliers<S: Simd>(simd: S, row: &mut [f32]) {
    for block in row.as_chunks_mut::<16>().0.as_chunks_mut::<16>().0 {
        let mut v = [f32x16::splat(simd, 0.0); 16];
        for i in 0..16 {
            v[i] = f32x16::load_array_ref(simd, &block[i]) * 0.25;
        }
        for _ in 0..4 {
            let before = v;
            for i in 0..8 {
                v[i] = before[2 * i] + before[2 * i + 1];
                v[i + 8] = before[2 * i] - before[2 * i + 1];
            }
        }
        for i in 0..16 {
            v[i].store_array(&mut block[i]);
        }
    }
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
