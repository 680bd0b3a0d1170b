const MAX_INTERVALS = 5;

/** Round numbers for an axis, from zero or below to just past the values. With `whole`, they have no fractions. */
export function ticksFor(values: number[], whole: boolean): number[] {
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  const rough = (high - low) / MAX_INTERVALS || 1;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const round = [1, 2, 5].map((factor) => factor * unit).find((step) => step >= rough) ?? 10 * unit;
  const step = whole ? Math.max(1, round) : round;
  const first = Math.floor(low / step);
  const length = Math.max(1, Math.ceil(high / step)) - first + 1;
  return Array.from({ length }, (_, i) => Number(((first + i) * step).toPrecision(12)));
}
