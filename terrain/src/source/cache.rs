//! Keeping what was slow to make, within a limit on memory.

use std::collections::HashMap;
use std::fmt;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

/// What an entry takes besides its value.
const ENTRY_BYTES: u64 = 256;

/// Values that threads share, of which the least recently used go first. Each is made by one thread, while
/// others that want it wait.
pub struct Cache<K, V> {
    most_bytes: u64,
    state: Mutex<State<K, V>>,
}

struct State<K, V> {
    entries: HashMap<K, Entry<V>>,
    bytes: u64,
    clock: u64,
}

struct Entry<V> {
    slot: Arc<Slot<V>>,
    /// 0 until it has been made.
    bytes: u64,
    last_use: u64,
}

struct Slot<V> {
    value: OnceLock<V>,
    making: Mutex<()>,
}

impl<K: Copy + Eq + Hash, V: Clone> Cache<K, V> {
    /// An empty cache.
    pub fn new(most_bytes: u64) -> Self {
        let state = State {
            entries: HashMap::new(),
            bytes: 0,
            clock: 0,
        };
        Self {
            most_bytes,
            state: state.into(),
        }
    }

    fn state(&self) -> MutexGuard<'_, State<K, V>> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        state.clock += 1;
        state
    }

    /// The value, if it is there now.
    pub fn get(&self, key: K) -> Option<V> {
        let State { entries, clock, .. } = &mut *self.state();
        let entry = entries.get_mut(&key)?;
        entry.last_use = *clock;
        entry.slot.value.get().cloned()
    }

    /// The value. If it is missing, `make` gives it with its size in bytes, and may ask for other keys. An
    /// error is not kept.
    pub fn get_or_make<E>(
        &self,
        key: K,
        make: impl FnOnce() -> Result<(V, u64), E>,
    ) -> Result<V, E> {
        let slot = {
            let State { entries, clock, .. } = &mut *self.state();
            let entry = entries.entry(key).or_insert_with(|| Entry {
                slot: Slot {
                    value: OnceLock::new(),
                    making: Mutex::new(()),
                }
                .into(),
                bytes: 0,
                last_use: 0,
            });
            entry.last_use = *clock;
            if let Some(value) = entry.slot.value.get() {
                return Ok(value.clone());
            }
            entry.slot.clone()
        };
        let _making = slot.making.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = slot.value.get() {
            return Ok(value.clone());
        }
        let (value, bytes) = make()?;
        let value = slot.value.get_or_init(|| value).clone();
        let state = &mut *self.state();
        // Before the new one is counted, so that it stays even if it is too large by itself.
        if state.bytes + bytes > self.most_bytes {
            state.shrink_to((self.most_bytes / 8 * 7).saturating_sub(bytes));
        }
        if let Some(entry) = state.entries.get_mut(&key) {
            (entry.bytes, entry.last_use) = (bytes + ENTRY_BYTES, state.clock);
            state.bytes += entry.bytes;
        }
        Ok(value)
    }
}

impl<K: Copy + Eq + Hash, V> State<K, V> {
    fn shrink_to(&mut self, bytes: u64) {
        let made = self.entries.iter().filter(|(_, entry)| entry.bytes > 0);
        let mut ages: Vec<_> = made.map(|(&key, entry)| (entry.last_use, key)).collect();
        ages.sort_unstable_by_key(|age| age.0);
        for (_, key) in ages {
            if self.bytes > bytes {
                self.bytes -= self.entries.remove(&key).map_or(0, |entry| entry.bytes);
            }
        }
    }
}

impl<K, V> fmt::Debug for Cache<K, V> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Cache");
        fields
            .field("most_bytes", &self.most_bytes)
            .finish_non_exhaustive()
    }
}
