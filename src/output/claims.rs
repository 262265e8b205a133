//! Keeping a command's outputs off its inputs, and off each other.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::Output;
use super::identity::{Identity, resolved};
use crate::messages::WrongCall;

/// The files that a command reads or writes.
pub struct Claims(HashMap<Identity, Use>);

enum Use {
    Input,
    /// With the flag that names it.
    Output(&'static str),
}

impl Output {
    /// A command's only output, which may not be one of the `inputs`. Several go through [`Claims`].
    pub fn new(path: &Path, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        Claims::new(inputs).output("-o", path)
    }
}

impl Claims {
    pub fn new(inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let inputs = inputs.into_iter().map(|path| Identity::of(path.as_ref()));
        Self(inputs.map(|input| (input, Use::Input)).collect())
    }

    /// The output that a flag names, unless it is an input or an earlier output.
    pub fn output(&mut self, flag: &'static str, path: &Path) -> Result<Output> {
        self.claim(flag, path)?;
        Output::writable(path)
    }

    /// Checks a folder, which need not be there yet, and the files in it that a flag stands for.
    pub fn files_in(
        &mut self,
        flag: &'static str,
        folder: &Path,
        names: impl Iterator<Item = PathBuf> + Clone,
    ) -> Result<()> {
        self.check(flag, folder, &Identity::of(folder))?;
        for path in names.clone().map(|name| folder.join(name)) {
            if path.symlink_metadata().is_ok() {
                self.claim(flag, &path)?;
            }
        }
        // New files differ from each other, so they need not be remembered.
        let place = resolved(folder);
        for name in names {
            let path = folder.join(&name);
            if path.symlink_metadata().is_err() {
                self.check(flag, &path, &Identity::Path(place.join(name)))?;
            }
        }
        Ok(())
    }

    fn claim(&mut self, flag: &'static str, path: &Path) -> Result<()> {
        let identity = if path == "-" {
            Identity::of_stdout()
        } else {
            Identity::of(path)
        };
        self.check(flag, path, &identity)?;
        self.0.insert(identity, Use::Output(flag));
        Ok(())
    }

    fn check(&self, flag: &str, path: &Path, identity: &Identity) -> Result<()> {
        let name = if path == "-" {
            Path::new("standard output").display()
        } else {
            path.display()
        };
        bail!(WrongCall(match self.0.get(identity) {
            None => return Ok(()),
            Some(Use::Input) => format!(
                "{name} is an input, and inputs are never overwritten; choose another output"
            ),
            Some(&Use::Output(other)) if other == flag => {
                format!("{name} and another file of {flag} are one file; remove the link")
            }
            Some(Use::Output(other)) => {
                format!("{flag} and {other} name the same output, {name}; change one")
            }
        }))
    }
}
