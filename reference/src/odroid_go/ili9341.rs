//! An ILI9341 behind the Odroid Go's glass, as far as its serial bytes go.

const MY: u8 = 0x80;
const MX: u8 = 0x40;
const MV: u8 = 0x20;
const BGR: u8 = 0x08;

/// In the second parameter of command 0xB6.
const GATES_REVERSED: u8 = 0x40;
const SOURCES_REVERSED: u8 = 0x20;

/// The commands for the supplies and their timing, which the stock drivers all send.
const SUPPLIES: [u8; 10] = [0xcf, 0xed, 0xe8, 0xcb, 0xf7, 0xea, 0xc0, 0xc1, 0xc5, 0xc7];
/// After a reset it takes no command for 5 ms, and cannot be woken for 120.
const MILLISECOND: u64 = 1_000_000;

/// An ILI9341 behind the Odroid Go's glass.
pub struct Ili9341 {
    /// 320 gate lines of 240 pixels.
    memory: Vec<u16>,
    command: u8,
    parameters: Vec<u8>,
    address_mode: u8,
    pixel_format: u8,
    scan: u8,
    /// The first and last column, and the first and last page.
    window: [[usize; 2]; 2],
    next: [usize; 2],
    /// In nanoseconds.
    reset_at: Option<u64>,
    received: Vec<u8>,
    awake: bool,
    on: bool,
    inverted: bool,
    /// How often the whole window has been written.
    pub frames: usize,
}

impl Default for Ili9341 {
    /// As after a reset.
    fn default() -> Self {
        Self {
            memory: vec![0x1234; 320 * 240],
            command: 0,
            parameters: Vec::new(),
            address_mode: 0,
            pixel_format: 0x66,
            scan: 0x82,
            window: [[0, 239], [0, 319]],
            next: [0; 2],
            reset_at: None,
            received: Vec::new(),
            awake: false,
            on: false,
            inverted: false,
            frames: 0,
        }
    }
}

impl Ili9341 {
    /// Takes a command, at a moment in nanoseconds.
    pub fn command(&mut self, command: u8, now: u64) {
        let since_reset = self.reset_at.map_or(u64::MAX, |reset| now - reset);
        assert!(
            since_reset >= if command == 0x11 { 120 } else { 5 } * MILLISECOND,
            "command {command:#x} comes too soon after a reset"
        );
        (self.command, self.parameters) = (command, Vec::new());
        self.received.extend((!self.awake).then_some(command));
        match command {
            0x01 => {
                *self = Self {
                    reset_at: Some(now),
                    ..Self::default()
                }
            }
            0x11 => {
                let missing: Vec<_> = SUPPLIES
                    .iter()
                    .filter(|command| !self.received.contains(command))
                    .collect();
                assert!(
                    missing.is_empty(),
                    "the screen is woken without commands {missing:x?}"
                );
                self.awake = true;
            }
            0x20 | 0x21 => self.inverted = command == 0x21,
            0x29 => self.on = true,
            0x2c => self.next = self.window.map(|[first, _]| first),
            0x13 | 0x26 | 0x2a | 0x2b | 0x36 | 0x3a | 0xb1 | 0xb4 | 0xb6 | 0xe0 | 0xe1 | 0xf2
            | 0xf6 => {}
            _ if SUPPLIES.contains(&command) => {}
            _ => panic!("command {command:#x} is unknown"),
        }
    }

    /// Takes a byte for the last command.
    pub fn data(&mut self, byte: u8) {
        self.parameters.push(byte);
        let number = |high: u8, low: u8| u16::from_be_bytes([high, low]);
        match (self.command, &self.parameters[..]) {
            (0x36, &[mode]) => self.address_mode = mode,
            (0x3a, &[format]) => self.pixel_format = format,
            (0xb6, &[_, scan]) => self.scan = scan,
            (0x2a | 0x2b, &[a, b, c, d]) => {
                self.window[usize::from(self.command - 0x2a)] =
                    [number(a, b).into(), number(c, d).into()];
            }
            (0x2c, &[high, low]) => {
                self.parameters.clear();
                self.store(number(high, low));
            }
            _ => {}
        }
    }

    fn store(&mut self, pixel: u16) {
        assert_eq!(
            self.pixel_format & 7,
            5,
            "the chip does not expect 16-bit pixels"
        );
        let has = |bit: u8| self.address_mode & bit != 0;
        let [column, page] = self.next;
        let (source, gate) = if has(MV) {
            (page, column)
        } else {
            (column, page)
        };
        assert!(source < 240 && gate < 320);
        let (source, gate) = (
            if has(MX) { 239 - source } else { source },
            if has(MY) { 319 - gate } else { gate },
        );
        self.memory[gate * 240 + source] = pixel;

        let [[first_column, last_column], [first_page, last_page]] = self.window;
        self.next = match self.next {
            _ if column < last_column => [column + 1, page],
            _ if page < last_page => [first_column, page + 1],
            _ => [first_column, first_page],
        };
        self.frames += usize::from(self.next == [first_column, first_page]);
    }

    /// What the player sees, in rows from the top, as byte-swapped RGB565.
    pub fn glass(&self) -> Vec<u16> {
        assert!(self.awake && self.on && !self.inverted);
        let shown = |pixel: usize| {
            let (x, y) = (pixel % 320, pixel / 320);
            let gate = if self.scan & GATES_REVERSED == 0 {
                319 - x
            } else {
                x
            };
            let source = if self.scan & SOURCES_REVERSED == 0 {
                239 - y
            } else {
                y
            };
            let stored = self.memory[gate * 240 + source];
            // The glass has blue where the chip expects red.
            let exchanged = stored << 11 | stored & 0x07e0 | stored >> 11;
            if self.address_mode & BGR == 0 {
                exchanged
            } else {
                stored
            }
            .swap_bytes()
        };
        (0..320 * 240).map(shown).collect()
    }
}

/// How the glass is mounted is known only from what Hardkernel's loader sends to get an upright picture.
#[test]
fn the_settings_of_hardkernels_loader_give_an_upright_picture() {
    let picture: Vec<u16> = (0..320 * 240_u32).map(|pixel| pixel as u16).collect();
    let bytes: Vec<u8> = picture
        .iter()
        .flat_map(|pixel| pixel.to_le_bytes())
        .collect();
    let commands: [(u8, &[u8]); 8] = [
        (0x36, &[0xa8]),
        (0x3a, &[0x55]),
        (0xb6, &[0x0a, 0xa2]),
        (0x11, &[]),
        (0x29, &[]),
        (0x2a, &[0, 0, 1, 63]),
        (0x2b, &[0, 0, 0, 239]),
        (0x2c, &bytes),
    ];
    let mut chip = Ili9341::default();
    SUPPLIES
        .into_iter()
        .for_each(|command| chip.command(command, 0));
    for (command, parameters) in commands {
        chip.command(command, 0);
        parameters.iter().for_each(|&byte| chip.data(byte));
    }
    assert!(chip.glass() == picture);
}
