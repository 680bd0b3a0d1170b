/** A page that changes often is copied once in each checkpoint, so fewer, larger checkpoints write less. */
const CHECKPOINT_PAGES = 20_000;

/** With a thread that does most of the work, they can be larger still. */
export const ASSISTED_CHECKPOINTS = {
  fromPages: 2 * CHECKPOINT_PAGES,
  /** The writer makes a whole checkpoint by itself only if that thread falls far behind. */
  prepare: `pragma wal_autocheckpoint = ${4 * CHECKPOINT_PAGES}`,
  finish: "pragma wal_checkpoint(passive)",
};

export const DURABILITY_PRAGMAS = [
  "synchronous = FULL",
  // On macOS a plain fsync stops at the drive's cache.
  "fullfsync = ON",
];

export const WRITER_PRAGMAS = [
  "journal_mode = WAL",
  ...DURABILITY_PRAGMAS,
  `wal_autocheckpoint = ${CHECKPOINT_PAGES}`,
  `journal_size_limit = ${256 * 2 ** 20}`,
  // In KiB. More is slower: after a page split in a file under 1 GiB, the commit walks the whole cache.
  "cache_size = -8192",
];
