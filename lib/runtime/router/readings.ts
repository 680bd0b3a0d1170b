import { unescape as decode } from "node:querystring";

/** A path as a lenient backend may understand it. */
export interface Reading {
  segments: string[];
  /** It had a hidden `..`, which may lead the backend out of the route that the path seemed to be under. */
  climbs: boolean;
  /** An ending other than `.json` was left off. */
  shortened: boolean;
}

/** Decoded, and without doubled or trailing slashes, `;parameters`, padding or a `.json` ending. */
export function readLeniently(path: string, splitEncoded: boolean): Reading {
  const segments: string[] = [];
  let climbs = false;
  for (const part of splitEncoded ? decode(path).split(/[/\\]/) : path.split("/").map((part) => decode(part))) {
    const segment = part.replace(/[;\0].*/s, "").trim();
    if (segment === "..") {
      segments.pop();
      climbs = true;
    } else if (segment !== "" && segment !== ".") segments.push(segment);
  }
  const last = segments.pop()?.replace(/\.json$/i, "");
  return { segments: last ? [...segments, last] : segments, climbs, shortened: false };
}

/** More than any format has, as in `.tar.gz`. */
const MAX_ENDINGS = 4;

/** Every reading of a path, the closest to what was sent first. Rails and Spring take any ending for a format. */
export function readingsOf(path: string): Reading[] {
  const readings: Reading[] = [];
  for (const splitEncoded of /%2f|%5c|\\/i.test(path) ? [false, true] : [false]) {
    const reading = readLeniently(path, splitEncoded);
    readings.push(reading);
    const last = reading.segments.at(-1);
    if (!last?.includes(".")) continue;

    const pieces = last.split(".");
    const lengths = Array.from({ length: MAX_ENDINGS }, (_, i) => Math.max(1, pieces.length - 1 - i));
    for (const length of new Set([...lengths, 1])) {
      const stem = pieces.slice(0, length).join(".");
      const segments = [...reading.segments.slice(0, -1), ...(stem ? [stem] : [])];
      readings.push({ segments, climbs: reading.climbs, shortened: true });
    }
  }
  return readings;
}
