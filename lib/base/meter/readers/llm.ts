import type { MeteredRequest, Reader } from "../types.ts";
import { isObject, type Json, membersOf, promptTokens, tokensIn } from "./tokens.ts";

export const DEFAULT_OUTPUT_CAP = 4096;

const CAPS = ["max_completion_tokens", "max_output_tokens", "max_tokens"];
/** Calls that read text and write none. Their bodies look like those of other calls, so the path has to tell. */
const WRITES_NOTHING = /\/(embeddings?|embed|rerank|moderations|count_tokens|input_tokens)\/?$/i;
const TAKES_FORMS = /\/(audio|images|videos)(\/|$)/i;
/** The members that decide a call's rates, and whether its answer reports usage. */
const DECISIVE = ["model", "stream", "stream_options"];

/** A name as a backend written in Go reads it, Ollama for one: in any case, and with a long s for an s. */
const folded = (name: string) => name.toUpperCase().toLowerCase();
const twinIn = (object: Json, names: string[]) =>
  Object.keys(object).find((name) => !names.includes(name) && names.includes(folded(name)));

const isCount = (value: unknown): value is number => typeof value === "number" && value >= 1;
const capName = (body: Json) => CAPS.find((name) => isCount(body[name]));

/** How many answers a request asks for: `n` for each of its prompts. */
function answersIn({ n, prompt }: Json): number {
  const prompts = Array.isArray(prompt) && typeof prompt[0] !== "number" ? prompt.length : 1;
  return (isCount(n) ? Math.ceil(n) : 1) * Math.max(1, prompts);
}

function outputCap(body: Json): number {
  const name = capName(body);
  return name ? Math.ceil(body[name] as number) : DEFAULT_OUTPUT_CAP;
}

const capToSet = ({ path, body }: MeteredRequest) =>
  capName(membersOf(body)) ?? (/\/responses\/?$/i.test(path) ? "max_output_tokens" : "max_tokens");

/** What OpenAI's and Anthropic's APIs have in common: their requests, and the four quantities. */
export const llm = {
  fallbacks: { cached_input: "input", cache_write: "input" },

  // Each of these is a request that the backend might read otherwise than it was priced.
  refuse({ path, body, isForm }) {
    // Many take any body for JSON, whatever its label, and JSON can stand in front of a form's first part.
    if (!isObject(body) || Array.isArray(body) || (isForm && !TAKES_FORMS.test(path))) {
      return "Expected a JSON object, with Content-Type: application/json";
    }
    if (typeof (body.model ?? "") !== "string") return `Expected "model" to be a string`;
    const twin = twinIn(body, DECISIVE) ?? twinIn(membersOf(body.stream_options), ["include_usage"]);
    return twin && `Send "${folded(twin)}" alone, and not "${twin}"`;
  },

  label({ body }) {
    const { model } = membersOf(body);
    return typeof model === "string" ? model : undefined;
  },

  estimate(request): Record<string, number> {
    const body = membersOf(request.body);
    const input = promptTokens(body);
    return WRITES_NOTHING.test(request.path) ? { input } : { input, output: outputCap(body) * answersIn(body) };
  },

  advise(request, estimate, covers) {
    if (!estimate.output) return undefined;
    const body = membersOf(request.body);
    let [covered, tooMany] = [0, outputCap(body)];
    while (tooMany - covered > 1) {
      const cap = covered + Math.floor((tooMany - covered) / 2);
      if (covers({ ...estimate, output: cap * answersIn(body) })) covered = cap;
      else tooMany = cap;
    }
    const name = capToSet(request);
    const message = covered > 0 ? `That would cover it with a ${name} of ${covered}.` : "That would cover no output.";
    return { message, detail: { max_output_tokens: covered } };
  },

  guess({ reported, estimate, measured }) {
    const { input = estimate.input ?? 0, output = 0 } = reported;
    const written = Math.max(output, tokensIn(measured));
    return { ...reported, input, ...((written > 0 || "output" in estimate) && { output: written }) };
  },
} satisfies Partial<Reader>;
