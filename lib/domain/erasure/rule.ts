import type { Row, Tables } from "../../../db/tables/index.ts";

/** The fields that can hold text: all but numbers and flags. */
type TextField<Shape> = {
  [Field in keyof Shape]: NonNullable<Shape[Field]> extends number | boolean ? never : Field;
}[keyof Shape];

/** For each field that can hold text: `keep` if it is an ID, a name from the config or the like; else what it becomes. */
type Fields<Shape> = { [Field in TextField<Shape>]: "keep" | ((value: Shape[Field], row: Shape) => Shape[Field]) };

/** What erasing a customer does to one table. */
export type Rule<Shape> =
  /** Its rows go, whatever columns they have. `key` tells rows apart, and is by default `id`. */
  | { rows: "delete"; key?: (keyof Shape & string)[] }
  /** Likewise, by a pass of its own. */
  | { rows: "delete apart"; key?: never }
  | {
      /**
       * - `own`: the rows with its `customerId` are rewritten.
       * - `mentioning`: so are those with no `customerId` that have its ID anywhere in them.
       * - `apart`: code of its own applies the rule: see `passes.ts` and `eraseCustomer`.
       * - `none`: no row holds anything of a customer's.
       */
      rows: "own" | "mentioning" | "apart" | "none";
      key?: [keyof Shape & string];
      fields: Fields<Shape>;
    };

export type Rules = { [Name in keyof Tables]: Rule<Row<Name>> };

export const keep = <const Field extends string>(...fields: Field[]) =>
  Object.fromEntries(fields.map((field) => [field, "keep"])) as Record<Field, "keep">;

export const untouched = <const Field extends string>(...fields: Field[]) =>
  ({ rows: "none", fields: keep(...fields) }) as const;

export const blank = () => null;

/** What stands where a column cannot be empty. */
export const ERASED = "(erased)";
export const ERASED_NAME = "Erased customer";
