import { isLarge } from "../../../db/large-body.ts";
import type { Difference } from "../../../db/vocabulary.ts";
import { type Comparable, differences, fingerprint, fingerprintInSteps } from "../../base/body/fingerprint.ts";
import { decodeBody, parseBody } from "../../base/body/parse.ts";
import type { Route } from "../../base/config/route.ts";
import type { Context } from "../../base/config/types.ts";
import { parseTarget } from "../../base/http/paths.ts";
import { asBuffer, EMPTY } from "../../base/util/bytes.ts";
import { KIB } from "../../base/util/units.ts";
import type { FirstRequest } from "../../domain/operations/claim.ts";
import { TINY_BYTES } from "../../runtime/body-thread.ts";
import { comparedPart, digest } from "../admit/examine.ts";
import { type Input, readerOf, validateInput } from "../admit/input.ts";
import type { ApiRequest } from "../call.ts";
import type { CallWork } from "../work.ts";

/** A larger request is still compared, by its fingerprint, but a conflict cannot show what changed in its body. */
export const MAX_KEPT_REQUEST_BYTES = 64 * KIB;

const hasOwnRule = (route: Route, { parsed: { kind } }: Input) =>
  route.fingerprint !== undefined && kind !== "multipart" && kind !== "none";

/** A promise where the route's own rule is applied to a body that is more than tiny. */
export function fingerprintOf({ call, route, input }: CallWork): string | Promise<string> {
  if (input.fingerprint === undefined) return fingerprint(comparable(call, route, input));
  if (hasOwnRule(route, input)) return fingerprintInSteps(comparable(call, route, input), () => call.ticket.goOn());
  // Without its body, every such request would be the same as any other.
  if (input.fingerprint === null) throw new Error("A call is being compared, and its body was not read for that");
  return input.fingerprint;
}

function comparable({ incoming, path, search }: ApiRequest, route: Route, input: Input): Comparable {
  const { parsed, body } = input;
  // Validation has rounded any long number, so such a body goes to `fingerprint` as it was sent.
  const seen = parsed.kind === "json" && parsed.exact !== parsed.value ? parsed.exact : body;
  return {
    method: incoming.method,
    path,
    search,
    bodyKind: parsed.kind,
    body: hasOwnRule(route, input) ? route.fingerprint?.(seen as Context["body"]) : parsed.exact,
  };
}

/**
 * What version 0.1.0 would have stored for this request, if that is something else: it compared a compressed body by its
 * bytes, and a multipart one by how its parts' headers were spelt. A retry of a call that it took must still replay.
 */
export async function formerFingerprintOf({ runtime, call, input }: CallWork): Promise<string | null> {
  const former = input.plain !== input.bytes ? "compressed" : input.parsed.kind === "multipart" && "multipart";
  if (!former) return null;
  const headers = { "content-type": call.incoming.headers["content-type"] };
  const task = { bytes: input.bytes, headers, reader: "fingerprint", request: comparedPart(call), former } as const;
  return (await digest(runtime, call, task)).fingerprint;
}

/** Reads the first request again as it was read then, and says where this one differs. */
export async function diffFrom(
  { call, route, input }: CallWork,
  first: NonNullable<FirstRequest>,
): Promise<Difference[]> {
  const firstRequest: ApiRequest = { ...call, ...parseTarget(first.target), incoming: { ...call.incoming, ...first } };
  const firstRoute = call.api.router.find(first.method, firstRequest.path)?.route ?? route;
  const before =
    first.bodyOmitted || isLarge(first.body)
      ? null
      : await reread(firstRequest, firstRoute, asBuffer(first.body ?? EMPTY));
  const after = before && (await reread(call, route, input.bytes));
  if (before && after) return differences(before, after);

  const withoutBody = (request: ApiRequest) => ({ ...comparedPart(request), bodyKind: "none", body: null });
  const found = differences(withoutBody(firstRequest), withoutBody(call));
  const size = before ? `(${first.body?.length ?? 0} bytes)` : "(too large to keep)";
  return found.length > 0 ? found : [{ path: "body", before: size, after: `(${input.bytes.length} bytes)` }];
}

/** Null if it is too large to show. */
async function reread(request: ApiRequest, route: Route, bytes: Buffer): Promise<Comparable | null> {
  const plain = await decodeBody({ bytes, headers: request.incoming.headers }, MAX_KEPT_REQUEST_BYTES);
  if (!plain) return null;
  if (plain.bytes.length > TINY_BYTES) await request.ticket.turn();
  const parsed = await parseBody(plain.bytes, plain.headers, readerOf(route));
  const input = await validateInput(request, route, { bytes, plain: plain.bytes, parsed, fingerprint: undefined });
  return comparable(request, route, input);
}
