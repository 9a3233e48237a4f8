// Reads typed numbers by the rules of the model files' readers.

/** @typedef {{value: number} | {reason: string}} Reading */

const DECIMAL = /^([+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+))(?:e([+-]?\d+))?$/i;
/** The separator in `1,500` may mark decimals or thousands. */
const COULD_BE_GROUPED = /^[1-9]\d{0,2}[.,]\d{3}$/;

/** Each unit of time, as a power of ten and a further factor. @type {Record<string, [number, number]>} */
const TIME_UNITS = {
  ns: [-9, 1], us: [-6, 1], µs: [-6, 1], ms: [-3, 1], s: [0, 1], sec: [0, 1],
  m: [0, 60], min: [0, 60], h: [0, 3600], d: [0, 86_400], w: [0, 604_800],
};

/**
 * A number with a decimal point or comma.
 * @param {string} text
 * @param {number} [power] Of ten. It shifts the digits, so that 7% is exactly what 0.07 is.
 * @returns {Reading}
 */
export function readNumber(text, power = 0) {
  if (COULD_BE_GROUPED.test(text) && text.includes(",")) {
    return { reason: `The comma may mark thousands or decimals. Write ${text.replace(",", "")} or ${text.replace(",", ".")}.` };
  }
  const [, digits, exponent = "0"] = DECIMAL.exec(text) ?? [];
  const value = digits === undefined ? NaN : Number(`${digits.replace(",", ".")}e${Number(exponent) + power}`);
  return Number.isFinite(value) ? { value } : { reason: "Enter a number, such as 1500 or 0.5." };
}

/**
 * @param {string} text With or without its sign.
 * @returns {Reading} A fraction.
 */
export const readPercentage = (text) => readNumber(text.replace(/\s*%$/, ""), -2);

/**
 * @param {string} text Seconds, or a duration such as `10ms` or `1h30m`.
 * @returns {Reading}
 */
export function readSeconds(text) {
  if (!/[a-zµ]$/i.test(text)) return readNumber(text);
  const unknown = { reason: "Enter seconds, or a time such as 10ms or 1h30m." };
  const parts = [...text.toLowerCase().matchAll(/([\d.,]+(?:e[+-]?\d+)?)\s*([a-zµ]+)\s*/gy)];
  if (parts.map(([part]) => part).join("").length !== text.length) return unknown;
  let value = 0;
  for (const [, digits, unit] of parts) {
    if (!Object.hasOwn(TIME_UNITS, unit)) return unknown;
    const part = readNumber(digits, TIME_UNITS[unit][0]);
    if ("reason" in part) return part;
    value += part.value * TIME_UNITS[unit][1];
  }
  return { value };
}

/**
 * @param {string} text
 * @param {number} most
 * @returns {Reading} A whole number from 0 to `most`.
 */
export function readCount(text, most) {
  if (/^[1-9]\d{0,2}([., ]\d{3})+$/.test(text)) return { reason: `Write it without a separator, as ${text.replace(/\D/g, "")}.` };
  const reading = readNumber(text);
  if ("value" in reading && Number.isInteger(reading.value) && reading.value >= 0 && reading.value <= most) return reading;
  return { reason: `Enter a whole number, up to ${most}.` };
}
