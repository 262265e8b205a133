//! Notes, of which some are warnings.

#[derive(Debug, Default)]
pub(crate) struct Remarks {
    /// Every line.
    pub notes: Vec<String>,
    /// Those that say the result is not what the artist saw.
    pub warnings: Vec<String>,
}

impl Remarks {
    pub fn note(&mut self, line: String) {
        self.notes.push(line);
    }

    pub fn warn(&mut self, line: String) {
        self.notes.push(line.clone());
        self.warnings.push(line);
    }
}
