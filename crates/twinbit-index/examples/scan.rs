//! twinbit's side of `benchmarks/scan.py`: `scan CODES QUERIES BITS K`, with files of packed codes.
//! Prints, for each kernel, the milliseconds a query takes alone and in a batch, and the distances.

use std::time::Instant;

use twinbit_index::{Codes, Index, Kernel, Search};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [codes, queries, bits, k] = &std::env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("usage: scan CODES QUERIES BITS K".into());
    };
    let bits = bits.parse()?;
    let mut index = Index::new(bits)?;
    index.add(&Codes::new(std::fs::read(codes)?, bits)?)?;
    let batch = [Codes::new(std::fs::read(queries)?, bits)?];
    let singles: Vec<_> =
        batch[0].iter().map(|code| Codes::new(code.to_vec(), bits)).collect::<Result<_, _>>()?;

    for kernel in Kernel::available() {
        let search = Search::top(k.parse()?).kernel(kernel);
        for (mode, calls) in [("single", &singles[..]), ("batch", &batch)] {
            let (mut fastest, mut found) = (f64::INFINITY, Vec::new());
            for _ in 0..3 {
                let start = Instant::now();
                found = calls
                    .iter()
                    .map(|call| index.nearest(call, &search))
                    .collect::<Result<_, _>>()?;
                fastest = fastest.min(start.elapsed().as_secs_f64() * 1e3 / singles.len() as f64);
            }
            let distances: Vec<u32> =
                found.iter().flatten().flatten().map(|hit| hit.distance).collect();
            println!("[{:?}, {mode:?}, {fastest}, {distances:?}]", kernel.name());
        }
    }
    Ok(())
}
