/** What a server takes in a URL, less room for the other headers. */
const MAX_ENCODED_CHARS = 8000;
/** An ID, an idempotency key or an error's message, with enough around it to tell which it is. */
const CLUE = /.{0,30}?[a-z]_[0-9a-z]{26}\b|(?:"?idempotency.?key|["“](?:message|error|detail)\\*["”]).{0,300}/gi;

const fits = (text: string) => encodeURIComponent(text.toWellFormed()).length <= MAX_ENCODED_CHARS;

/** A pasted text, or of one that is too long to send, such as a whole email, the parts that can be looked up. */
export function excerpt(text: string): string {
  if (fits(text)) return text;
  const clues = text.replace(/\p{Cf}/gu, "").match(CLUE) ?? [text.slice(0, 300)];
  let kept = "";
  for (const clue of new Set(clues)) if (fits(`${kept}\n${clue}`)) kept += `\n${clue}`;
  return kept.trim();
}
