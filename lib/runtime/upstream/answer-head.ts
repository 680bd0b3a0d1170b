/** A bare line feed, a folded line, a control character, a space before a colon, or two ways to tell the length. */
const IRREGULAR =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is looked for
  /[^\r]\n|\n[ \t]|\r[^\n]|[\0-\x08\x0b\x0c\x0e-\x1f\x7f]|\n[^:\n]*[ \t]:|\ncontent-length:[^\n]*,|\n(?:content-length|transfer-encoding):.*\n(?:content-length|transfer-encoding):/is;

export const isIrregular = (head: string) => IRREGULAR.test(head);

/**
 * Rewrites an answer's status line and headers, as Latin-1, in the ways that RFC 9112 lets a proxy (sections 2.2, 5 and
 * 6.3). undici would refuse them as they are, and work that was done and answered would count as uncertain. Lengths that
 * disagree stay, and so are still refused.
 *
 * The connection is not used again, since a backend that writes like this may disagree about where its answer ends.
 */
export function mendHead(head: string): string {
  const [statusLine, ...lines] = head
    .replace(/\r?\n[ \t]+/g, " ")
    .split(/\r?\n/)
    .filter((line) => line !== "")
    .map((line) => line.replace(/[^\t -~\x80-\xff]/g, " "));
  const fields = lines.map((line) => line.replace(/^([^:\s]+)[ \t]+:/, "$1:"));

  const isLength = (field: string) => /^content-length:/i.test(field);
  const isChunked = (field: string) => /^transfer-encoding:\s*chunked\s*$/i.test(field);
  const lengths = fields.filter(isLength).flatMap((field) => field.slice(field.indexOf(":") + 1).split(","));
  const framing = fields.some(isChunked)
    ? ["transfer-encoding: chunked"]
    : [...new Set(lengths.map((length) => `content-length: ${length.trim()}`))];
  const others = fields.filter((field) => !isLength(field) && !isChunked(field));
  return [statusLine, ...others, ...framing, "connection: close", "\r\n"].join("\r\n");
}
