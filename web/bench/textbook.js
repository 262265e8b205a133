// The published Voxel Space algorithm in plain JavaScript, as `reference/src/textbook.rs` has it: whole numbers and
// no division in the inner loop, byte heights, and ready 32-bit colours.

const SHIFT = 10;
const SIDE = 1 << SHIFT;
/** Positions have this many bits of fraction, and wrap with the map as they overflow. */
const FRACTION = 32 - SHIFT;

/** Draws a level view of a wrapping map of 1024 cells a side. */
export function render({ heights, colors }, { x: eyeX, y: eyeY, altitude, heading, fov, far }, frame, width, height) {
  frame.fill(0xffe0b890);
  const highestRows = new Int32Array(width).fill(height);
  const focal = width / 2 / Math.tan((fov * Math.PI) / 360);
  const [sin, cos] = [Math.sin((heading * Math.PI) / 180), Math.cos((heading * Math.PI) / 180)];
  const fixed = (cells) => (cells * 2 ** FRACTION) | 0;
  for (let z = 1, step = 1; z < far; z += step, step += 0.005) {
    const spacing = z / focal;
    const first = Math.max(0, width / 2 - Math.sqrt(far * far - z * z) / spacing) | 0;
    const aside = (first + 0.5 - width / 2) * spacing;
    let x = fixed(eyeX + z * sin + aside * cos);
    let y = fixed(eyeY - z * cos + aside * sin);
    const dx = fixed(spacing * cos);
    const dy = fixed(spacing * sin);
    const rowsPerUnit = Math.max(1, ((focal / z) * 4096) | 0);
    const groundRow = (((altitude * focal) / z + height / 2 + 0.5) * 4096) | 0;
    for (let column = first; column < width - first; column++) {
      const cell = ((y >>> FRACTION) << SHIFT) | (x >>> FRACTION);
      let row = (groundRow - Math.imul(heights[cell], rowsPerUnit)) >> 12;
      const highest = highestRows[column];
      if (row < highest) {
        if (row < 0) row = 0;
        const color = colors[cell];
        for (let at = row * width + column, end = highest * width; at < end; at += width) frame[at] = color;
        highestRows[column] = row;
      }
      x = (x + dx) | 0;
      y = (y + dy) | 0;
    }
  }
}

export async function loadMap(heightsUrl, colorsUrl) {
  const pixels = async (url) => {
    const canvas = new OffscreenCanvas(SIDE, SIDE).getContext("2d");
    canvas.drawImage(await createImageBitmap(await (await fetch(url)).blob(), { colorSpaceConversion: "none" }), 0, 0);
    return new Int32Array(canvas.getImageData(0, 0, SIDE, SIDE).data.buffer);
  };
  return { heights: Uint8Array.from(await pixels(heightsUrl)), colors: await pixels(colorsUrl) };
}
