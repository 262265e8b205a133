//! Table lookups for each lane.
//!
//! Indices are limited to their table here, so that no rounding in a kernel can reach other memory.

#![allow(unsafe_code)]

use std::mem::MaybeUninit;

use super::*;

/// The largest index from which `reach` entries can be read.
#[inline]
fn last_index<T>(table: &[T], reach: usize) -> u32 {
    assert!(table.len() >= reach);
    (table.len() - reach).min(i32::MAX as usize) as u32
}

/// Makes a lane come from memory, which is cheaper than taking it out of its register.
#[inline(always)]
pub(super) fn load_lane(lane: &u32) -> u32 {
    // SAFETY: it reads through a reference.
    unsafe { std::ptr::read_volatile(lane) }
}

/// `table[index]` for each lane.
#[inline(always)]
pub(crate) fn gather<S: Simd>(table: &[u32], indices: Words<S>) -> Words<S> {
    let indices = indices.min(last_index(table, 1));
    // SAFETY: every index lies in the table.
    Words::from_raw(indices.simd, unsafe {
        indices.simd.gather::<4>(table.as_ptr().cast(), indices.raw)
    })
}

/// `table[index]` and `table[index + 1]` for each lane.
#[inline(always)]
pub(crate) fn gather_short_pairs<S: Simd>(table: &[u16], indices: Words<S>) -> [Floats<S>; 2] {
    let indices = indices.min(last_index(table, 2));
    // SAFETY: two entries from every index lie in the table.
    split(Words::from_raw(indices.simd, unsafe {
        indices.simd.gather::<2>(table.as_ptr().cast(), indices.raw)
    }))
}

/// The window that starts at an index. Safe slicing costs one more addition, which slows the march.
#[inline(always)]
pub(crate) fn window_at<T>(table: &[T], index: usize) -> &[T; WINDOW] {
    assert!(index < table.len().saturating_sub(WINDOW - 1));
    // SAFETY: the assertion leaves room for eight.
    unsafe { &*table.as_ptr().add(index).cast() }
}

/// `window[index]` and `window[index + 1]` for each lane. Entries outside the window are arbitrary.
#[inline(always)]
pub(crate) fn window_pairs<S: Simd>(window: &[u16; WINDOW], indices: Words<S>) -> [Floats<S>; 2] {
    split(Words::from_raw(
        indices.simd,
        indices.simd.window_pairs(window, indices.raw),
    ))
}

/// `window[index % 8]` for each lane.
#[inline(always)]
pub(crate) fn window_words<S: Simd>(window: &[u32; WINDOW], indices: Words<S>) -> Words<S> {
    Words::load_array(indices.simd, *window).permute(indices)
}

/// `window[index]` for each lane. Entries outside the window are arbitrary.
#[inline(always)]
pub(crate) fn window_shorts<S: Simd>(window: &[u16; WINDOW], indices: Words<S>) -> Floats<S> {
    let simd = indices.simd;
    to_float(Words::from_raw(
        simd,
        simd.window_shorts(window, indices.raw),
    ))
}

#[inline(always)]
fn split<S: Simd>(pairs: Words<S>) -> [Floats<S>; 2] {
    [to_float(pairs & 0xFFFF), to_float(pairs >> 16)]
}

/// Two neighbouring words for each lane, from `table[index]` on.
#[inline(always)]
pub(crate) fn gather_pairs<S: Simd>(table: &[u32], indices: Words<S>) -> [Words<S>; 2] {
    let mut gathers = Gathers::<S, 1, 2>::new(indices.simd, table);
    gathers.push(indices);
    gathers.pairs(0)
}

/// Up to `N` vectors of lookups of so many neighbouring `WORDS`, for setting in one loop and loading in another.
#[repr(C, align(64))]
pub(crate) struct Gathers<'a, S: Simd, const N: usize, const WORDS: usize> {
    /// The first `count` are set. Zeroing the rest would cost as much as a short batch.
    indices: [MaybeUninit<S::Array>; N],
    count: usize,
    simd: S,
    table: &'a [u32],
    last: u32,
}

impl<'a, S: Simd, const N: usize, const WORDS: usize> Gathers<'a, S, N, WORDS> {
    #[inline(always)]
    pub fn new(simd: S, table: &'a [u32]) -> Self {
        Self {
            simd,
            table,
            last: last_index(table, WORDS),
            indices: [MaybeUninit::uninit(); N],
            count: 0,
        }
    }

    #[inline(always)]
    pub fn push(&mut self, indices: Words<S>) {
        self.indices[self.count].write(self.simd.store(indices.min(self.last).raw));
        self.count += 1;
    }

    /// In place of those that it has.
    #[inline(always)]
    pub fn fill(&mut self, count: usize, mut indices: impl FnMut(usize) -> Words<S>) {
        for (number, room) in self.indices[..count].iter_mut().enumerate() {
            room.write(self.simd.store(indices(number).min(self.last).raw));
        }
        self.count = count;
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.count
    }

