const MAX_IDS = 10;
/** No idempotency key, name or external ID is longer. */
const MAX_TERM_CHARS = 1024;

/** A prefix and 26 characters. I, L and O are never in an ID, but people type them for 1 and 0. */
const ID = /(?<![a-z])([a-z]{2,5})_([0-9a-z]{26})(?![0-9a-z])/gi;
/** What stands before the ID of the first call, in a conflict's body or a replay's headers. */
const NAMES_FIRST_CALL = /original[-_]request(?:_id)?\W*$/i;
const QUOTES = new Set(`"'\`“”‘’«»<>`);
const KEY_IN_JSON = /"idempotency_?key"\s*:\s*("(?:[^"\\]|\\["\\/])*")/i;
const KEY_IN_HEADER = /idempotency-key:[ \t]*([^\r\n]+)/i;

export interface SearchTerms {
  /** As Oncegate spells them, in the order found, except that the request which an error is about comes first. */
  ids: string[];
  /** What may be an idempotency key, a name or an external ID: as sent first, since a key can hold quotes. */
  texts: string[];
}

/** Reads what people paste: with stray spaces or quotes, in another letter case, or a whole error body. */
export function searchTerms(pasted: string): SearchTerms {
  const text = pasted.replace(/\p{Cf}/gu, "").trim();
  // In JSON that was quoted once more, the letter of an escaped line break would read as part of a prefix.
  const found = [...text.replace(/\\[nrt]/g, " ").matchAll(ID)];
  const isFirstCall = ({ input, index }: RegExpExecArray) =>
    NAMES_FIRST_CALL.test(input.slice(Math.max(0, index - 40), index));
  const ids = found
    .sort((a, b) => Number(isFirstCall(a)) - Number(isFirstCall(b)))
    .map(
      ([, prefix = "", rest = ""]) =>
        `${prefix.toLowerCase()}_${rest.toUpperCase().replace(/[IL]/g, "1").replaceAll("O", "0")}`,
    );
  const inJson = KEY_IN_JSON.exec(text)?.[1]?.slice(1, -1).replace(/\\(.)/g, "$1");
  const texts = [pasted, text, unquote(text), inJson ?? "", unquote(KEY_IN_HEADER.exec(text)?.[1] ?? "")];
  return {
    ids: [...new Set(ids)].slice(0, MAX_IDS),
    texts: [...new Set(texts)].filter((term) => term.trim() !== "" && term.length <= MAX_TERM_CHARS),
  };
}

function unquote(text: string): string {
  const isStray = (char = "") => QUOTES.has(char) || /\s/.test(char);
  let [start, end] = [0, text.length];
  while (start < end && isStray(text[start])) start++;
  while (start < end && (isStray(text[end - 1]) || text[end - 1] === ",")) end--;
  return text.slice(start, end);
}

/** An ID as Oncegate spells it, or the text as it is if it holds none. */
export const tidyId = (pasted: string) => searchTerms(pasted).ids[0] ?? pasted;
