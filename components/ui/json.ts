/** A string, a number or literal, spacing, or one punctuation mark. */
export const JSON_TOKEN = /"(?:[^"\\]|\\.)*"|[\w.+-]+|\s+|./g;

/** Deeper levels share one margin, so that the output stays in proportion to the input. */
const MAX_INDENT = 20;

/** Indents JSON as text, since parsing would round long numbers. Undefined if it is not JSON. */
export function indentJson(text: string): string | undefined {
  try {
    JSON.parse(text);
  } catch {
    return undefined;
  }
  const tokens = (text.match(JSON_TOKEN) ?? []).filter((token) => token.trim());
  const opens = (token?: string) => token === "{" || token === "[";
  const closes = (token?: string) => token === "}" || token === "]";
  let depth = 0;
  const newLine = () => `\n${"  ".repeat(Math.min(depth, MAX_INDENT))}`;
  return tokens
    .map((token, at) => {
      if (opens(token) && !closes(tokens[at + 1])) {
        depth++;
        return token + newLine();
      }
      if (closes(token) && !opens(tokens[at - 1])) {
        depth--;
        return newLine() + token;
      }
      return token === "," ? `,${newLine()}` : token === ":" ? ": " : token;
    })
    .join("");
}
