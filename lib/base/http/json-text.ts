import { asBuffer } from "../util/bytes.ts";

/** Works on JSON as text, where parsing it and writing it again would change long numbers. */

const QUOTE = 0x22;
const BACKSLASH = 0x5c;

/** The index just past the string that opens at `start`. */
export function endOfString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let escapes = 0;
    while (text.charCodeAt(quote - 1 - escapes) === BACKSLASH) escapes++;
    if (escapes % 2 === 0) return quote + 1;
  }
  return text.length;
}

/**
 * Sets a top-level member to `json`, and leaves the rest as written. Anything but a JSON object is left alone. Of a name
 * that is repeated, the last is set, since that is the one that parsers keep.
 */
export function setMember(text: string, name: string, json: string): string {
  if (!/^(\ufeff|\xef\xbb\xbf)?\s*\{/.test(text)) return text;
  const quoted = JSON.stringify(name);
  let depth = 0;
  let member: string | undefined;
  let valueStart = 0;
  let found: [start: number, end: number] | undefined;
  for (let i = 0; i < text.length; i++) {
    const char = text[i];
    if (text.charCodeAt(i) === QUOTE) {
      const end = endOfString(text, i);
      member ??= text.slice(i, end);
      i = end - 1;
    } else if (char === "{" || char === "[") depth++;
    else if (depth > 1) depth -= Number(char === "}" || char === "]");
    else if (char === ":") valueStart = i + 1;
    else if (char === "," || char === "}") {
      if (member === quoted) found = [valueStart, i];
      // It may be the same name in another spelling, so a member that is added at the end has the last word.
      else if (member?.includes("\\")) found = undefined;
      if (char === "}" && found) return text.slice(0, found[0]) + json + text.slice(found[1]);
      if (char === "}") return `${text.slice(0, i)}${member ? "," : ""}${quoted}:${json}${text.slice(i)}`;
      member = undefined;
    }
  }
  return text;
}

/** The same for a body. JSON's structure is all ASCII, so read as Latin-1 the other values keep their very bytes. */
export function withMembers({ bytes, members }: { bytes: Uint8Array; members: Record<string, unknown> }): Uint8Array {
  const latin1 = (text: string) => Buffer.from(text).toString("latin1");
  let text = asBuffer(bytes).toString("latin1");
  for (const [name, value] of Object.entries(members))
    text = setMember(text, latin1(name), latin1(JSON.stringify(value)));
  return Buffer.from(text, "latin1");
}
