import { hash, randomFillSync } from "node:crypto";

/** Crockford's base 32: sorts as its values do, and has no letter that reads as a digit. */
const ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const TIME_CHARS = 10;
const COUNTER_CHARS = 4;
const RANDOM_CHARS = 12;
const OWNER_CHARS = 10;

function encode(value: number, length: number): string {
  let text = "";
  for (let rest = value; text.length < length; rest = Math.floor(rest / 32)) text = ALPHABET[rest % 32] + text;
  return text;
}

const textOf = (bytes: Uint8Array) => Array.from(bytes, (byte) => ALPHABET[byte % 32]).join("");
/** Drawn in bulk, since each call for randomness costs more than making an ID. */
const entropy = new Uint8Array(4096);
let drawn = entropy.length;

function randomText(length: number): string {
  if (drawn + length > entropy.length) {
    randomFillSync(entropy);
    drawn = 0;
  }
  let text = "";
  while (text.length < length) text += ALPHABET[(entropy[drawn++] as number) % 32];
  return text;
}

let stem = { time: -1, text: "", used: 0 };

/** An ID that sorts by time and, on one node, by order within a millisecond. It is unique, but no secret. */
export function newId(prefix: string, now: number): string {
  if (stem.time !== now || stem.used === 32 ** COUNTER_CHARS) {
    // People tell IDs apart by their endings, so the count starts anywhere in the lower half of its range.
    const used = Math.floor((Math.random() * 32 ** COUNTER_CHARS) / 2);
    stem = { time: now, text: encode(now, TIME_CHARS) + randomText(RANDOM_CHARS), used };
  }
  return `${prefix}_${stem.text}${encode(stem.used++, COUNTER_CHARS)}`;
}

/** Sorts after every ID made before `time`, and before every other. */
export const idBoundary = (prefix: string, time: number) => `${prefix}_${encode(Math.max(0, time), TIME_CHARS)}`;

/** For a command that finds out only under its lock how many IDs it needs. The same arguments give the same ID. */
export const derivedId = (prefix: string, now: number, seed: string) =>
  idBoundary(prefix, now) + textOf(hash("sha256", seed, "buffer").subarray(0, RANDOM_CHARS + COUNTER_CHARS));

/** An ID that sorts by time, and among those of one owner by `serial`, which its lock keeps unique. */
export const serialId = (prefix: string, now: number, ownerId: string, serial: number) =>
  idBoundary(prefix, now) + ownerId.slice(-OWNER_CHARS) + encode(serial, RANDOM_CHARS + COUNTER_CHARS - OWNER_CHARS);

/** The time of an `idBoundary`, or of an ID that is known to be ours. */
export const timeOfBoundary = (id: string) =>
  [...id.slice(id.indexOf("_") + 1)].slice(0, TIME_CHARS).reduce((sum, char) => sum * 32 + ALPHABET.indexOf(char), 0);

/** When an ID was made, or undefined if it is not one of ours. */
export const timeOfId = (id: string) => (/^[a-z]+_[0-9A-HJKMNP-TV-Z]{26}$/.test(id) ? timeOfBoundary(id) : undefined);

/** 200 random bits behind a prefix that secret scanners can look for. */
export const newSecret = (prefix: string) => `${prefix}_${randomText(40).toLowerCase()}`;
