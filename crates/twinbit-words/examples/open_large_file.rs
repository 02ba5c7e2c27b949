//! Measures the time and heap that opening a large file of word vectors takes.
//!
//! `cargo run --release -p twinbit-words --example open_large_file -- FOLDER [binary|text] [WORDS]`
//!
//! Writes a synthetic 300-wide file in `FOLDER` (3.6 GB by default) and deletes it afterwards.
//! The file has just been written, so it is probably read from the page cache.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, BufWriter, Write};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use twinbit_core::Matrix;
use twinbit_words::{WordFile, WordVectors};

const WIDTH: usize = 300;

static HEAP: AtomicUsize = AtomicUsize::new(0);
static PEAK_HEAP: AtomicUsize = AtomicUsize::new(0);

struct CountingAllocator;

// SAFETY: every request is passed on unchanged to the system's allocator.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK_HEAP.fetch_max(HEAP.fetch_add(layout.size(), Relaxed) + layout.size(), Relaxed);
        // SAFETY: the caller upholds the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HEAP.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the pointer came from `System.alloc` with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

fn write_words(target: impl Write, words: usize, as_text: bool) -> io::Result<()> {
    // Opening does not parse the values, so all words can share them.
    let values = (0..WIDTH).map(|i| (i as f32).sin());
    let vector: Vec<u8> = if as_text {
        values.flat_map(|value| format!("{value:.4} ").into_bytes()).collect()
    } else {
        values.flat_map(f32::to_le_bytes).collect()
    };
    let mut target = BufWriter::with_capacity(1 << 20, target);
    write!(target, "{words} {WIDTH}")?;
    for word in 0..words {
        write!(target, "\nword{word} ")?;
        target.write_all(&vector)?;
    }
    target.flush()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let folder = arguments.next().ok_or("usage: open_large_file FOLDER [binary|text] [WORDS]")?;
    let as_text = arguments.next().is_some_and(|format| format == "text");
    let words = arguments.next().map_or(Ok(3_000_000), |words| words.parse())?;
    let file = tempfile::NamedTempFile::new_in(folder)?;
    write_words(&file, words, as_text)?;

    PEAK_HEAP.store(0, Relaxed);
    let start = Instant::now();
    let opened = WordFile::open(file.path())?;
    let (seconds, heap) = (start.elapsed().as_secs_f64(), PEAK_HEAP.load(Relaxed) as f64 / 1e6);
    assert!(opened.append(&format!("word{}", words - 1), &mut Matrix::zeros(0, WIDTH)));
    let size = file.as_file().metadata()?.len() as f64 / 1e9;
    println!("{} words, {size:.2} GB: {seconds:.2} s, peak heap {heap:.1} MB", opened.len());
    Ok(())
}
