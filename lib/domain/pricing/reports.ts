/** The text of the reports that a backend sends in headers and in a stream's comments. */

/** As languages print numbers, Python's `1e-05` too. */
const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?$/i;

/** The number; or the text, trimmed, if it is none. */
export const numberIn = (text: string) => (NUMBER.test(text.trim()) ? Number(text) : text.trim());

/** `seconds=12.5, pages=3`. An item without a value has the empty text as its value. */
export const itemsIn = (text: string): [name: string, value: number | string][] =>
  text
    .split(/[,;]/)
    .filter((item) => item.trim())
    .map((item) => {
      const [name = "", ...value] = item.split("=");
      return [name.trim(), numberIn(value.join("="))];
    });

/** `: oncegate-charge 3` says what the header `Oncegate-Charge: 3` does. */
export function reportInComment(comment: string): { name: string; text: string } | undefined {
  const [, name, text = ""] = /^\s*(oncegate-(?:charge|usage))(?:$|[\s:=](.*))/is.exec(comment) ?? [];
  return name ? { name: name.toLowerCase(), text } : undefined;
}
