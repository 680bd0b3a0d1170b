import type { StoredRequest } from "../../../db/tables/operations.ts";
import type { Difference } from "../../../db/vocabulary.ts";
import { MAX_DIFFERENCES, plain, shown } from "../../base/body/fingerprint.ts";
import { decodeBody, parseBody } from "../../base/body/parse.ts";
import { parseTarget } from "../../base/http/paths.ts";
import { asBuffer, EMPTY } from "../../base/util/bytes.ts";
import { KIB } from "../../base/util/units.ts";

/** How many fields that are the same stand around those that changed. */
const MAX_SAME_FIELDS = 100;
/** A job keeps a body of any size, and parsing a large one for a hundred of its fields would hold up every call. */
const MAX_SHOWN_BYTES = 64 * KIB;

export type ComparedField = Difference & { changed: boolean };

/**
 * A conflict's two requests, field by field. The second is never stored, but it is the first with the logged
 * differences. Without the first, or if the log cut the differences short, there are only those.
 */
export async function sideBySide(
  first: (StoredRequest & { body: Uint8Array | null }) | null,
  diff: Difference[],
): Promise<ComparedField[]> {
  const changes = new Set(diff);
  const fields: ComparedField[] = [];
  const take = (change: Difference) => changes.delete(change) && fields.push({ ...change, changed: true });
  let room = MAX_SAME_FIELDS;

  function visit(path: string, value: unknown): void {
    const change = diff.find((change) => change.path === path);
    if (change) take(change);
    else if (typeof value === "object" && value !== null) {
      for (const [name, member] of Object.entries(value)) visit(`${path}.${name}`, member);
      for (const added of changes) if (added.path.startsWith(`${path}.`)) take(added);
    } else if (room-- > 0) fields.push({ path, before: shown(value, path), after: shown(value, path), changed: false });
  }

  if (first && diff.length < MAX_DIFFERENCES) {
    const body = await decodeBody({ bytes: asBuffer(first.body ?? EMPTY), headers: first.headers }, MAX_SHOWN_BYTES);
    const parsed = body && (await parseBody(body.bytes, body.headers, "fingerprint").catch(() => null));
    const request = plain({ method: first.method, ...parseTarget(first.target), body: parsed?.exact });
    for (const [name, value] of Object.entries(request)) visit(name, value);
  }
  for (const change of changes) take(change);
  return fields;
}
