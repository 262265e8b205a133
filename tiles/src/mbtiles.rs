//! MBTiles: an SQLite database with a table or view `tiles`, whose rows count from the south.

use std::path::{self, Path};
use std::sync::{Mutex, PoisonError};

use rusqlite::limits::Limit;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension};

use crate::error::Result;
use crate::metadata::Metadata;
use crate::source::{MAX_BYTES, Pyramid, Source, too_large};
use crate::tile::Tile;
use crate::zoom::Survey;

struct MbTiles {
    database: Mutex<Connection>,
    file_length: u64,
}

pub fn open(path: &Path) -> Result<Pyramid> {
    let file_length = path.metadata()?.len();
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let database = Connection::open_with_flags(uri(path)?, flags).map_err(explain)?;
    database
        .set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_BYTES as i32)
        .map_err(explain)?;
    limit_work(&database, file_length);
    let metadata = read_metadata(&database).map_err(explain)?;
    if matches!(metadata.format.as_deref(), Some("pbf" | "mvt")) {
        return Err("holds vector tiles, not pictures".into());
    }
    let zooms = survey(&database).map_err(explain)?.zooms();
    let source = Box::new(MbTiles {
        database: Mutex::new(database),
        file_length,
    });
    Ok(Pyramid {
        source,
        format: "MBTiles",
        zooms,
        metadata,
    })
}

impl Source for MbTiles {
    fn get(&self, tile: Tile) -> Result<Option<Vec<u8>>> {
        const QUERY: &str = "SELECT CAST(tile_data AS BLOB) FROM tiles \
            WHERE zoom_level = ? AND tile_column = ? AND tile_row = ?";
        let database = self.database.lock().unwrap_or_else(PoisonError::into_inner);
        limit_work(&database, self.file_length);
        let Tile { zoom, x, y } = tile.flipped();
        let found = database
            .query_row(QUERY, (zoom, x, y), |row| row.get(0))
            .optional();
        Ok(found
            .map_err(|cause| format!("{tile}: {}", explain(cause)))?
            .flatten())
    }
}

fn uri(path: &Path) -> Result<String> {
    let path = path::absolute(path)?;
    let bytes = path.as_os_str().as_encoded_bytes();
    let escaped: String = bytes.iter().map(|byte| format!("%{byte:02x}")).collect();
    // Even to read a database in WAL mode, SQLite makes files beside it, unless it is immutable.
    let mut log = path.into_os_string();
    log.push("-wal");
    Ok(format!(
        "file:{escaped}?immutable={}",
        !Path::new(&log).exists()
    ))
}

/// A view can be a query without end, so the work allowed is in proportion to the file.
fn limit_work(database: &Connection, file_length: u64) {
    const STEPS: u64 = 1000;
    let mut left = 1_000_000 + file_length.saturating_mul(20);
    let is_spent = move || {
        left = left.saturating_sub(STEPS);
        left == 0
    };
    database.progress_handler(STEPS as i32, Some(is_spent));
}

fn read_metadata(database: &Connection) -> rusqlite::Result<Metadata> {
    let mut metadata = Metadata::default();
    // Some files have no such table, and their tiles are still good.
    if let Ok(mut query) = database.prepare("SELECT name, value FROM metadata") {
        let mut rows = query.query([])?;
        while let Some(row) = rows.next()? {
            if let Ok((name, value)) = <(String, String)>::try_from(row) {
                metadata.add(&name, &value);
            }
        }
    }
    Ok(metadata)
}

fn survey(database: &Connection) -> rusqlite::Result<Survey> {
    let mut survey = Survey::default();
    let mut query = database.prepare("SELECT zoom_level, tile_column, tile_row FROM tiles")?;
    let mut rows = query.query([])?;
    while let Some(row) = rows.next()? {
        if let Some(tile) = row
            .try_into()
            .ok()
            .and_then(|(zoom, x, y)| Tile::new(zoom, x, y))
        {
            survey.add(tile.flipped(), 1);
        }
    }
    Ok(survey)
}

fn explain(error: rusqlite::Error) -> String {
    match error.sqlite_error_code() {
        Some(ErrorCode::OperationInterrupted) => "is damaged: a query of it does not end".into(),
        Some(ErrorCode::TooBig) => too_large().to_string(),
        _ => format!("cannot be read as MBTiles: {error}"),
    }
}
