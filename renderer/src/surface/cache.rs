//! Which pages are kept, and where.

#![allow(unsafe_code)]

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::{BuildHasherDefault, Hasher};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, Once, PoisonError};

use super::compose::Composer;
use super::grid::{PAGE_SIDE, PAGE_TEXELS, PageKey};
use super::maps::Workspace;
use crate::SimdLevel;
use crate::profile::Stage;
use crate::scene::{lamps::Lamp, stream::Setting};
use crate::simd::{SharedPixels, large_zeroed};

/// A view seldom needs more texels than this for each pixel, at one sample.
const TEXELS_PER_PIXEL: f32 = 1.7;
/// There is room for so many views, up to [`USUAL_PAGES`]; or else for one, up to [`MOST_PAGES`]. A frame
/// that needs more than there is room for is drawn in several rounds.
const VIEWS: usize = 7;
const FEWEST_PAGES: usize = 1024;
/// 110 MB and 590 MB.
const USUAL_PAGES: usize = 24_576;
const MOST_PAGES: usize = 131_072;
/// Finding the pages that more changes than this touch takes longer than composing all anew.
const MOST_CHANGES: usize = 256;
const ROUNDS_PER_EPOCH: u64 = 8;
/// About as long as a page takes to compose. A thread that slept for it would wake far later.
const SPINS: u32 = 2000;

/// Each page's slot.
type Directory = HashMap<PageKey, u32, BuildHasherDefault<PageHasher>>;

/// A frame looks up thousands of pages, and nobody can choose their places to collide.
#[derive(Default)]
struct PageHasher(u64);

impl Hasher for PageHasher {
    fn write(&mut self, bytes: &[u8]) {
        for &word in bytes.as_chunks().0 {
            self.0 = (self.0 ^ u64::from(u32::from_ne_bytes(word)))
                .wrapping_mul(0x9E37_79B9_7F4A_7C15)
                .rotate_left(26);
        }
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// All that a page depends on, besides its place and local changes.
#[derive(Clone, Copy, PartialEq)]
struct Source {
    revision: u64,
    plain: bool,
    with_water: bool,
    simd: SimdLevel,
    /// Of a source's blocks.
    setting: Option<Setting>,
}

#[derive(Default)]
pub(crate) struct SurfaceCache {
    source: Option<Source>,
    changes_seen: usize,
    /// Those that the pages are lit by.
    lamps: Vec<Lamp>,
    /// As `Stream::settled` was when provisional pages last went.
    settled: u64,
    /// Counts the times that the threads were given the pages.
    round: u64,
    /// Changes whenever tables must forget their pages: when one has gone, and now and then to learn which are in use.
    epoch: u64,
    /// A page for each slot. The first is never written, so that lanes that need none can read it.
    texels: Vec<u32>,
    slots: Vec<Slot>,
    /// Pages from earlier rounds, which threads find without a lock.
    resident: Directory,
    arrivals: Mutex<Arrivals>,
    /// Room for finding the least recently used.
    last_rounds: Vec<u64>,
}

struct Slot {
    last_round: AtomicU64,
    composed: Once,
    /// It was composed without all of a source's blocks.
    is_provisional: AtomicBool,
}

impl Slot {
    fn new() -> Self {
        Self {
            last_round: AtomicU64::new(0),
            composed: Once::new(),
            is_provisional: false.into(),
        }
    }
}

#[derive(Default)]
struct Arrivals {
    pages: Directory,
    free: Vec<u32>,
    has_provisional: bool,
}

impl Arrivals {
    fn settle(&mut self, resident: &mut Directory) {
        // Draining looks at all of a map's room, even if it is empty.
        if !self.pages.is_empty() {
            resident.extend(self.pages.drain());
        }
    }
}

impl SurfaceCache {
    fn pages(pixels: usize, detail_bias: f32) -> usize {
        let view = (pixels as f32 * TEXELS_PER_PIXEL / 4_f32.powf(detail_bias)) as usize
            / PAGE_SIDE.pow(2);
        // A quarter is kept free.
        (view * VIEWS)
            .min(USUAL_PAGES)
            .max(view * 4 / 3)
            .clamp(FEWEST_PAGES, MOST_PAGES)
    }

    pub fn bytes(pixels: usize, detail_bias: f32) -> u64 {
        (Self::pages(pixels, detail_bias) * PAGE_TEXELS * size_of::<u32>()) as u64
    }

    /// By how many levels finer the texels of a view of so many pixels can be, and still all be kept.
    pub fn most_refinement(pixels: usize) -> f32 {
        let room = (MOST_PAGES * 3 / 4 * PAGE_SIDE.pow(2)) as f32;
        ((room / (pixels as f32 * TEXELS_PER_PIXEL)).log2() / 2.0).max(0.0)
    }

    /// Drops the pages that no longer hold, and makes room for a frame's.
    pub fn prepare(&mut self, composer: &Composer) {
        let view = composer.view;
        let (revision, projection) = (&view.scene.revision, &view.projection);
        let source = Some(Source {
            revision: revision.number,
            plain: view.plain,
            with_water: view.water.is_some(),
            simd: view.simd,
            setting: view.access.map(|access| access.setting),
        });
        self.reserve(Self::pages(
            projection.width * projection.height,
            view.detail_bias,
        ));

        if self.source != source || revision.changes.len() > self.changes_seen + MOST_CHANGES {
            self.evict(|_, _| true);
        } else if let changes @ [_, ..] = &revision.changes[self.changes_seen..] {
            let is_touched = composer.maps.touched_by(changes);
            self.evict(|page, _| is_touched(page));
        }
        if self.lamps != view.lamps {
            // The sum of their light depends on their order too.
            let (old, new) = (
                std::mem::replace(&mut self.lamps, view.lamps.into()),
                view.lamps,
            );
            let (mut kept, mut changed) = (0, Vec::new());
            for lamp in &old {
                match new[kept..].iter().position(|other| other == lamp) {
                    Some(skipped) => {
                        changed.extend(&new[kept..][..skipped]);
                        kept += skipped + 1;
                    }
                    None => changed.push(lamp),
                }
            }
            changed.extend(&new[kept..]);
            self.evict(|page, _| {
                changed
                    .iter()
                    .any(|lamp| composer.way_to(lamp, page).is_some())
            });
        }
        (self.source, self.changes_seen) = (source, revision.changes.len());

        let arrivals = self
            .arrivals
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner);
        if let Some(access) = view.access {
            let settled = access.stream.settled();
            if arrivals.has_provisional && (access.waits || settled != self.settled) {
                arrivals.has_provisional = false;
                self.evict(|_, slot| slot.is_provisional.load(Relaxed));
            } else if arrivals.has_provisional {
                access.note_a_miss();
            }
            self.settled = settled;
        }
    }

    /// The pages, for threads to share. At least a quarter of the slots are free.
    pub fn share<'a>(&'a mut self, composer: &'a Composer<'a>) -> Pages<'a> {
        let arrivals = self
            .arrivals
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner);
        arrivals.settle(&mut self.resident);
        if arrivals.free.len() < self.slots.len() / 4 {
            let (rounds, slots) = (&mut self.last_rounds, &self.slots);
            rounds.clear();
            rounds.extend(
                self.resident
                    .values()
                    .map(|&slot| slots[slot as usize].last_round.load(Relaxed)),
            );
            let older = rounds.len() / 3;
            let limit = *rounds.select_nth_unstable(older).1;
            self.evict(|_, slot| slot.last_round.load(Relaxed) <= limit);
        }
        self.round += 1;
        self.epoch += u64::from(self.round.is_multiple_of(ROUNDS_PER_EPOCH));
        Pages {
            composer,
            round: self.round,
            epoch: self.epoch,
            texels: SharedPixels::new(bytemuck::cast_slice_mut(&mut self.texels)),
            slots: &self.slots,
            resident: &self.resident,
            arrivals: &self.arrivals,
        }
    }

    /// For when one job alone needs more pages than there is room for.
    pub fn grow(&mut self) {
        self.reserve(self.slots.len() * 2);
    }

    fn reserve(&mut self, pages: usize) {
        if pages > self.slots.len() {
            *self = Self {
                texels: large_zeroed(pages * PAGE_TEXELS),
                slots: std::iter::repeat_with(Slot::new).take(pages).collect(),
                // At most half full, a map reuses the room of what has gone instead of growing.
                resident: Directory::with_capacity_and_hasher(2 * pages, Default::default()),
                last_rounds: Vec::with_capacity(pages),
                arrivals: Mutex::new(Arrivals {
                    pages: Directory::with_capacity_and_hasher(pages, Default::default()),
                    free: (1..pages as u32).rev().collect(),
                    has_provisional: false,
                }),
                epoch: self.epoch + 1,
                lamps: Vec::new(),
                ..*self
            };
        }
    }

    fn evict(&mut self, is_unwanted: impl Fn(PageKey, &Slot) -> bool) {
        let arrivals = self
            .arrivals
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner);
        arrivals.settle(&mut self.resident);
        self.epoch += 1;
        self.resident.retain(|&page, &mut number| {
            let slot = &mut self.slots[number as usize];
            let unwanted = is_unwanted(page, slot);
            if unwanted {
                *slot = Slot::new();
                arrivals.free.push(number);
            }
            !unwanted
        });
    }
}

