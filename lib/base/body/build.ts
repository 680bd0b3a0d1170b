import { deserialize } from "node:v8";
import { type ParsedJson, parseJson } from "./canonical.ts";
import type { Digest } from "./digest.ts";
import { FieldsByName } from "./forms.ts";
import { type Cuts, parseInPieces } from "./json-pieces.ts";
import { entryOf } from "./multipart.ts";
import { asBytes, type Content, type ParsedBody, utf8Text } from "./parse.ts";

type Between = () => Promise<void>;

/**
 * What the user's code gets of a body that has been digested. It is built in short steps, with a wait for `between` after
 * each. Long numbers are found only if `exact` is wanted.
 */
export async function build(
  { kind, plan }: Digest,
  { bytes, headers }: Content,
  exact: boolean,
  between: Between,
): Promise<ParsedBody> {
  if (!plan) return asBytes(bytes, headers);
  if ("serializedFields" in plan)
    return { kind, value: await gather(plan.serializedFields, between), exact: undefined };
  if (exact) return { kind, ...(await parseExactly(bytes, plan.cuts, between)) };
  const value = plan.cuts ? await parseInPieces(bytes, plan.cuts, between) : JSON.parse(utf8Text(bytes));
  return { kind, value, exact: undefined };
}

async function gather(serializedFields: Uint8Array[], between: Between) {
  const fields = new FieldsByName();
  for (const some of serializedFields) {
    fields.add(deserialize(some).map(entryOf));
    await between();
  }
  return fields.finish();
}

async function parseExactly(bytes: Buffer, cuts: Cuts | null, between: Between): Promise<ParsedJson> {
  if (!cuts) return parseJson(utf8Text(bytes));
  let hasLongNumber = false;
  const exact = await parseInPieces(bytes, cuts, between, (text) => {
    const piece = parseJson(text);
    hasLongNumber ||= piece.exact !== piece.value;
    return piece.exact;
  });
  return { value: hasLongNumber ? await parseInPieces(bytes, cuts, between) : exact, exact };
}
