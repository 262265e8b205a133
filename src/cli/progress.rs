//! Progress bars, on standard error and only if that is a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar of so many steps, which vanishes when it is dropped.
pub fn bar(label: &'static str, steps: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%  {eta} left")
        .expect("the template is valid");
    ProgressBar::new(steps)
        .with_style(style)
        .with_message(label)
        .with_finish(ProgressFinish::AndClear)
}
