/** More would keep the store's thread idle while they are read. */
const GROUP_SIZE = 16;

/**
 * Holds back the requests of one turn of the event loop, and lets them go together. They then pass each stage side by
 * side, while its code is in the processor's caches.
 */
export function createGathering(): () => Promise<void> {
  let waiting = 0;
  let released: Promise<void>;
  let release: () => void;
  let endOfTurn: NodeJS.Immediate;

  function letGo() {
    waiting = 0;
    clearImmediate(endOfTurn);
    release();
  }

  return () => {
    if (waiting === 0) {
      released = new Promise((resolve) => {
        release = resolve;
      });
      endOfTurn = setImmediate(letGo);
    }
    if (++waiting === GROUP_SIZE) letGo();
    return released;
  };
}
