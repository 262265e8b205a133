//! MBTiles, in both schemas, and damaged.

#![cfg(feature = "mbtiles")]

use std::fs;
use std::path::PathBuf;

use skyridge_tiles::Tiles;
use tempfile::TempDir;

const METADATA: &str = "CREATE TABLE metadata (name, value);
    INSERT INTO metadata VALUES ('minzoom', 0), ('encoding', 'Mapbox'), ('attribution', '<a>Us</a>');";
const FLAT: &str = "CREATE TABLE tiles (zoom_level, tile_column, tile_row, tile_data);
    INSERT INTO tiles VALUES (2, 1, 0, x'01'), (2, 3, 1, x'02'), (2, 4, 0, x''), (-1, 'a', 0, x'');";
const DEDUPLICATED: &str = "CREATE TABLE map (zoom_level, tile_column, tile_row, tile_id);
    CREATE TABLE images (tile_id, tile_data);
    INSERT INTO map VALUES (2, 1, 0, 'a'), (2, 3, 1, 'b'), (5, 0, 0, 'lost');
    INSERT INTO images VALUES ('a', x'01'), ('b', x'02');
    CREATE VIEW tiles AS SELECT * FROM map JOIN images USING (tile_id);";

fn database(statements: &[&str]) -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("100% ä #1.mbtiles");
    rusqlite::Connection::open(&path)
        .unwrap()
        .execute_batch(&statements.concat())
        .unwrap();
    (folder, path)
}

#[test]
fn both_schemas_are_read_and_left_as_they_are() {
    for schema in [FLAT, DEDUPLICATED] {
        let (folder, path) = database(&["PRAGMA journal_mode = WAL;", METADATA, schema]);
        let before = fs::read(&path).unwrap();
        let tiles = Tiles::open(&path).unwrap();
        let [level] = tiles.zooms() else {
            panic!("{tiles:?}")
        };
        assert_eq!(
            (level.count, &level.columns, &level.rows),
            (2, &(1..=3), &(2..=3))
        );
        assert_eq!(tiles.get(2, 1, 3).unwrap(), Some(vec![1]));
        assert_eq!(tiles.get(2, 3, 2).unwrap(), Some(vec![2]));
        assert_eq!(tiles.get(2, 1, 0).unwrap(), None);
        assert_eq!(
            (tiles.encoding(), tiles.attribution()),
            (Some("mapbox"), Some("Us"))
        );
        assert_eq!(
            (
                fs::read(&path).unwrap(),
                fs::read_dir(&folder).unwrap().count()
            ),
            (before, 1)
        );
    }
}

#[test]
fn metadata_is_optional() {
    let (_folder, path) = database(&[FLAT]);
    let tiles = Tiles::open(&path).unwrap();
    assert_eq!((tiles.format(), tiles.encoding()), ("MBTiles", None));
}

#[test]
fn bad_databases_are_refused() {
    let endless = "CREATE VIEW tiles (zoom_level, tile_column, tile_row) AS
        WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i FROM n) SELECT i, i, i FROM n;";
    let vector = "INSERT INTO metadata VALUES ('format', 'pbf');";
    for (statements, cause) in [
        (&[METADATA][..], "no such table: tiles"),
        (&[FLAT, "DELETE FROM tiles;"], "has no tiles"),
        (&[METADATA, FLAT, vector], "vector tiles"),
        (&[endless], "does not end"),
    ] {
        let message = Tiles::open(&database(statements).1)
            .unwrap_err()
            .to_string();
        assert!(message.contains(cause), "{message}");
    }
    let (_folder, path) = database(&[METADATA, FLAT]);
    for bytes in [&fs::read(&path).unwrap()[..5000], b"not a database"] {
        fs::write(&path, bytes).unwrap();
        assert!(
            Tiles::open(&path)
                .unwrap_err()
                .to_string()
                .contains("cannot be read as MBTiles")
        );
    }
}

#[test]
fn a_huge_tile_is_refused() {
    let (_folder, path) = database(&["CREATE VIEW tiles
        (zoom_level, tile_column, tile_row, tile_data) AS SELECT 0, 0, 0, zeroblob(900000000);"]);
    let error = Tiles::open(&path)
        .and_then(|tiles| tiles.get(0, 0, 0))
        .unwrap_err();
    assert!(error.to_string().contains("larger than 32 MB"), "{error}");
}