/// The cache while threads use it. No page leaves it meanwhile.
pub(crate) struct Pages<'a> {
    pub(super) composer: &'a Composer<'a>,
    pub(super) round: u64,
    pub(super) epoch: u64,
    pub(super) texels: SharedPixels<'a>,
    slots: &'a [Slot],
    resident: &'a Directory,
    arrivals: &'a Mutex<Arrivals>,
}

impl Pages<'_> {
    /// The index of a page's first texel, once it is composed. `None` if there is no room for it.
    pub(super) fn find(&self, page: PageKey, workspace: &mut Workspace) -> Option<u32> {
        let (number, is_new) = match self.resident.get(&page) {
            Some(&number) => (number, false),
            None => {
                let mut arrivals = self.arrivals.lock().unwrap_or_else(PoisonError::into_inner);
                let Arrivals { pages, free, .. } = &mut *arrivals;
                match pages.entry(page) {
                    Entry::Occupied(entry) => (*entry.get(), false),
                    Entry::Vacant(entry) => (*entry.insert(free.pop()?), true),
                }
            }
        };
        let (slot, first) = (&self.slots[number as usize], number as usize * PAGE_TEXELS);
        slot.last_round.store(self.round, Relaxed);
        for _ in (0..SPINS).take_while(|_| !is_new && !slot.composed.is_completed()) {
            std::hint::spin_loop();
        }
        slot.composed.call_once(|| {
            let _timer = self.composer.view.time(Stage::Pages);
            let compose = |texels: &mut [[u8; 4]]| {
                self.composer
                    .compose(page, workspace, bytemuck::cast_slice_mut(texels))
            };
            // SAFETY: one thread gets here for a slot, and no other learns where the slot is until it has left.
            unsafe { self.texels.with_run(first, PAGE_TEXELS, compose) };
            if std::mem::take(&mut workspace.is_provisional) {
                slot.is_provisional.store(true, Relaxed);
                self.arrivals
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .has_provisional = true;
            }
        });
        Some(first as u32)
    }
}
