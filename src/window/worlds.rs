//! Loads worlds beside the flight: the first one, those that are dropped on the window, and each anew when its files change.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    thread,
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result};
use skyridge::{
    Frame, Stage,
    world::{Landscape, Shot},
};

use crate::flags::{self, Source, overlay::Overlay};

/// Looking at a dozen files costs nothing, works on any file system, and sees through editors that save by renaming.
const POLL: Duration = Duration::from_millis(150);

pub enum Loaded {
    Opened(Result<Stage>),
    Reloaded(Result<Stage>),
    /// The same world in the landscape of this name.
    Dressed(Result<Stage>, &'static str),
}

enum Request {
    Open(PathBuf),
    NextLandscape,
}

pub struct Worlds {
    requests: Sender<Request>,
    loaded: Receiver<Loaded>,
}

impl Worlds {
    /// `wake` is called whenever there is a world to take.
    pub fn watch(source: Source, wake: impl Fn() + Send + 'static) -> Self {
        let ((requests, inbox), (outbox, loaded)) = (mpsc::channel(), mpsc::channel());
        thread::spawn(move || {
            let mut watch = Watch::new(source);
            let mut loaded = Some(Loaded::Opened(watch.load()));
            while loaded.is_none_or(|loaded| outbox.send(loaded).inspect(|()| wake()).is_ok()) {
                loaded = match inbox.recv_timeout(POLL) {
                    Ok(Request::Open(path)) => Some(watch.take(path)),
                    Ok(Request::NextLandscape) => Some(watch.next_landscape()),
                    Err(RecvTimeoutError::Timeout) => watch.poll().map(Loaded::Reloaded),
                    Err(RecvTimeoutError::Disconnected) => break,
                };
            }
        });
        Self { requests, loaded }
    }

    /// Waits for the first world.
    pub fn first(&self) -> Result<Stage> {
        let loaded = self
            .loaded
            .recv()
            .context("the world could not be loaded")?;
        let (Loaded::Opened(world) | Loaded::Reloaded(world) | Loaded::Dressed(world, _)) = loaded;
        world
    }

    pub fn open(&self, path: PathBuf) {
        let _ = self.requests.send(Request::Open(path));
    }

    pub fn next_landscape(&self) {
        let _ = self.requests.send(Request::NextLandscape);
    }

    pub fn loaded(&self) -> Option<Loaded> {
        self.loaded.try_recv().ok()
    }
}

/// When a file was written, and its length; none if it is missing.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    let file = fs::metadata(path).ok()?;
    Some((file.modified().ok()?, file.len()))
}

struct Watch {
    source: Source,
    /// Each once, however often the world names it.
    files: HashMap<PathBuf, Stamp>,
    /// A file changed, and may still be in the middle of being written.
    is_unsettled: bool,
}

impl Watch {
    fn new(source: Source) -> Self {
        Self {
            source,
            files: HashMap::new(),
            is_unsettled: false,
        }
    }

    /// Files are stamped before they are read, so that a change during the reading is not missed.
    fn load(&mut self) -> Result<Stage> {
        let stamped = |path: PathBuf| (path.clone(), stamp(&path));
        self.files = self.source.files.iter().cloned().map(stamped).collect();
        let description = self.source.describe()?;
        for path in description.inputs() {
            self.files
                .entry(path)
                .or_insert_with_key(|path| stamp(path));
        }
        let stage = flags::stage(&description)?;
        if stage.scene.plane().is_some() {
            return Ok(stage);
        }
        let renderer = &mut self.source.view.renderer();
        // The first frame works out the light, which would make the flight stutter.
        let (shot, pixels) = (Shot::new(stage.camera(), 0.0), &mut [[0; 4]; 16]);
        stage.draw(renderer, &shot, Frame::new(pixels, 4, 4))?;
        Ok(stage)
    }

