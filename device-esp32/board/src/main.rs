//! The Odroid Go's ESP32. It has run in an emulator, but not on a device.

#![no_std]
#![no_main]

mod art;
mod saves;
mod speaker;

use core::ops::ControlFlow;

use embedded_hal::delay::DelayNs;
use esp_hal::analog::adc::{Adc, AdcConfig, AdcPin, Attenuation};
use esp_hal::clock::CpuClock;
use esp_hal::delay::Delay;
use esp_hal::dma::DmaTxBuf;
use esp_hal::gpio::{Input, InputConfig, Level, Output, OutputConfig, Pull};
use esp_hal::peripherals::{ADC1, GPIO34, GPIO35, GPIO36};
use esp_hal::spi::master::{Config, Spi, SpiDma, SpiDmaTransfer};
use esp_hal::time::{Instant, Rate};
use esp_hal::{Blocking, dma_rx_buffer, dma_tx_buffer};
use esp_println::println;
use skyridge_odroid_go::{Channel, Error, Hardware, Memory, STRIP_PIXELS, StripBus};
use static_cell::ConstStaticCell;

esp_bootloader_esp_idf::esp_app_desc!();

const STRIP_BYTES: usize = 2 * STRIP_PIXELS;

static MEMORY: ConstStaticCell<Memory> = ConstStaticCell::new(Memory::EMPTY);

/// The driver and one strip belong to the transfer while it runs, so exactly one of the options is full.
struct Bus {
    idle: Option<(SpiDma<'static, Blocking>, DmaTxBuf)>,
    sending: Option<SpiDmaTransfer<'static, Blocking, DmaTxBuf>>,
    drawn: DmaTxBuf,
}

impl StripBus for Bus {
    type Spi = SpiDma<'static, Blocking>;

    fn strip(&mut self) -> &mut [u16; STRIP_PIXELS] {
        bytemuck::from_bytes_mut(&mut self.drawn.as_mut_slice()[..STRIP_BYTES])
    }

    fn start(&mut self) -> Result<(), Error> {
        let (spi, spare) = self.idle.take().ok_or(Error::Bus)?;
        let strip = core::mem::replace(&mut self.drawn, spare);
        self.sending = Some(
            spi.write_buffer(STRIP_BYTES, strip)
                .map_err(|_| Error::Bus)?,
        );
        Ok(())
    }

    fn wait(&mut self) -> &mut Self::Spi {
        &mut self
            .idle
            .get_or_insert_with(|| self.sending.take().unwrap().wait())
            .0
    }

    fn set_kilohertz(&mut self, kilohertz: u32) -> Result<(), Error> {
        let config = Config::default().with_frequency(Rate::from_khz(kilohertz));
        self.wait().apply_config(&config).map_err(|_| Error::Bus)
    }
}

struct Analog {
    adc: Adc<'static, ADC1<'static>, Blocking>,
    x: AdcPin<GPIO34<'static>, ADC1<'static>>,
    y: AdcPin<GPIO35<'static>, ADC1<'static>>,
    battery: AdcPin<GPIO36<'static>, ADC1<'static>>,
}

impl skyridge_odroid_go::Adc for Analog {
    fn read(&mut self, channel: Channel) -> u16 {
        let reading = nb::block!(match channel {
            Channel::PadX => self.adc.read_oneshot(&mut self.x),
            Channel::PadY => self.adc.read_oneshot(&mut self.y),
            Channel::Battery => self.adc.read_oneshot(&mut self.battery),
        });
        reading.unwrap_or(0)
    }
}

struct Clock;

impl DelayNs for Clock {
    fn delay_ns(&mut self, nanoseconds: u32) {
        Delay::new().delay_nanos(nanoseconds);
    }
}

impl skyridge_odroid_go::Clock for Clock {
    fn micros(&mut self) -> u32 {
        Instant::now().duration_since_epoch().as_micros() as u32
    }
}

#[esp_hal::main]
fn main() -> ! {
    let chip = esp_hal::init(esp_hal::Config::default().with_cpu_clock(CpuClock::_240MHz));
    let (output, floating) = (OutputConfig::default(), InputConfig::default());
    let pulled_up = floating.with_pull(Pull::Up);

    // Pins 18 and 23 are SPI3's own, which spares them the delay of the GPIO matrix.
    let spi = Spi::new(chip.SPI3, Config::default())
        .unwrap()
        .with_sck(chip.GPIO18)
        .with_mosi(chip.GPIO23)
        .with_dma(chip.DMA_SPI3)
        // Commands are copied through these, since DMA cannot read flash.
        .with_buffers(dma_rx_buffer!(32).unwrap(), dma_tx_buffer!(32).unwrap());

    let mut channels = AdcConfig::new();
    let hardware = Hardware {
        bus: Bus {
            idle: Some((spi, dma_tx_buffer!(STRIP_BYTES).unwrap())),
            sending: None,
            drawn: dma_tx_buffer!(STRIP_BYTES).unwrap(),
        },
        chip_select: Output::new(chip.GPIO5, Level::High, output),
        card_select: Output::new(chip.GPIO22, Level::High, output),
        data_command: Output::new(chip.GPIO21, Level::High, output),
        backlight: Output::new(chip.GPIO14, Level::Low, output),
        buttons: [
            Input::new(chip.GPIO32, pulled_up),
            Input::new(chip.GPIO33, pulled_up),
            Input::new(chip.GPIO27, pulled_up),
            Input::new(chip.GPIO39, floating),
            Input::new(chip.GPIO0, floating),
            Input::new(chip.GPIO13, pulled_up),
        ],
        adc: Analog {
            x: channels.enable_pin(chip.GPIO34, Attenuation::_11dB),
            y: channels.enable_pin(chip.GPIO35, Attenuation::_11dB),
            battery: channels.enable_pin(chip.GPIO36, Attenuation::_11dB),
            adc: Adc::new(chip.ADC1, channels),
        },
        clock: Clock,
        speaker: &mut speaker::Speaker::new(chip.LEDC, chip.GPIO26, chip.GPIO25),
        saves: &mut saves::Saves::new(chip.FLASH),
    };

    let (mut frames, mut since) = (0_u32, 0_u32);
    let ended = skyridge_odroid_go::run(hardware, &art::art(), MEMORY.take(), |now| {
        frames += 1;
        if frames.is_multiple_of(100) {
            let tenths = 1_000_000_000 / now.wrapping_sub(core::mem::replace(&mut since, now));
            println!("{}.{} fps", tenths / 10, tenths % 10);
        }
        ControlFlow::Continue(())
    });
    panic!("{ended:?}")
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    println!("{info}");
    loop {
        Delay::new().delay_millis(1000);
    }
}
