//! Short lines of text, put together without an allocator.

/// Up to a screen's width of ASCII; more is cut off.
#[derive(Clone, Copy, Default)]
pub(crate) struct Text {
    bytes: [u8; 20],
    length: usize,
}

impl Text {
    #[inline(never)]
    pub fn push(&mut self, text: &[u8]) -> &mut Self {
        for (room, &byte) in self.bytes.iter_mut().skip(self.length).zip(text) {
            *room = byte;
            self.length += 1;
        }
        self
    }

    /// A number of up to six places, with zeros before it to make up `at_least` so many.
    #[inline(never)]
    pub fn number(&mut self, number: i32, at_least: usize) -> &mut Self {
        let (mut digits, mut start) = ([b'-'; 7], 7);
        let mut rest = number.clamp(-99_999, 999_999).unsigned_abs();
        while (rest > 0 || start + at_least > digits.len()) && start > 0 {
            start -= 1;
            digits[start] = b'0' + (rest % 10) as u8;
            rest /= 10;
        }
        self.push(&digits[start - usize::from(number < 0)..])
    }

    /// Sixtieths of a second, as minutes, seconds and hundredths.
    #[inline(never)]
    pub fn time(&mut self, ticks: u32) -> &mut Self {
        let [minutes, seconds, hundredths] = [ticks / 3600, ticks / 60 % 60, ticks % 60 * 5 / 3];
        self.number(minutes as i32, 1)
            .push(b":")
            .number(seconds as i32, 2)
            .push(b".")
            .number(hundredths as i32, 2)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.length]
    }
}
