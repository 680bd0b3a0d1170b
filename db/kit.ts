import type * as pg from "drizzle-orm/pg-core";

/**
 * What differs between the databases when a table is declared. It is typed as PostgreSQL, the stricter of the two,
 * so that a call that only SQLite understands does not compile.
 */
export interface Builders extends Pick<typeof pg, "customType" | "index" | "uniqueIndex" | "primaryKey" | "check"> {
  table: typeof pg.pgTable;
  types: { text: string; integer: string; bytes: string };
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
    boolean: customType<{ data: boolean; driverData: number }>({
      dataType: () => types.integer,
      toDriver: Number,
      fromDriver: Boolean,
    }),
    // Text rather than jsonb, which cannot hold "\u0000" and reorders members.
    json: <Value>() =>
      customType<{ data: Value; driverData: string }>({
        dataType: () => types.text,
        toDriver: (value) => JSON.stringify(value),
        fromDriver: (stored) => JSON.parse(stored),
      })(),
  };
}
