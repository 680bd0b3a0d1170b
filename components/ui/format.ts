const COUNT = new Intl.NumberFormat("en");

export const formatCount = (count: number) => COUNT.format(count);

/** A metered quantity, with all its decimals. */
export const formatQuantity = (quantity: number) => quantity.toLocaleString("en", { maximumFractionDigits: 20 });

/** "1 call", "1,200 calls". */
export const plural = (count: number, one: string, many = `${one}s`) =>
  `${formatCount(count)} ${count === 1 ? one : many}`;

/** "rate_limited" becomes "Rate limited". */
export const humanize = (name: string) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

const SPANS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
  ["s", 1000],
] as const;

/** A length of time in its largest unit: "12 ms", "1.5 s", "3 h". */
export function formatSpan(ms: number): string {
  // Days start at two, or a key with a day to live would read "1 d" and a second later "24 h".
  const [unit, size] = SPANS.find(([unit, size]) => ms >= (unit === "d" ? 2 * size : size)) ?? ["ms", 1];
  const amount = ms / size;
  return `${Number(amount.toFixed(amount < 10 ? 1 : 0))} ${unit}`;
}

export type Instant = string | number;

/** Local time, with as much of the date as it takes to tell it from today. */
export function formatTime(at: Instant, now = Date.now()): string {
  const [date, today] = [new Date(at), new Date(now)];
  const clock = date.toLocaleTimeString("en", { hourCycle: "h23" });
  if (date.toDateString() === today.toDateString()) return clock;
  const year = date.getFullYear() === today.getFullYear() ? undefined : "numeric";
  return `${date.toLocaleDateString("en", { year, month: "short", day: "numeric" })}, ${clock}`;
}

export const formatMinute = (at: Instant) => formatTime(at).slice(0, -3);

export const formatUtc = (at: Instant) => new Date(at).toISOString().replace("T", " ").replace("Z", " UTC");

export function formatRelative(at: Instant, now: number): string {
  const ahead = new Date(at).getTime() - now;
  if (Math.abs(ahead) < 1000) return "now";
  const span = formatSpan(Math.round(Math.abs(ahead) / 1000) * 1000);
  return ahead > 0 ? `in ${span}` : `${span} ago`;
}
