import { DAY, HOUR, MINUTE, SECOND } from "./time.ts";

export type Duration = `${number}${"ms" | "s" | "m" | "h" | "d"}`;
export type Size = `${number}${"B" | "KB" | "MB" | "GB"}`;

export const KIB = 2 ** 10;
export const MIB = 2 ** 20;

type Units = Record<string, number>;
const DURATIONS: Units = { d: DAY, h: HOUR, m: MINUTE, s: SECOND, ms: 1 };
const SIZES: Units = { GB: 2 ** 30, MB: MIB, KB: KIB, B: 1 };

function parse(text: string, units: Units): number | undefined {
  const [, amount, name] = /^\s*(\d+(?:\.\d+)?)\s*([a-z]+)\s*$/i.exec(text) ?? [];
  const unit = Object.entries(units).find(([known]) => known.toLowerCase() === name?.toLowerCase());
  return unit && Math.round(Number(amount) * unit[1]);
}

function format(value: number, units: Units): string {
  const [name, size] = Object.entries(units).find(([, size]) => value % size === 0) ?? ["", 1];
  return `${value / size}${name}`;
}

/** Milliseconds, or undefined if the text is no duration. */
export const parseDuration = (text: string) => parse(text, DURATIONS);
/** Bytes, or undefined if the text is no size. */
export const parseSize = (text: string) => parse(text, SIZES);
export const formatDuration = (ms: number) => format(ms, DURATIONS);
export const formatSize = (bytes: number) => format(bytes, SIZES);
