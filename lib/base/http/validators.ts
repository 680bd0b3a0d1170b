import { type HeaderMap, header } from "./message.ts";

const OF_THE_BYTES = ["content-length", "content-md5", "content-digest", "repr-digest", "digest", "accept-ranges"];

/** For an answer whose bytes we have changed: takes back what its headers promised of the original ones. */
export function disownBytes(headers: HeaderMap): void {
  for (const name of OF_THE_BYTES) delete headers[name];
  // A weak validator promises the same meaning, which still holds, and not the same bytes.
  const etag = header(headers, "etag");
  if (etag !== undefined && !etag.startsWith("W/")) headers.etag = `W/${etag}`;
}
