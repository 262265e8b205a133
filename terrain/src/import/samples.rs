//! The ways in which files store numbers.

/// How one number is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SampleType {
    /// Of so many bits. Those that are not whole bytes are packed from the high end.
    Unsigned(u8),
    Signed(u8),
    Float(u8),
}

impl SampleType {
    pub fn bits(self) -> usize {
        let (Self::Unsigned(bits) | Self::Signed(bits) | Self::Float(bits)) = self;
        bits.into()
    }

    pub fn is_supported(self) -> bool {
        matches!(
            self,
            Self::Unsigned(1..=32 | 64)
                | Self::Signed(8 | 16 | 32 | 64)
                | Self::Float(16 | 32 | 64)
        )
    }

    /// Turns big-endian samples into little-endian ones. As in GDAL, those of 24 bits are turned too.
    pub fn swap(self, bytes: &mut [u8]) {
        if let 16 | 24 | 32 | 64 = self.bits() {
            bytes
                .chunks_exact_mut(self.bits() / 8)
                .for_each(<[u8]>::reverse);
        }
    }

    /// Appends little-endian samples to `values`. Doubles lose `origin` before they lose precision.
    pub fn decode(self, bytes: &[u8], origin: f64, values: &mut Vec<f32>) {
        macro_rules! each {
            ($number:ty) => {
                each!($number, |number| number as f32)
            };
            ($number:ty, $convert:expr) => {
                values.extend(
                    bytes
                        .as_chunks()
                        .0
                        .iter()
                        .map(|&bytes| <$number>::from_le_bytes(bytes))
                        .map($convert),
                )
            };
        }
        match self {
            Self::Unsigned(8) => each!(u8),
            Self::Unsigned(16) => each!(u16),
            Self::Unsigned(32) => each!(u32),
            Self::Unsigned(64) => each!(u64),
            Self::Signed(8) => each!(i8),
            Self::Signed(16) => each!(i16),
            Self::Signed(32) => each!(i32),
            Self::Signed(_) => each!(i64),
            Self::Float(16) => each!(half::f16, f32::from),
            Self::Float(32) => each!(f32, |number| number),
            Self::Float(_) => each!(f64, |number| (number - origin) as f32),
            Self::Unsigned(bits) => {
                let (mut held, mut count) = (0_u64, 0);
                for &byte in bytes {
                    (held, count) = (held << 8 | u64::from(byte), count + 8);
                    while count >= bits {
                        count -= bits;
                        values.push((held >> count & ((1 << bits) - 1)) as f32);
                    }
                }
            }
        }
    }
}

/// Another way to read 16-bit samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Reading {
    pub is_swapped: bool,
    pub is_signed: bool,
}

/// Land is smooth. Read in the wrong byte order it is noise, and with the wrong sign it has cliffs as high
/// as the whole range. This gives a far smoother reading of the samples, if there is one.
///
/// `sample` gives a cell's bits, or `None` for a void.
pub(super) fn smoother_reading(
    cells: usize,
    sample: &dyn Fn(usize) -> Option<u16>,
    is_signed: bool,
    may_be_swapped: bool,
) -> Option<Reading> {
    let starts = (1..cells).step_by((cells >> 18) | 1);
    let pairs: Vec<_> = starts
        .filter_map(|cell| Some([sample(cell - 1)?, sample(cell)?]))
        .collect();
    // Eight bits shifted up are smoother swapped, yet right as they are.
    let may_be_swapped = may_be_swapped && pairs.iter().any(|pair| pair[0] & 0xff != 0);
    let steps = |reading: Reading| {
        let read = |bits: u16| {
            let bits = if reading.is_swapped {
                bits.swap_bytes()
            } else {
                bits
            };
            bits ^ u16::from(reading.is_signed) << 15
        };
        let step = |pair: &[u16; 2]| u64::from(read(pair[0]).abs_diff(read(pair[1])));
        pairs.iter().map(step).sum::<u64>()
    };
    // White beside black is a mask's edge as often as it is -1 beside 0.
    let has_negatives = |is_swapped: bool| {
        let read = |bits: u16| if is_swapped { bits.swap_bytes() } else { bits };
        pairs
            .iter()
            .any(|pair| (0xc000..0xffff).contains(&read(pair[0])))
    };
    let best = |is_swapped: bool| {
        let [unsigned, signed] = [false, true].map(|is_signed| Reading {
            is_swapped,
            is_signed,
        });
        let is_signed =
            is_signed || has_negatives(is_swapped) && 2 * steps(signed) < steps(unsigned);
        if is_signed { signed } else { unsigned }
    };
    let (kept, swapped) = (best(false), best(true));
    match may_be_swapped && steps(kept) > 4 * steps(swapped) {
        true => Some(swapped),
        false => Some(kept).filter(|kept| kept.is_signed != is_signed),
    }
}
