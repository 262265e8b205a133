//! Joins a script with the modules that it imports, since each request delays the first frame.
//!
//! It knows only the page's own way of writing: each import is one line of names, and no two modules share a name.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

/// What a page or a worker loads. Each stays a file of its own.
pub const ENTRIES: [&str; 3] = ["main.js", "lib/skyridge.js", "lib/worker.js"];

pub fn joined(page: &Path, entry: &str) -> Result<String> {
    let mut script = String::new();
    append(&page.join(entry), true, &mut Vec::new(), &mut script)?;
    Ok(script)
}

fn append(path: &Path, is_entry: bool, seen: &mut Vec<PathBuf>, script: &mut String) -> Result<()> {
    let text = fs::read_to_string(path).with_context(|| path.display().to_string())?;
    let mut own = String::new();
    for line in text.lines() {
        let import = line
            .strip_prefix("import ")
            .map(|_| line.split('"').nth(1).map(|name| path.with_file_name(name)));
        match import {
            Some(Some(other)) if !ENTRIES.iter().any(|entry| other.ends_with(entry)) => {
                ensure!(
                    line.starts_with("import {") && !line.contains(" as "),
                    "{}: cannot join {line}",
                    path.display()
                );
                if !seen.contains(&other) {
                    seen.push(other.clone());
                    append(&other, false, seen, script)?;
                }
                continue;
            }
            Some(_) => ensure!(
                is_entry,
                "{}: only an entry may have {line}",
                path.display()
            ),
            None => {}
        }
        own += line
            .strip_prefix("export ")
            .filter(|_| !is_entry)
            .unwrap_or(line);
        own.push('\n');
    }
    script.push_str(&own);
    Ok(())
}
