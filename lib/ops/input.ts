import { z } from "zod";
import { parseBody } from "../base/body/parse.ts";
import { type FieldError, Problem } from "../base/contracts/problem.ts";
import { collect } from "../base/http/collect.ts";
import type { Incoming } from "../base/http/message.ts";
import { parseTarget } from "../base/http/paths.ts";
import { formatSize, KIB, MIB } from "../base/util/units.ts";
import type { DeclaredCall } from "./declare.ts";
import { plainIssue } from "./issues.ts";

/** What anyone may send is kept small, since nothing else bounds how many do so at once. */
const maxBodyBytes = ({ role }: DeclaredCall) => (role === "anyone" ? 16 * KIB : MIB);
const AS_JSON = { "content-type": "application/json" };

export const invalid = (field: string, message: string) => Problem.invalid([{ field, message }]);

/** A call's input, checked, and the format that its answer is wanted in. */
export async function readInput(call: DeclaredCall, incoming: Incoming, params: object) {
  const query = readQuery(incoming);
  const format = call.csv ? (query.get("format")?.trim().toLowerCase() ?? "json") : "json";
  if (format !== "json" && format !== "csv") throw invalid("format", "Expected json or csv");
  if (call.csv) query.delete("format");

  const [stray] = call.inputIn === "body" ? query.keys() : [];
  if (stray !== undefined) throw invalid(stray, "This call takes a JSON body, and no query parameters");
  const given = call.inputIn === "body" ? await readJson(incoming, maxBodyBytes(call)) : Object.fromEntries(query);
  assertStorable(params, []);
  assertStorable(given, []);

  const result = call.input.safeParse(given, { error: plainIssue });
  if (!result.success) throw Problem.invalid(result.error.issues.flatMap((issue) => fieldErrors(call, issue)));
  return { given, input: result.data, format };
}

/** A parameter with no value is one that a form left blank. */
function readQuery({ target }: Incoming): Map<string, string> {
  const query = new Map<string, string>();
  for (const [name, value] of new URLSearchParams(parseTarget(target).search)) {
    if (query.has(name)) throw invalid(name, "Give it only once");
    if (value !== "") query.set(name, value);
  }
  return query;
}

/** Whatever the content type says, since curl and fetch label JSON as a form and as text. */
async function readJson({ body, headers }: Incoming, limit: number): Promise<unknown> {
  if (!body) return {};
  const bytes = await collect(body, limit).catch(() => {
    throw invalid("body", "It did not arrive whole");
  });
  if (bytes) return (await parseBody(bytes, { ...headers, ...AS_JSON }, "handler")).value ?? {};
  body.resume();
  throw new Problem("body_too_large", `The body is larger than this call's limit of ${formatSize(limit)}.`);
}

/** Refuses text that one of the two databases would change or reject. */
function assertStorable(value: unknown, path: string[]): void {
  if (typeof value === "string" && (value.includes("\0") || !value.isWellFormed())) {
    throw invalid(path.join(".") || "body", "Text cannot hold a NUL character or half of a surrogate pair");
  }
  if (typeof value !== "object" || value === null) return;
  for (const [name, member] of Object.entries(value)) {
    assertStorable(name, path);
    assertStorable(member, [...path, name]);
  }
}

function fieldErrors({ input, inputIn }: DeclaredCall, issue: z.core.$ZodIssue): FieldError[] {
  if (issue.code !== "unrecognized_keys") return [{ field: issue.path.join(".") || inputIn, message: issue.message }];
  const known = issue.path.length === 0 && input instanceof z.ZodObject ? Object.keys(input.shape) : null;
  const hint = known ? `. This call takes ${known.join(", ") || "none"}` : "";
  const message = `Unknown ${inputIn === "query" ? "query parameter" : "field"}${hint}`;
  return issue.keys.map((key) => ({ field: [...issue.path, key].join("."), message }));
}
