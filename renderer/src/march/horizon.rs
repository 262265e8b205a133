//! The floating horizon of eight lines of pixels (columns, unless the camera is tilted), and the record of their spans.
//!
//! A span is a run of a line's pixels that shows one piece of ground. Rows here are rows of pixels.
//! A span is recorded at the first unfilled row. If it turns out to cover no pixel, the next one
//! overwrites it, so recording needs no mask. Spans wait in a queue on the way, which a hidden one
//! leaves by being overwritten too: the march has no branch on what is visible.

use super::fan::{Line, PACKETS};
use super::prefetch::RowPrefetcher;
use super::track::Windows;
use crate::simd::*;

/// For each row, `N` words for each lane. A first word of 0 means that no span starts there.
pub(super) type PacketSpans<'a, const N: usize> = &'a mut [[[u32; LANES]; N]];

const QUEUE: usize = 256;

/// The span that shows nothing: an inverse depth of 0, written so that its bits are not 0.
pub(super) const SKY_SPAN: [u32; 2] = [(-0.0_f32).to_bits(), 0];

/// Room for a bundle's spans. The sweep leaves it all zero.
#[derive(Default)]
pub(super) struct Spans {
    vectors: Vec<[u32; LANES]>,
}

impl Spans {
    pub fn packets<const N: usize>(&mut self, rows: usize) -> [PacketSpans<'_, N>; PACKETS] {
        // One more row takes the spans above the picture.
        let stride = rows + 1;
        let needed = PACKETS * stride * N + 2;
        self.vectors
            .resize(self.vectors.len().max(needed), [0; LANES]);
        let words = self.vectors.as_flattened_mut();
        let aligned = words.as_ptr().align_offset(64).min(2 * LANES);
        let mut packets = words[aligned..]
            .as_chunks_mut()
            .0
            .as_chunks_mut()
            .0
            .chunks_exact_mut(stride);
        std::array::from_fn(|_| packets.next().expect("there is room for each packet"))
    }
}

/// The most words that a span has.
const MOST_WORDS: usize = 2;

/// Spans that wait to be recorded (the slope that each reaches, and its words), and the march's other scratch memory.
#[repr(align(64))]
pub(super) struct Queue {
    slopes: [[f32; LANES]; QUEUE],
    words: [[u32; LANES]; QUEUE * MOST_WORDS],
    /// Where each is to be stored.
    starts: [[u32; LANES]; QUEUE],
    /// What [`Steps::slope`] has saved for [`Steps::span`].
    notes: [[u32; LANES]; u64::BITS as usize],
    windows: Windows,
    pub prefetcher: RowPrefetcher,
}

impl Default for Queue {
    fn default() -> Self {
        Self {
            slopes: [[0.0; LANES]; _],
            words: [[0; LANES]; _],
            starts: [[0; LANES]; _],
            notes: [[0; LANES]; _],
            windows: Windows::default(),
            prefetcher: RowPrefetcher::default(),
        }
    }
}

/// Steps that make one span each.
pub(super) trait Steps<S: Simd, const N: usize> {
    /// The slope that a step reaches, and a value to pass on to `span`.
    fn slope(&self, windows: &Windows, step: usize) -> (Floats<S>, Words<S>);
    fn span(&self, windows: &Windows, step: usize, note: Words<S>) -> [Words<S>; N];
    /// Where nothing can be prefetched, this reads early what those two will need.
    fn touch(&self, windows: &Windows, step: usize);
}

/// A [`Horizon`]'s `slope`, `filled` and `queued`.
pub(super) struct HorizonState<S: Simd>(Floats<S>, Floats<S>, usize);

/// Row r's ray runs and climbs by `[0] + [1] * r` per unit of camera depth.
#[derive(Clone, Copy)]
struct Rays<S: Simd> {
    run: [Floats<S>; 2],
    climb: [Floats<S>; 2],
}

