// The sun by the hour of a day in late spring, in local solar time.

const RADIANS = Math.PI / 180;
/** For land that is nowhere on Earth. */
const LATITUDE = 46;

/** Azimuth and elevation in degrees.
 * @param {number} hour */
export function sunAt(hour, latitude = LATITUDE) {
  const [north, declination, angle] = [latitude, latitude < 0 ? -15 : 15, (hour - 12) * 15].map((degrees) => degrees * RADIANS);
  const elevation = Math.asin(Math.sin(north) * Math.sin(declination) + Math.cos(north) * Math.cos(declination) * Math.cos(angle));
  const fromSouth = Math.atan2(Math.sin(angle), Math.cos(angle) * Math.sin(north) - Math.tan(declination) * Math.cos(north));
  return [fromSouth / RADIANS + 180, elevation / RADIANS];
}

/** The quarter of an hour whose sun is nearest to this one.
 * @param {number[]} sun */
export function hourOf([azimuth, elevation], latitude = LATITUDE) {
  /** @param {number} hour */
  const nearness = (hour) => {
    const [around, up] = sunAt(hour, latitude).map((degrees) => degrees * RADIANS);
    const high = elevation * RADIANS;
    return Math.sin(up) * Math.sin(high) + Math.cos(up) * Math.cos(high) * Math.cos(around - azimuth * RADIANS);
  };
  const hours = Array.from({ length: 96 }, (_, quarter) => quarter / 4);
  return hours.reduce((best, hour) => (nearness(hour) > nearness(best) ? hour : best));
}

/** @param {number} hour */
export const clock = (hour) => `${Math.floor(hour)}:${String((hour % 1) * 60).padStart(2, "0")}`;
