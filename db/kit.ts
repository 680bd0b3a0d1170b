import type * as pg from "drizzle-orm/pg-core";
import { bodyFromColumn, bodyToColumn, type StoredBody } from "./large-body.ts";

/**
 * What differs between the databases when a table is declared. It is typed as PostgreSQL, the stricter of the two,
 * so that a call that only SQLite understands does not compile.
 */
export interface Builders extends Pick<typeof pg, "customType" | "index" | "uniqueIndex" | "primaryKey" | "check"> {
  table: typeof pg.pgTable;
  types: { text: string; integer: string; bytes: string };
}

function hashBytes(hex: string): Buffer {
  const bytes = Buffer.from(hex, "hex");
  // Node stops silently at the first character that is not hex, and different hashes would then be equal.
  if (bytes.length * 2 !== hex.length) throw new TypeError("A hash must be in hex");
  return bytes;
}

export type Kit = ReturnType<typeof createKit>;

export function createKit({ customType, types, ...builders }: Builders) {
  const text = <Value extends string = string>() => customType<{ data: Value }>({ dataType: () => types.text })();
  return {
    ...builders,
    text,
    /** Also times, as Unix milliseconds. */
    integer: customType<{ data: number }>({ dataType: () => types.integer }),
    bytes: customType<{ data: Uint8Array }>({ dataType: () => types.bytes }),
    /** A request's or an answer's bytes, or for a large one, where they are. */
    body: <Body extends StoredBody = StoredBody>() =>
      customType<{ data: Body; driverData: Uint8Array }>({
        dataType: () => types.bytes,
        toDriver: bodyToColumn,
        fromDriver: (stored) => bodyFromColumn(stored as Buffer) as Body,
      })(),
    /** In hex, and stored as the bytes, which take half the room. */
    hash: customType<{ data: string; driverData: Buffer }>({
      dataType: () => types.bytes,
      toDriver: hashBytes,
      fromDriver: (stored) => stored.toString("hex"),
    }),
    boolean: customType<{ data: boolean; driverData: number }>({
      dataType: () => types.integer,
      toDriver: Number,
      fromDriver: Boolean,
    }),
    /** Text in a form of its own. */
    coded: <Value>(toDriver: (value: Value) => string, fromDriver: (stored: string) => Value | null) =>
      customType<{ data: Value; driverData: string }>({
        dataType: () => types.text,
        toDriver,
        fromDriver: (stored) => fromDriver(stored) as Value,
      })(),
    // Text rather than jsonb, which cannot hold "\u0000" and reorders members.
    json: <Value>() =>
      customType<{ data: Value; driverData: string }>({
        dataType: () => types.text,
        toDriver: (value) => JSON.stringify(value),
        fromDriver: (stored) => JSON.parse(stored),
      })(),
  };
}
