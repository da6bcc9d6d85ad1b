//! Buffers that start on a cache line, where a vector load touches one line and not two.

use std::ops::{Deref, DerefMut};

const LINE: usize = 64;

/// A growable slice that starts on a cache line.
#[derive(Debug, Default)]
pub struct Aligned<T> {
    /// Padding up to `start`, then the values.
    storage: Vec<T>,
    start: usize,
}

impl<T: Copy + Default> Aligned<T> {
    /// `len` zeros.
    pub fn zeros(len: usize) -> Self {
        let mut zeros = Self::default();
        zeros.resize(len);
        zeros
    }

    /// Cuts it, or extends it with zeros, to `len` values.
    #[inline]
    pub fn resize(&mut self, len: usize) {
        if self.start + len > self.storage.capacity() {
            self.relocate(len.max(2 * self.len()));
        }
        self.storage.resize(self.start + len, T::default());
    }

    /// Makes it at least `len` values long.
    #[inline]
    pub fn grow_to(&mut self, len: usize) {
        if self.start + len > self.storage.len() {
            self.resize(len);
        }
    }

    /// Replaces its values with `len` zeros.
    pub fn reset(&mut self, len: usize) {
        self.resize(0);
        self.resize(len);
    }

    #[cold]
    fn relocate(&mut self, capacity: usize) {
        let mut storage: Vec<T> = Vec::with_capacity(capacity + LINE);
        let start = storage.as_ptr().addr().wrapping_neg() % LINE / size_of::<T>();
        storage.resize(start, T::default());
        storage.extend_from_slice(self);
        *self = Self { storage, start };
    }
}

impl<T: Copy + Default> Clone for Aligned<T> {
    fn clone(&self) -> Self {
        self[..].into()
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.storage[self.start..]
    }
}

impl<T> DerefMut for Aligned<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.storage[self.start..]
    }
}

impl<T: Copy + Default> From<&[T]> for Aligned<T> {
    fn from(values: &[T]) -> Self {
        let mut copy = Self::zeros(values.len());
        copy.copy_from_slice(values);
        copy
    }
}
