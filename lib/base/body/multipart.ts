import { Busboy } from "@fastify/busboy";
import { asBuffer, EMPTY, utf8 } from "../util/bytes.ts";
import { byName, describeBytes, limitFields } from "./forms.ts";
import { boundaryOf } from "./raw-parts.ts";

export interface Part {
  name: string;
  /** Only a file has one. */
  filename: string | undefined;
  type: string;
  bytes: Uint8Array;
}

/** Browsers write these three characters of a name so. */
const unescapeName = (name: string) => name.replace(/%(22|0d|0a)/gi, decodeURIComponent);

/** Rejects with a SyntaxError that names the fault. */
export async function readParts(body: Buffer, contentType: string): Promise<Part[]> {
  const expected = countParts(body, boundaryOf(contentType));
  const parts: Part[] = [];
  await new Promise<void>((resolve, reject) => {
    // Every part as a file, since as text its bytes would be lost.
    new Busboy({ headers: { "content-type": contentType }, isPartAFile: () => true, preservePath: true })
      .on("file", (name: string | undefined, content, filename: string | undefined, encoding, type) => {
        const part: Part = {
          name: unescapeName(name ?? ""),
          filename: filename && unescapeName(filename),
          type,
          bytes: EMPTY,
        };
        const chunks: Buffer[] = [];
        parts.push(part);
        content.on("error", reject).on("data", (chunk: Buffer) => chunks.push(chunk));
        content.on("end", () => {
          const bytes = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
          part.bytes = encoding === "base64" ? Buffer.from(bytes.toString("latin1"), "base64") : bytes;
        });
      })
      .on("error", reject)
      .on("finish", resolve)
      .end(body);
  }).catch(() => {
    throw new SyntaxError("It does not end with its boundary");
  });
  // The library skips a part that it cannot read. A backend might not, and would then do what was never compared or priced.
  if (parts.length < expected) throw new SyntaxError("A part has no Content-Disposition of form-data");
  return parts;
}

function countParts(body: Buffer, boundary: string): number {
  const delimiter = `\r\n--${boundary}`;
  let count = 0;
  for (let at = body.indexOf(delimiter.slice(2)); at >= 0; at = body.indexOf(delimiter, at + 1)) {
    if (body[at + delimiter.length - (count === 0 ? 2 : 0)] === 0x2d) break;
    limitFields(++count);
  }
  return count;
}

/** For comparing: the boundary, the order of differently named parts and the spelling of their headers don't count. */
export const describeParts = (parts: Part[]) =>
  byName(
    parts.map(({ name, filename, type, bytes }) => [
      name,
      filename === undefined && type === "text/plain"
        ? describeBytes(asBuffer(bytes))
        : { ...(filename !== undefined && { filename }), type, content: describeBytes(asBuffer(bytes)) },
    ]),
  );

export const isFile = ({ filename }: Part) => filename !== undefined;

/** A field as plain data: its text, or the part of a file. */
export type Field = [name: string, value: string | Part];

export const fieldOf = (part: Part): Field => [part.name, isFile(part) ? part : utf8(part.bytes)];

/** For the user's code, which gets a file as a `File`. */
export const entryOf = ([name, value]: Field): [string, string | File] => [
  name,
  typeof value === "string" ? value : new File([value.bytes as BlobPart], value.filename ?? "", { type: value.type }),
];

export const valueOfParts = (parts: Part[]) => byName(parts.map(fieldOf).map(entryOf));
