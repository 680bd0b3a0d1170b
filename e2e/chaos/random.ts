/** Mulberry32. Each `stream` of a seed is a sequence of its own, so that no choice depends on the order of others. */
export function createRandom(seed, stream) {
  let state = Math.imul(seed, 0x9e3779b1) ^ Math.imul(stream, 0x85ebca6b);
  function next() {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }
  return {
    chance: (probability) => next() < probability,
    below: (bound) => Math.floor(next() * bound),
    /** A name, each as often as its weight. */
    weighted(weights) {
      let left = next() * Object.values(weights).reduce((total, weight) => total + weight);
      return Object.keys(weights).find((name) => {
        left -= weights[name];
        return left < 0;
      });
    },
  };
}
