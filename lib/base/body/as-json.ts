import { isUtf8 } from "node:buffer";
import { isJsonType } from "../http/message.ts";
import { asBuffer, utf8 } from "../util/bytes.ts";
import { JsonOutline } from "./json-outline.ts";

/** A body of any media type as a JSON text: JSON as it is, other text as a string, and bytes in base 64. */
export function asJson({ bytes, type }: { bytes: Uint8Array; type: string }): Uint8Array {
  const outline = isJsonType(type) ? JsonOutline.ifValid(bytes) : null;
  if (outline) return bytes.subarray(outline.startOf(0), outline.end);
  if (bytes.length === 0) return Buffer.from("null");
  const value = isUtf8(bytes) ? utf8(bytes) : { content_type: type, base64: asBuffer(bytes).toString("base64") };
  return Buffer.from(JSON.stringify(value));
}
