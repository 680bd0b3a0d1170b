export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** The one source of the time of day. Tests replace it. */
export interface Clock {
  now(): number;
}

export const systemClock: Clock = { now: () => Date.now() };

export const iso = (time: number) => new Date(time).toISOString();
export const isoOrNull = (time: number | null) => (time === null ? null : iso(time));

/** Nearly every call asks about the same day as the last, and a `Date` takes a microsecond to write itself. */
let lastDay = { number: Number.NaN, text: "", month: "", monthStart: 0 };

function calendarAt(time: number): typeof lastDay {
  const number = Math.floor(time / DAY);
  if (number !== lastDay.number) {
    const text = iso(time).slice(0, 10);
    const monthStart = (number - new Date(time).getUTCDate() + 1) * DAY;
    lastDay = { number, text, month: text.slice(0, 7), monthStart };
  }
  return lastDay;
}

/** The UTC month, as `2027-01`. */
export const monthOf = (time: number) => calendarAt(time).month;
/** The UTC day, as `2027-01-31`. */
export const dayOf = (time: number) => calendarAt(time).text;
export const startOfMonth = (time: number) => calendarAt(time).monthStart;
export const minuteOf = (time: number) => time - (time % MINUTE);

/** Rounded up, so that waiting this long is enough. */
export const secondsUntil = (time: number, now: number) => Math.max(0, Math.ceil((time - now) / SECOND));

/** When a UTC month begins, and when the next does. */
export function monthSpan(month: string): { start: number; end: number } {
  const start = Date.parse(`${month}-01T00:00Z`);
  return { start, end: Date.parse(`${monthOf(start + 31 * DAY)}-01T00:00Z`) };
}
