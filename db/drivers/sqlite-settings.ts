/** Fewer, larger checkpoints write a busy page once rather than many times. */
export const CHECKPOINT_PAGES = 20_000;

export const DURABILITY_PRAGMAS = [
  "synchronous = FULL",
  // On macOS a plain fsync stops at the drive's cache.
  "fullfsync = ON",
];

export const WRITER_PRAGMAS = [
  "journal_mode = WAL",
  ...DURABILITY_PRAGMAS,
  `wal_autocheckpoint = ${CHECKPOINT_PAGES}`,
  `journal_size_limit = ${128 * 2 ** 20}`,
  // In KiB. More is slower: after a page split in a file under 1 GiB, the commit walks the whole cache.
  "cache_size = -8192",
];
