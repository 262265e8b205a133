//! How much memory this process takes.

use std::fs;

/// One of Linux's figures in `/proc/self/status`, shared out over a map's cells.
pub fn bytes_a_cell(field: &str, cells: f64) -> String {
    let kilobytes = || {
        let status = fs::read_to_string("/proc/self/status").ok()?;
        let figure = status.split_once(field)?.1.split_whitespace().next()?;
        figure.parse::<f64>().ok()
    };
    kilobytes().map_or("not known here".into(), |kilobytes| {
        format!("{:.1}", kilobytes * 1024.0 / cells)
    })
}
