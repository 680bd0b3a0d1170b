import { curlCredential } from "../../base/contracts/credentials.ts";
import type { Contract } from "../../base/contracts/types.ts";
import type { ShownBody } from "./bodies.ts";

export interface Repeatable {
  method: string;
  /** Null where this node cannot know it. */
  origin: string | null;
  target: string;
  /** Where the secret goes. Null for a call that had none. */
  credential: Contract["credentials"][number] | null;
  key: string | null;
  contentType: string | null;
  /** `unknown`: the call may have had one, but it was not kept. */
  body: ShownBody | "unknown" | null;
}

/** A terminal acts on these while it is being pasted into, quotes or no quotes. */
const CONTROLS = /[^\P{Cc}\n]/gu;

/** Within single quotes a shell gives no character a meaning, except the quote that ends them. */
function quote(text: string): string {
  const quoted = `'${text.replaceAll("'", "'\\''")}'`;
  const octal = (char: string) => [...Buffer.from(char)].map((byte) => `\\${byte.toString(8).padStart(3, "0")}`);
  return quoted.replace(CONTROLS, (char) => `'"$(printf '${octal(char).join("")}')"'`);
}

/** A command for a POSIX shell that sends the request again. The secret is left to `$API_KEY`. */
export function asCurl({ method, origin, target, credential, key, contentType, body }: Repeatable): string {
  const verb = method === "HEAD" ? "--head " : method === "GET" ? "" : `-X ${quote(method)} `;
  const url = origin === null ? `"$GATEWAY_URL"${quote(target)}` : quote(origin + target);
  // Otherwise curl reads brackets in a URL as ranges.
  const lines = [`curl ${/[[\]{}]/.test(target) ? "--globoff " : ""}${verb}${url}`];
  if (credential) {
    const [option, value] = curlCredential(credential, "$API_KEY");
    lines.push(`${option} "${value}"`);
  }
  if (key !== null) lines.push(`-H ${quote(`Idempotency-Key: ${key}`)}`);
  if (contentType !== null) lines.push(`-H ${quote(`Content-Type: ${contentType}`)}`);
  if (body) lines.push(body !== "unknown" && isWhole(body) ? `--data-raw ${quote(body.text)}` : "--data-binary @body");
  return lines.join(" \\\n  ");
}

const isWhole = ({ kind, truncated, text }: ShownBody) =>
  kind !== "binary" && kind !== "multipart" && !truncated && !text.includes("\0");
