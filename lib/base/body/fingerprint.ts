import { createHash } from "node:crypto";
import microdiff from "microdiff";
import type { Difference } from "../../../db/vocabulary.ts";
import { sha256 } from "../util/hash.ts";
import { looksSecret, MASK, maskSecrets } from "../util/mask.ts";
import { canonical, canonicalPieces } from "./canonical.ts";
import { describeForm } from "./forms.ts";
import { hashJson } from "./json-hash.ts";
import { JsonOutline } from "./json-outline.ts";

/** What makes two requests the same request. No header is part of it. */
export interface Comparable {
  method: string;
  path: string;
  /** With its `?`, or empty. */
  search: string;
  /** Keeps a form apart from the JSON that has the same fields. */
  bodyKind: string;
  /** A JSON value, or the outline of its text. */
  body: unknown;
}

const textOf = ({ method, path, search, bodyKind }: Comparable, body: unknown) =>
  canonical([method, path, describeForm(search.slice(1)), bodyKind, body]);

/** The body's tokens come last, so they take the place of a stand-in's. Each must follow a comma. */
const hashUpToBody = (request: Comparable) => createHash("sha256").update(textOf(request, 0).slice(0, -",0]".length));

export function fingerprint(request: Comparable): string {
  if (!(request.body instanceof JsonOutline)) return sha256(textOf(request, request.body));
  const hash = hashUpToBody(request);
  hashJson(request.body, hash);
  return hash.update("]").digest("hex");
}

/** The same for a large value, with a wait for `between` after each short step. */
export async function fingerprintInSteps(request: Comparable, between: () => Promise<void>): Promise<string> {
  const hash = hashUpToBody(request);
  for (const piece of canonicalPieces(request.body)) {
    hash.update(",").update(piece);
    await between();
  }
  return hash.update("]").digest("hex");
}

export const MAX_DIFFERENCES = 50;
const MAX_SHOWN_CHARS = 500;

/** The fields in which a request differs from the first under its key, fit for the log: masked, and bounded. */
export function differences(first: Comparable, second: Comparable): Difference[] {
  const found = microdiff(plain(first), plain(second), { cyclesFix: false });
  if (found.length === 0 && first.bodyKind !== second.bodyKind) {
    return [{ path: "body", before: `(sent as ${first.bodyKind})`, after: `(sent as ${second.bodyKind})` }];
  }
  return found.slice(0, MAX_DIFFERENCES).map((change) => {
    const path = change.path.join(".");
    return {
      path: path.slice(0, MAX_SHOWN_CHARS),
      ...("oldValue" in change && { before: shown(change.oldValue, path) }),
      ...("value" in change && { after: shown(change.value, path) }),
    };
  });
}

/** The request as one JSON value, whose paths are those of a difference. */
export function plain({ method, path, search, body }: Omit<Comparable, "bodyKind">): Record<string, unknown> {
  const request = { method, path, query: describeForm(search.slice(1)), body };
  return JSON.parse(JSON.stringify(request, (_, value) => (typeof value === "bigint" ? `${value}` : value)));
}

/** One field's value, masked and bounded. */
export function shown(value: unknown, path: string): unknown {
  if (looksSecret(path) || path === "query.key") return MASK;
  const masked = maskSecrets(value, path);
  const text = typeof masked === "string" ? masked : JSON.stringify(masked);
  return text.length > MAX_SHOWN_CHARS ? `${text.slice(0, MAX_SHOWN_CHARS)}… (${text.length} characters)` : masked;
}