    /// A dropped file adds its track or its places to this world, or else is another world.
    fn take(&mut self, path: PathBuf) -> Loaded {
        let mut other = Self::new(self.source.clone());
        let Some(kind) = other.source.overlay.take(&path) else {
            return Loaded::Opened(self.switch(path));
        };
        match other.load().inspect(|_| *self = other) {
            // Where the flight goes on, the land must stay where it was.
            Ok(stage) if kind == Overlay::Places || stage.starting_view().poses_camera() => {
                Loaded::Reloaded(Ok(stage))
            }
            world => Loaded::Opened(world),
        }
    }

    /// Loads another world, without the flags that were meant for this one, and watches it if it is good.
    fn switch(&mut self, path: PathBuf) -> Result<Stage> {
        let mut other = Self::new(Source {
            files: vec![path],
            ..Source::default()
        });
        let world = other.load()?;
        *self = other;
        Ok(world)
    }

    fn next_landscape(&mut self) -> Loaded {
        let own = self.source.world.landscape.as_deref().unwrap_or_default();
        let next = Landscape::NAMES
            .iter()
            .position(|name| name.eq_ignore_ascii_case(own))
            .map_or(0, |number| number + 1);
        let name = Landscape::NAMES[next % Landscape::NAMES.len()];
        self.source.world.landscape = Some(name.into());
        Loaded::Dressed(self.load(), name)
    }

    /// Loads the world again once its files have changed and then stayed the same from one poll to the next.
    fn poll(&mut self) -> Option<Result<Stage>> {
        let mut has_changed = false;
        for (path, old) in &mut self.files {
            has_changed |= std::mem::replace(old, stamp(path)) != *old;
        }
        let was_unsettled = std::mem::replace(&mut self.is_unsettled, has_changed);
        (was_unsettled && !has_changed).then(|| self.load())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_world_reloads_when_any_of_its_files_has_changed_even_one_that_was_missing() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        let name = |terrain: &str| {
            let text = format!("version = 1\n[terrain]\nfile = \"{terrain}\"\n");
            fs::write(path("world.toml"), text).unwrap();
        };
        let shape = |file, side: usize| fs::write(path(file), vec![1; side * side * 2]).unwrap();
        let width = |world: Result<Stage>| Some(world.ok()?.scene.heightmap().columns());
        let settled = |watch: &mut Watch| {
            assert!(watch.poll().is_none(), "the file may be half written");
            let world = watch.poll().expect("a change was missed");
            assert!(watch.poll().is_none() && watch.poll().is_none());
            width(world)
        };

        name("a.r16");
        shape("a.r16", 8);
        let watch = &mut Watch::new(Source::default());
        assert_eq!(width(watch.switch(path("world.toml"))), Some(8));
        shape("a.r16", 9);
        assert_eq!(settled(watch), Some(9));
        name("later.r16");
        assert_eq!(settled(watch), None);
        shape("later.r16", 10);
        assert_eq!(settled(watch), Some(10));

        // A dropped file that is no good leaves the watch as it was.
        assert_eq!(width(watch.switch(path("missing.png"))), None);
        shape("later.r16", 11);
        assert_eq!(settled(watch), Some(11));
    }

    #[test]
    fn a_file_is_watched_once_however_often_it_is_named() {
        let folder = tempfile::tempdir().unwrap();
        let (path, table) = (
            folder.path().join("a.toml"),
            "[[sprites]]\nfile = 'a.png'\nheight = 1\nat = [1, 1]\n",
        );
        fs::write(
            &path,
            format!(
                "version = 1\n[terrain]\nfile = 'a.r16'\n{}",
                table.repeat(100)
            ),
        )
        .unwrap();
        let mut watch = Watch::new(Source {
            files: vec![path],
            ..Source::default()
        });
        assert!(watch.load().is_err());
        let sprites = watch.files.keys().filter(|path| path.ends_with("a.png"));
        assert_eq!(sprites.count(), 1);
    }
}
