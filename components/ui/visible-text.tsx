/** What a browser would hide or fold: a space at an end or beside another, other white space, and unseen characters. */
const UNSEEN = /^ | $|(?<= ) | (?= )|[^\S ]|[\p{Cc}\p{Cf}]/gu;

const SIGNS: Record<string, [sign: string, name: string]> = {
  " ": ["·", "space"],
  "\t": ["→", "tab"],
  "\n": ["↵", "line break"],
  "\r": ["␍", "carriage return"],
};

function signFor(char: string) {
  const code = `U+${char.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
  return SIGNS[char] ?? [code, `character ${code}`];
}

/** A customer's text, with a sign for each character that would not show. */
export function VisibleText({ text }: { text: string }) {
  let from = 0;
  const pieces = [...text.matchAll(UNSEEN)].flatMap(({ 0: char, index }) => {
    const [sign, name] = signFor(char);
    const before = text.slice(from, index);
    from = index + char.length;
    return [
      before,
      <span key={index} role="img" aria-label={name} title={name} className="rounded-xs bg-ink/12 font-medium">
        {sign}
      </span>,
    ];
  });
  return (
    <code>
      {pieces}
      {text.slice(from)}
    </code>
  );
}