    #[inline(always)]
    fn get(&self, number: usize) -> &S::Array {
        // SAFETY: `push` or `fill` has written those.
        unsafe { self.indices[..self.count][number].assume_init_ref() }
    }
}

impl<S: Simd, const N: usize> Gathers<'_, S, N, 2> {
    #[inline(always)]
    pub fn pairs(&self, number: usize) -> [Words<S>; 2] {
        let (simd, indices) = (self.simd, self.get(number));
        // SAFETY: two entries from every index lie in the table.
        let [first, second] = unsafe { simd.load_pairs(self.table.as_ptr(), indices) };
        [Words::from_raw(simd, first), Words::from_raw(simd, second)]
    }
}

impl<S: Simd, const N: usize> Gathers<'_, S, N, 8> {
    #[inline(always)]
    pub fn eights(&self, number: usize) -> [Words<S>; 8] {
        let (simd, indices) = (self.simd, self.get(number));
        // SAFETY: eight entries from every index lie in the table.
        let loaded = unsafe { simd.load_eights(self.table.as_ptr(), indices) };
        let mut words = [Words::splat(simd, 0); 8];
        for word in 0..8 {
            words[word] = Words::from_raw(simd, loaded[word]);
        }
        words
    }
}

/// For each row, the address of each index.
#[inline(always)]
pub(super) fn addresses<const ROWS: usize>(
    rows: [*const u32; ROWS],
    indices: &[u32; LANES],
) -> [[*const u32; LANES]; ROWS] {
    let mut addresses = [[std::ptr::null(); LANES]; ROWS];
    for (lane, index) in indices.iter().enumerate() {
        let index = load_lane(index) as usize;
        for (addresses, row) in addresses.iter_mut().zip(rows) {
            addresses[lane] = row.wrapping_add(index);
        }
    }
    addresses
}

/// Up to `N` vectors of bilinear lookups in a table of texels in rows.
///
/// Setting all in one short loop and filtering them in another lets the processor overlap far more.
pub(crate) struct Lookups<'a, S: Simd, const N: usize> {
    simd: S,
    rows: [*const u32; 2],
    last: u32,
    places: &'a mut Places<S, N>,
}

/// Room for [`Lookups`]. It is borrowed, so that their other fields can stay in registers.
#[repr(align(64))]
pub(crate) struct Places<S: Simd, const N: usize> {
    /// The index of the upper left texel, and the fractions across and down.
    vectors: [[S::Array; 3]; N],
    /// No index is higher.
    last: u32,
    simd: S,
}

impl<S: Simd, const N: usize> Places<S, N> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self {
            vectors: [[bytemuck::Zeroable::zeroed(); 3]; N],
            last: 0,
            simd,
        }
    }
}

impl<'a, S: Simd, const N: usize> Lookups<'a, S, N> {
    #[inline(always)]
    pub fn new(texels: &'a [u32], stride: usize, places: &'a mut Places<S, N>) -> Self {
        // SAFETY: nothing writes the texels while they are borrowed.
        unsafe { Self::from_raw(texels, stride, places) }
    }

    /// # Safety
    /// The texels outlive this, and nothing writes those that are looked up, or the first.
    #[inline(always)]
    pub(super) unsafe fn from_raw(
        texels: *const [u32],
        stride: usize,
        places: &'a mut Places<S, N>,
    ) -> Self {
        assert!(texels.len() >= stride + 2);
        let first: *const u32 = texels.cast();
        let last = (texels.len() - stride - 2).min(i32::MAX as usize) as u32;
        // Places in a table as long as this one stay set.
        if std::mem::replace(&mut places.last, last) > last {
            for [indices, ..] in &mut places.vectors {
                *indices = bytemuck::Zeroable::zeroed();
            }
        }
        Self {
            simd: places.simd,
            // Opaque, or the compiler adds the stride to every address instead of once.
            rows: [first, std::hint::black_box(first.wrapping_add(stride))],
            last,
            places,
        }
    }

    /// Only the low [`FRACTION_BITS`] of `across` and `down` count.
    #[inline(always)]
    pub fn set(&mut self, number: usize, indices: Words<S>, across: Words<S>, down: Words<S>) {
        let simd = self.simd;
        self.places.vectors[number] = [
            simd.store(indices.min(self.last).raw),
            simd.store(across.raw),
            simd.store(down.raw),
        ];
    }

    /// Sets a column and a row that are not negative, in 64ths of a texel from the first one's centre.
    #[inline(always)]
    pub fn set_place(&mut self, number: usize, [column, row]: [Floats<S>; 2], stride: usize) {
        let (column, row) = (column.to_int(), row.to_int());
        let indices = (row >> FRACTION_BITS) * stride as u32 + (column >> FRACTION_BITS);
        self.set(number, indices, column, row);
    }

    #[inline(always)]
    pub fn filtered(&self, number: usize) -> Texels<S> {
        let (simd, [indices, across, down]) = (self.simd, &self.places.vectors[number]);
        // SAFETY: no index is past the last from which both pairs lie in the table.
        let [even, odd] =
            unsafe { simd.bilinear(self.rows, indices, simd.load(*across), simd.load(*down)) };
        Texels([Shorts::from_raw(simd, even), Shorts::from_raw(simd, odd)])
    }

