//! Sheets with a margin around their cells, or spacing between them.

use crate::{Cause, Error, Picture, Pixels};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Gaps {
    pub margin: u32,
    pub spacing: u32,
}

impl Gaps {
    /// The side of a cell, if `count` of them fill this side of a sheet.
    pub fn cell_side(self, side: u32, count: u32) -> Option<u32> {
        let gaps = 2 * u64::from(self.margin) + u64::from(self.spacing) * u64::from(count - 1);
        let cells = u64::from(side)
            .checked_sub(gaps)
            .filter(|&cells| cells > 0)? as u32;
        cells.is_multiple_of(count).then(|| cells / count)
    }

    /// Where cells start along a side. Packers differ in what follows the last: the margin, the spacing, both or neither.
    fn starts(self, side: u32, cell: u32) -> Option<Vec<usize>> {
        let [side, cell, margin, spacing] = [side, cell, self.margin, self.spacing].map(u64::from);
        let count = [margin, 0, spacing, margin + spacing]
            .into_iter()
            .find_map(|after| {
                let span = (side + spacing).checked_sub(margin + after)?;
                (cell > 0 && span > 0 && span.is_multiple_of(cell + spacing))
                    .then(|| span / (cell + spacing))
            })?;
        Some(
            (0..count)
                .map(|index| (margin + index * (cell + spacing)) as usize)
                .collect(),
        )
    }

    /// The sheet with its cells side by side. `what` names a cell in the error.
    pub fn close(
        self,
        sheet: Picture,
        cell: [u32; 2],
        what: &str,
        cause: Cause,
    ) -> Result<Picture, Error> {
        if self == Self::default() {
            return Ok(sheet);
        }
        let (width, height) = (sheet.width(), sheet.height());
        let Some((lefts, tops)) = self
            .starts(width, cell[0])
            .zip(self.starts(height, cell[1]))
        else {
            let message = format!(
                "the sheet is {width}x{height}, which is not a whole number of {}x{} {what}s with a margin of {} and a spacing of {}; give the true size of a {what}",
                cell[0], cell[1], self.margin, self.spacing
            );
            return Err(Error(message, Some(cause)));
        };
        let kept = |starts: Vec<usize>, side: u32| -> Vec<usize> {
            starts
                .into_iter()
                .flat_map(|start| start..start + side as usize)
                .collect()
        };
        let (columns, rows) = (kept(lefts, cell[0]), kept(tops, cell[1]));
        let offsets = rows
            .iter()
            .flat_map(|y| columns.iter().map(move |x| y * width as usize + x));
        let (width, height) = (columns.len() as u32, rows.len() as u32);
        match sheet.pixels() {
            Pixels::Indexed(indices, palette) => Picture::from_indices(
                width,
                height,
                offsets.map(|offset| indices[offset]).collect(),
                palette.clone(),
            ),
            Pixels::Rgba(pixels) => Picture::from_rgba(
                width,
                height,
                offsets.map(|offset| pixels[offset]).collect(),
            ),
        }
    }
}
