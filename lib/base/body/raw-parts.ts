import { LimitError } from "./canonical.ts";
import { byName, describeBytes, limitFields } from "./forms.ts";

/** The standard allows 70. The search for a much longer one can be made to take quadratic time. */
const MAX_BOUNDARY_CHARS = 200;

export function boundaryOf(contentType: string): string {
  const [, quoted, bare] = /;\s*boundary=(?:"([^"]+)"|([^\s;]+))/i.exec(contentType) ?? [];
  const boundary = quoted ?? bare;
  if (!boundary) throw new SyntaxError("Its Content-Type names no boundary");
  if (boundary.length > MAX_BOUNDARY_CHARS) {
    throw new LimitError(`Its boundary is longer than the limit of ${MAX_BOUNDARY_CHARS} characters`);
  }
  return boundary;
}

/** A multipart body by part, each with its headers as they were written. It is what version 0.1.0 compared. */
export function describeRawParts(body: Buffer, contentType: string): Record<string, unknown> {
  const delimiter = `\r\n--${boundaryOf(contentType)}`;

  const parts: [string, unknown][] = [];
  const opening = body.indexOf(delimiter.slice(2));
  let start = opening + delimiter.length - 2;
  while (opening < 0 || body.toString("latin1", start, start + 2) !== "--") {
    const end = opening < 0 ? -1 : body.indexOf(delimiter, start);
    if (end < 0) throw new SyntaxError("It does not end with its boundary");
    limitFields(parts.push(describePart(body.subarray(start, end))));
    start = end + delimiter.length;
  }
  return byName(parts);
}

function describePart(part: Buffer): [string, unknown] {
  const blank = part.includes("\r\n\r\n") ? part.indexOf("\r\n\r\n") : part.length;
  const headers = part
    .toString("latin1", 0, blank)
    .split("\r\n")
    .map((line) => line.trim().replace(/^([\w-]+):\s*/, (_, name: string) => `${name.toLowerCase()}: `))
    .filter((line) => line && !line.startsWith("content-length:"))
    .sort()
    .join("\n");
  const name = /\bname="([^"]*)"/.exec(headers)?.[1] ?? "";
  const content = describeBytes(part.subarray(blank + 4));
  return [name, headers === `content-disposition: form-data; name="${name}"` ? content : { headers, content }];
}
