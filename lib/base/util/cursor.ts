import { Problem } from "../contracts/problem.ts";
import { sha256 } from "./hash.ts";

export interface Page<Item> {
  data: Item[];
  has_more: boolean;
  next_cursor: string | null;
}

/**
 * A cursor is a position with a checksum that ties it to one list, named by `scope`. It grants nothing, since every
 * query is limited to its caller's rows anyway, so the checksum needs no secret.
 */
export const encodeCursor = (scope: string, position: string) =>
  Buffer.from(`${sha256(`${scope}\n${position}`).slice(0, 12)}${position}`).toString("base64url");

/** The position that a cursor stands for, or undefined for the first page. */
export function decodeCursor(scope: string, cursor: string | null | undefined): string | undefined {
  if (cursor === undefined || cursor === null) return undefined;
  const position = Buffer.from(String(cursor), "base64url").toString().slice(12);
  if (encodeCursor(scope, position) === cursor) return position;
  throw Problem.invalid([{ field: "cursor", message: "Not a next_cursor that this list returned" }]);
}

/** Makes a page of `limit` from up to `limit + 1` rows. */
export function toPage<Row, Item>(
  rows: Row[],
  { scope, limit }: { scope: string; limit: number },
  positionOf: (row: Row) => string,
  present: (row: Row) => Item,
): Page<Item> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    data: rows.slice(0, limit).map(present),
    has_more: last !== undefined,
    next_cursor: last === undefined ? null : encodeCursor(scope, positionOf(last)),
  };
}