    /// Prefetches every lane's texels, since at a slant a few lanes do not cover the cache lines.
    #[inline(always)]
    pub fn prefetch(&self, number: usize) {
        let indices: &[u32] = bytemuck::must_cast_slice(&self.places.vectors[number][..1]);
        for index in indices.iter().filter(|_| CAN_PREFETCH) {
            let index = load_lane(index) as usize;
            prefetch(self.rows[0], index);
            prefetch(self.rows[1], index + 1);
        }
    }
}

/// Rows of a table for records to be scattered to, one for each lane.
pub(crate) struct ScatterStore<'a, const N: usize, const COUNT: usize> {
    planes: &'a mut [[[u32; LANES]; N]],
    last: u32,
    /// Borrowed, so that the other fields can stay in registers.
    starts: &'a mut [[u32; LANES]; COUNT],
    count: usize,
}

impl<'a, const N: usize, const COUNT: usize> ScatterStore<'a, N, COUNT> {
    #[inline(always)]
    pub fn new(planes: &'a mut [[[u32; LANES]; N]], room: &'a mut [[u32; LANES]; COUNT]) -> Self {
        Self {
            last: last_index(planes, 1),
            planes,
            starts: room,
            count: 0,
        }
    }

    #[inline(always)]
    pub fn push<S: Simd>(&mut self, rows: Words<S>) {
        self.starts[self.count] = (rows.min(self.last) * (N * LANES) as u32).to_array();
        self.count += 1;
    }

    /// For each record in turn, `planes[row][plane][lane] = record[plane][lane]`.
    ///
    /// `prefetch` is called before every fourth.
    #[inline(always)]
    pub fn store(&mut self, records: &[[[u32; LANES]; N]], mut prefetch: impl FnMut()) {
        let entries = self.planes.as_flattened_mut().as_flattened_mut();
        for (number, (starts, record)) in self.starts[..self.count].iter().zip(records).enumerate()
        {
            if number % 4 == 3 {
                prefetch();
            }
            for (lane, start) in starts.iter().enumerate() {
                let start = load_lane(start) as usize + lane;
                for (plane, values) in record.iter().enumerate() {
                    // SAFETY: `push` wrote the first `count` starts, each that of a row in the table.
                    unsafe {
                        *entries.get_unchecked_mut(start + plane * LANES) = load_lane(&values[lane])
                    };
                }
            }
        }
    }
}

/// WebAssembly has no such instruction.
pub(crate) const CAN_PREFETCH: bool = !cfg!(target_family = "wasm");

/// Brings a window into the cache by reading its ends. In a short loop, many of these wait for memory at once.
#[inline(always)]
pub(crate) fn touch<T: Copy>(window: &[T; WINDOW]) {
    for end in [&window[0], &window[WINDOW - 1]] {
        // SAFETY: it reads through a reference.
        unsafe { std::ptr::read_volatile(end) };
    }
}

/// Prefetches an entry, or where that cannot be done, reads it.
#[inline(always)]
pub(crate) fn fetch<T: Copy>(entry: &T) {
    if CAN_PREFETCH {
        prefetch(entry, 0);
    } else {
        // SAFETY: it reads through a reference.
        unsafe { std::ptr::read_volatile(entry) };
    }
}

pub(crate) const PIXELS_PER_CACHE_LINE: usize = 16;

/// Prefetches a run of pixels. It may reach outside the picture.
#[inline(always)]
pub(crate) fn prefetch_pixels(pixels: *const [u8; 4], start: usize, count: usize) {
    for line in 0..count / PIXELS_PER_CACHE_LINE + 1 {
        prefetch(pixels, start.wrapping_add(line * PIXELS_PER_CACHE_LINE));
    }
}

/// Prefetches all of a value into the L2 cache.
#[inline(always)]
pub(crate) fn prefetch_whole<T: ?Sized>(value: &T) {
    let start = std::ptr::from_ref(value).cast::<u8>();
    for offset in (0..size_of_val(value))
        .step_by(PIXELS_PER_CACHE_LINE * size_of::<u32>())
        .filter(|_| CAN_PREFETCH)
    {
        prefetch_l2(start, offset);
    }
}

/// Prefetches an entry into the L1 cache. The index may be outside the table.
#[inline(always)]
pub(crate) fn prefetch<T>(table: *const T, index: usize) {
    prefetch_into::<T, true>(table.wrapping_add(index));
}

/// Prefetches an entry into the L2 cache.
#[inline(always)]
pub(crate) fn prefetch_l2<T>(table: *const T, index: usize) {
    prefetch_into::<T, false>(table.wrapping_add(index));
}

#[inline(always)]
fn prefetch_into<T, const FIRST_CACHE: bool>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch takes any address, and every x86-64 has SSE.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _MM_HINT_T1, _mm_prefetch};
        if FIRST_CACHE {
            _mm_prefetch::<_MM_HINT_T0>(address.cast());
        } else {
            _mm_prefetch::<_MM_HINT_T1>(address.cast());
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