impl<S: Simd> Rays<S> {
    /// Its whole part is the number of rows whose rays pass below a slope.
    #[inline(always)]
    fn rows_below(self, slope: Floats<S>) -> Floats<S> {
        let Self { run, climb } = self;
        slope.mul_add(run[0] - run[1], climb[1] - climb[0]) / slope.mul_add(-run[1], climb[1])
    }
}

/// Distances are along the axis that the lines mostly follow, and a slope is height over that distance.
pub(super) struct Horizon<'a, S: Simd, const N: usize> {
    spans: PacketSpans<'a, N>,
    queue: &'a mut Queue,
    queued: usize,
    /// The steepest slope so far. Only steeper ground is visible.
    pub slope: Floats<S>,
    /// The slope above which the picture ends.
    pub top: Floats<S>,
    /// The rows that recorded spans fill, and a fraction.
    filled: Floats<S>,
    rays: Rays<S>,
}

impl<'a, S: Simd, const N: usize> Horizon<'a, S, N> {
    /// Lanes outside `active` stay where they are, and record into the spare row.
    #[inline(always)]
    pub fn new(
        simd: S,
        spans: PacketSpans<'a, N>,
        queue: &'a mut Queue,
        lines: &[Line; LANES],
        active: Mask<S>,
        axis: usize,
        sign: f64,
    ) -> Self {
        let mut parts = [[0.0; LANES]; 4];
        for (lane, line) in lines.iter().enumerate() {
            for (part, value) in parts.iter_mut().zip([
                line.first[axis] * sign,
                line.rise[axis] * sign,
                line.first.z,
                line.rise.z,
            ]) {
                part[lane] = value as f32;
            }
        }
        let run = [
            Floats::load_array(simd, parts[0]),
            Floats::load_array(simd, parts[1]),
        ];
        let climb = [
            Floats::load_array(simd, parts[2]),
            Floats::load_array(simd, parts[3]),
        ];
        let rows = spans.len() as u32 - 1;
        // A quarter of a row outside the first and the last ray, so that rounding loses neither.
        let mut ends = [splat(simd, -0.25), splat(simd, rows as f32 - 0.75)];
        for end in &mut ends {
            // Past the zenith or the nadir the run is negative, and the slope is taken as infinite.
            *end = climb[1].mul_add(*end, climb[0]) / run[1].mul_add(*end, run[0]).max(1e-9);
        }
        Self {
            spans,
            queue,
            queued: 0,
            slope: active.select(ends[0], ends[1]),
            top: ends[1],
            filled: active.select(splat(simd, 0.0), splat(simd, rows as f32)),
            rays: Rays { run, climb },
        }
    }

    /// Adds a span that reaches up to a slope. Up to `LANES` may follow each `make_room`.
    #[inline(always)]
    pub fn raise(&mut self, slope: Floats<S>, span: [Words<S>; N]) {
        let (slope, slot) = (slope.min(self.top), self.queued % QUEUE);
        self.queued += usize::from(slope.simd_gt(self.slope).any_true());
        self.slope = slope.max(self.slope);
        self.queue.slopes[slot] = self.slope.to_array();
        for (queued, word) in self.queue.words[slot * N..].iter_mut().zip(span) {
            *queued = word.to_array();
        }
    }

