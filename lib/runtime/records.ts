import type { ListOptions, Records } from "../base/config/types.ts";
import { Problem } from "../base/contracts/problem.ts";
import { decodeCursor, toPage } from "../base/util/cursor.ts";
import { newId } from "../base/util/ids.ts";
import { KIB } from "../base/util/units.ts";
import type { StagedRecords } from "../domain/records/commit.ts";
import type { Store } from "../store/store.ts";

const MAX_NAME_BYTES = 512;
const MAX_LIMIT = 1000;
const MAX_SMALL_VALUE_BYTES = 64 * KIB;

type Key = { collection: string; id: string };
type Found = { version: string; value: string | null } | undefined;

/** `ctx.records` for one attempt: it reads from the store, and keeps its writes for the settling. */
export class CustomerRecords implements Records {
  readonly #store: Store;
  readonly #customerId: string;
  readonly #reads = new Map<string, Key & { found: Found }>();
  readonly #writes = new Map<string, Key & { value: string | null }>();

  constructor(store: Store, customerId: string) {
    this.#store = store;
    this.#customerId = customerId;
  }

  async get<Value>(collection: string, id: string): Promise<Value | null> {
    const key = keyOf(collection, id);
    const name = nameOf(key);
    if (!this.#writes.has(name) && !this.#reads.has(name)) {
      const found = await this.#read(key);
      // Of two reads that overlap, the first to return is the one that both see.
      if (!this.#reads.has(name)) this.#reads.set(name, { found, ...key });
    }
    const record = this.#writes.get(name) ?? this.#reads.get(name)?.found;
    return JSON.parse(record?.value ?? "null");
  }

  async list<Value>(collection: string, { limit = 50, offset = 0, cursor, where }: ListOptions = {}) {
    const page = { limit: wholeNumber("limit", limit, 1, MAX_LIMIT), scope: `${this.#customerId}/${collection}` };
    const rows = await this.#store.scan.listRecords({
      ...this.#filter(collection, where),
      before: decodeCursor(page.scope, cursor),
      offset: wholeNumber("offset", offset, 0, Number.MAX_SAFE_INTEGER),
      limit: page.limit + 1,
    });
    return toPage(
      rows,
      page,
      ({ position }) => position,
      ({ value }): Value => JSON.parse(value),
    );
  }

  count(collection: string, where?: ListOptions["where"]): Promise<number> {
    return this.#store.scan.countRecords(this.#filter(collection, where));
  }

  put(collection: string, id: string, value: unknown): void {
    const key = keyOf(collection, id);
    if (Buffer.byteLength(key.collection) > MAX_NAME_BYTES || Buffer.byteLength(key.id) > MAX_NAME_BYTES) {
      throw Problem.invalid([
        { field: "id", message: `An ID or a collection's name is at most ${MAX_NAME_BYTES} bytes` },
      ]);
    }
    this.#writes.set(nameOf(key), { value: serialise(value), ...key });
  }

  delete(collection: string, id: string): void {
    const key = keyOf(collection, id);
    this.#writes.set(nameOf(key), { value: null, ...key });
  }

  get hasWrites(): boolean {
    return this.#writes.size > 0;
  }

  /** Null if there is nothing to write. */
  staged(now: number): StagedRecords | null {
    if (!this.hasWrites) return null;
    const staged: StagedRecords = { reads: [], writes: [] };
    for (const { collection, id, found } of this.#reads.values()) {
      staged.reads.push({ collection, id, version: found?.version ?? null });
    }
    for (const { collection, id, value } of this.#writes.values()) {
      staged.writes.push({ collection, id, version: newId("v", now), value });
    }
    return staged;
  }

  /** A large value is read again in the lane for scans, so that nobody's authentication waits behind it. */
  async #read(key: Key): Promise<Found> {
    const customerId = this.#customerId;
    const found = await this.#store.read.getRecord({ customerId, maxBytes: MAX_SMALL_VALUE_BYTES, ...key });
    return found?.value === null ? this.#store.scan.getLargeRecord({ customerId, maxBytes: 2 ** 30, ...key }) : found;
  }

  #filter(collection: string, where: ListOptions["where"] = {}) {
    return { customerId: this.#customerId, collection: escaped(collection), containing: members(where) };
  }
}

/** As inside a JSON string, which both databases can store whatever the text: NUL and lone surrogates too. */
const escaped = (text: string) => (/^[\w-]*$/.test(text) ? `${text}` : JSON.stringify(String(text)).slice(1, -1));
const keyOf = (collection: string, id: string): Key => ({ collection: escaped(collection), id: escaped(id) });
const nameOf = ({ collection, id }: Key) => `${collection}\n${id}`;

/**
 * Each top-level member on a line of its own. JSON has no other raw line break, so `where` is a search for that
 * line, which means the same on both databases and needs neither's JSON functions.
 */
function members(object: object): string[] {
  const lines: string[] = [];
  for (const name of Object.keys(object)) {
    const json = JSON.stringify(object[name as keyof object]);
    if (json !== undefined) lines.push(`\n"${escaped(name)}":${json}\n`);
  }
  return lines;
}

function serialise(value: unknown): string {
  const isObject = typeof value === "object" && value !== null && !Array.isArray(value) && !("toJSON" in value);
  const json = isObject ? `{${members(value).join()}}` : JSON.stringify(value);
  if (json === undefined) throw new TypeError("records.put needs a value that JSON can hold");
  return json;
}

/** Handlers often pass a query's text straight on, so a bad value is the caller's mistake. */
function wholeNumber(field: string, value: unknown, min: number, max: number): number {
  const number = Number(value);
  if (Number.isInteger(number) && number >= min && number <= max) return number;
  throw Problem.invalid([{ field, message: `Expected a whole number from ${min} to ${max}` }]);
}
