import { isDeepStrictEqual } from "node:util";
import { deleteBodies } from "../../../db/queries/bodies.ts";
import { deleteSome, readPage, rewriteRows, type Scope, takeLabelledTotals } from "../../../db/queries/erasure.ts";
import { takeLock } from "../../../db/queries/settings.ts";
import type { Queries } from "../../../db/session.ts";
import { groupBy } from "../../base/util/group.ts";
import type { Rules } from "./rule.ts";
import { RULES } from "./rules.ts";

type AnyRow = Record<string, unknown>;
type Fields = Record<string, "keep" | ((value: never, row: never) => unknown)>;

/** Every call's writes wait for a step, so it is small. */
export const ROWS_AT_ONCE = 200;

/** One bounded step through some rows. `next` is where the following one starts, or null at the end. */
type Pass = (q: Queries, customerId: string, after: string) => Promise<{ changed: number; next: string | null }>;

/** The new values of the fields that erasure does not keep. */
export const erasedFields = (fields: Fields, row: AnyRow): AnyRow =>
  Object.fromEntries(
    Object.entries(fields).flatMap(([name, rule]) =>
      rule === "keep" ? [] : [[name, rule(row[name] as never, row as never)]],
    ),
  );

const untilNoneLeft = (changed: number) => ({ changed, next: changed === ROWS_AT_ONCE ? "" : null });

const deleting =
  (scope: Scope): Pass =>
  async (q, customerId) =>
    untilNoneLeft(await deleteSome(q, { ...scope, customerId }, ROWS_AT_ONCE));

const rewriting =
  (scope: Scope, fields: Fields, among: "own" | "ownerless"): Pass =>
  async (q, customerId, after) => {
    // Its writer reads each row and writes it back, and would bring the text back with it.
    if (scope.table === "attention") await takeLock(q, "attention");
    const looked = { ...scope, customerId: among === "own" ? customerId : null };
    const page = await readPage(q, looked, { fields: Object.keys(fields), after, limit: ROWS_AT_ONCE });
    const idOf = (row: AnyRow) => String(row[scope.key[0] as string]);
    const changes = page
      .filter((row) => among === "own" || JSON.stringify(row).includes(customerId))
      .map((row) => ({ row, values: erasedFields(fields, row) }))
      .filter(({ row, values }) => !isDeepStrictEqual(row, { ...row, ...values }));
    // Most rows get the same values, and so share a statement.
    for (const alike of groupBy(changes, ({ values }) => JSON.stringify(values)).values()) {
      const ids = alike.map(({ row }) => idOf(row));
      await rewriteRows(q, scope, ids, alike[0]?.values ?? {});
    }
    const last = page[ROWS_AT_ONCE - 1];
    return { changed: changes.length, next: last ? idOf(last) : null };
  };

/** One at a time, since each may be many megabytes. */
const deleteLargeBodies: Pass = async (q, customerId) => {
  const found = await readPage(q, { table: "bodies", key: ["id"], customerId }, { fields: [], after: "", limit: 1 });
  await deleteBodies(
    q,
    found.map(({ id }) => String(id)),
  );
  return { changed: found.length, next: found.length > 0 ? "" : null };
};

/** A label is part of these rows' key, so they are added to the rows that have none. */
const mergeMeterTotals: Pass = async (q, customerId) => {
  const labelled = await takeLabelledTotals(q, customerId, ROWS_AT_ONCE);
  for (const total of labelled) q.meterTotals.insert({ ...total, label: "" });
  return untilNoneLeft(labelled.length);
};

/** All the work that the rules call for, beyond the customer's own row. */
export const PASSES: Pass[] = [
  ...Object.entries(RULES as Rules).flatMap(([table, rule]) => {
    const scope = { table, key: rule.key ?? ["id"] } as Scope;
    if (rule.rows === "delete") return [deleting(scope)];
    if (rule.rows !== "own" && rule.rows !== "mentioning") return [];
    const own = rewriting(scope, rule.fields, "own");
    return rule.rows === "own" ? [own] : [own, rewriting(scope, rule.fields, "ownerless")];
  }),
  deleteLargeBodies,
  mergeMeterTotals,
];