    /// The same buffers with room for 128 spans, as a value that a tight loop can keep in registers. `restore` its progress after.
    #[inline(always)]
    pub fn reborrow(&mut self) -> Horizon<'_, S, N> {
        if self.queued >= QUEUE / 2 {
            self.record();
        }
        Horizon {
            spans: self.spans,
            queue: self.queue,
            ..*self
        }
    }

    #[inline(always)]
    pub fn windows(&mut self) -> &mut Windows {
        &mut self.queue.windows
    }

    /// Records a span for each wanted step that shows, in short loops that the processor can run far ahead in.
    #[inline(always)]
    pub fn raise_steps(&mut self, wanted: u64, steps: impl Steps<S, N>) {
        if self.queued > 0 {
            self.record();
        }
        let Queue {
            slopes,
            words,
            starts,
            notes,
            windows,
            prefetcher,
        } = &mut *self.queue;
        prefetcher.prefetch_row();
        if !CAN_PREFETCH {
            set_bits(wanted).for_each(|step| steps.touch(windows, step));
        }
        let (mut highest, mut shown) = (self.slope, 0_u64);
        for step in set_bits(wanted) {
            let (slope, note) = steps.slope(windows, step);
            notes[step] = note.to_array();
            shown |= u64::from(slope.simd_gt(highest).any_true()) << step;
            highest = slope.max(highest);
            slopes[step] = highest.to_array();
        }
        prefetcher.prefetch_row();
        let spans = words.as_chunks_mut::<N>().0;
        let (mut scatter, mut filled) = (ScatterStore::new(self.spans, starts), self.filled);
        for (span, step) in spans.iter_mut().zip(set_bits(shown)) {
            scatter.push(filled.to_int());
            let slope = Floats::load_array(highest.simd, slopes[step]).min(self.top);
            filled = self.rays.rows_below(slope).max(filled);
            let note = Words::load_array(highest.simd, notes[step]);
            for (queued, word) in span.iter_mut().zip(steps.span(windows, step, note)) {
                *queued = word.to_array();
            }
        }
        scatter.store(spans, || prefetcher.prefetch_row());
        (self.slope, self.filled) = (highest.min(self.top), filled);
    }

    #[inline(always)]
    pub fn state(&self) -> HorizonState<S> {
        HorizonState(self.slope, self.filled, self.queued)
    }

    #[inline(always)]
    pub fn restore(&mut self, state: HorizonState<S>) {
        HorizonState(self.slope, self.filled, self.queued) = state;
    }

    #[inline(always)]
    pub fn prefetch_row(&mut self) {
        self.queue.prefetcher.prefetch_row();
    }

    #[inline(always)]
    pub fn make_room(&mut self) {
        if self.queued >= QUEUE - LANES {
            self.record();
        }
    }

    #[inline(always)]
    fn record(&mut self) {
        let (simd, count) = (self.slope.simd, std::mem::take(&mut self.queued));
        self.filled =
            Self::record_queue(simd, self.spans, self.queue, count, self.filled, self.rays);
    }

    #[inline(never)]
    fn record_queue(
        simd: S,
        spans: PacketSpans<N>,
        queue: &mut Queue,
        count: usize,
        filled: Floats<S>,
        rays: Rays<S>,
    ) -> Floats<S> {
        outlined!(simd, {
            let (mut filled, rays) = (filled, rays);
            let mut scatter = ScatterStore::new(spans, &mut queue.starts);
            for &slope in &queue.slopes[..count] {
                scatter.push(filled.to_int());
                filled = rays.rows_below(Floats::load_array(simd, slope)).max(filled);
            }
            scatter.store(queue.words.as_chunks().0, || {
                queue.prefetcher.prefetch_row()
            });
            filled
        })
    }

    /// The span on which 1 / distance is `intercept + tilt * slope`: inverse depth at row 0, and its change per row.
    #[inline(always)]
    pub fn inverse_depth(&self, intercept: Floats<S>, tilt: Floats<S>) -> [Words<S>; 2] {
        let Rays { run, climb } = self.rays;
        let first = intercept.mul_add(run[0], tilt * climb[0]);
        let change = intercept.mul_add(run[1], tilt * climb[1]);
        // The low bit keeps the word from being 0, which means no span.
        [first.bitcast::<u32>() | 1, change.bitcast()]
    }

    /// Ends the lines with a last span, and tells the highest row that one of them starts it at.
    #[inline(always)]
    pub fn finish(mut self, sky: [Words<S>; N], active: Mask<S>) -> usize {
        self.make_room();
        let last = self.queued;
        self.raise(self.slope, sky);
        self.queued = last + 1;
        self.record();
        let spare = self.spans.len() - 1;
        self.spans[spare] = [[0; LANES]; N];
        (active
            .select(self.filled, splat(active.simd, 0.0))
            .reduce_max() as usize)
            .min(spare)
    }
}
