import { asBuffer } from "../util/bytes.ts";

/** Works on JSON as text, where parsing it and writing it again would change long numbers. */

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const OPENS_OBJECT = /^(\ufeff|\xef\xbb\xbf)?\s*\{/;

/** Members to set in an object. One that is an object itself is merged into the object that is there. */
export interface Members {
  [name: string]: string | boolean | Members;
}

/** The index just past the string that opens at `start`. */
export function endOfString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let escapes = 0;
    while (text.charCodeAt(quote - 1 - escapes) === BACKSLASH) escapes++;
    if (escapes % 2 === 0) return quote + 1;
  }
  return text.length;
}

const unescaped = (text: string) =>
  text.replace(/\\u([\da-f]{4})/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));

/**
 * Sets a top-level member to what `json` makes of its text so far, and leaves the rest as written. Anything but a JSON
 * object is left alone. Of a name that is repeated, the last is set, since that is the one that parsers keep.
 */
export function setMember(text: string, name: string, json: (before: string) => string): string {
  if (!OPENS_OBJECT.test(text)) return text;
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
      if (member && unescaped(member) === quoted) found = [valueStart, i];
      if (char === "}" && found) return text.slice(0, found[0]) + json(text.slice(...found)) + text.slice(found[1]);
      if (char === "}") return `${text.slice(0, i)}${member ? "," : ""}${quoted}:${json("")}${text.slice(i)}`;
      member = undefined;
    }
  }
  return text;
}

const latin1 = (text: string) => Buffer.from(text).toString("latin1");

function merged(text: string, members: Members): string {
  for (const [name, value] of Object.entries(members)) {
    text = setMember(text, latin1(name), (before) =>
      typeof value === "object" && OPENS_OBJECT.test(before) ? merged(before, value) : latin1(JSON.stringify(value)),
    );
  }
  return text;
}

/** The same for a body. JSON's structure is all ASCII, so read as Latin-1 the other values keep their very bytes. */
export const withMembers = ({ bytes, members }: { bytes: Uint8Array; members: Members }): Uint8Array =>
  Buffer.from(merged(asBuffer(bytes).toString("latin1"), members), "latin1");
