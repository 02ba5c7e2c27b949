//! An array that is either on the heap or a part of a mapped file.

use std::ops::{Deref, Range};
use std::sync::Arc;

use bytemuck::Pod;

use crate::Error;
use crate::file::Mapping;

#[derive(Clone)]
pub(crate) enum Buffer<T> {
    Owned(Vec<T>),
    /// The bytes must be aligned for `T`.
    Mapped(Arc<Mapping>),
}

impl<T> Default for Buffer<T> {
    fn default() -> Self {
        Self::Owned(Vec::new())
    }
}

impl<T: Pod> Buffer<T> {
    /// Must succeed before the elements are relied on.
    pub fn verify(&self) -> Result<(), Error> {
        self.verify_part(0..self.len())
    }

    pub fn is_verified(&self) -> bool {
        !matches!(self, Self::Mapped(mapping) if !mapping.is_verified())
    }

    pub fn verify_part(&self, part: Range<usize>) -> Result<(), Error> {
        let Self::Mapped(mapping) = self else { return Ok(()) };
        mapping.verify(part.start * size_of::<T>()..part.end * size_of::<T>())
    }

    /// The elements, to change, with room for `extra` more. A mapped buffer moves to the heap first.
    pub fn make_room(&mut self, extra: usize) -> &mut Vec<T> {
        let needed = self.len() + extra;
        if !matches!(self, Self::Owned(elements) if elements.capacity() >= needed) {
            let mut elements = Vec::with_capacity(needed.max(self.len() + self.len() / 2));
            ask_for_huge_pages(&mut elements);
            elements.extend_from_slice(self);
            *self = Self::Owned(elements);
        }
        match self {
            Self::Owned(elements) => elements,
            Self::Mapped(..) => unreachable!("it was just moved to the heap"),
        }
    }
}

/// With small pages, a scan of codes that are not in the cache waits for address translation.
#[cfg(target_os = "linux")]
fn ask_for_huge_pages<T>(elements: &mut Vec<T>) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = elements.as_mut_ptr().cast::<u8>();
    let skipped = start.align_offset(HUGE_PAGE);
    let bytes = (elements.capacity() * size_of::<T>()).saturating_sub(skipped);
    if bytes >= HUGE_PAGE {
        // SAFETY: the range lies within the allocation, and this advice changes no contents.
        unsafe {
            libc::madvise(
                start.add(skipped).cast(),
                bytes / HUGE_PAGE * HUGE_PAGE,
                libc::MADV_HUGEPAGE,
            )
        };
    }
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages<T>(_: &mut Vec<T>) {}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        match self {
            Self::Owned(elements) => elements,
            Self::Mapped(mapping) => bytemuck::cast_slice(mapping.bytes()),
        }
    }
}
