import { cx, VisibleText } from "@/components/ui";

/** A string keeps its quotes, so that "1" and 1 differ, but not JSON's escapes. */
const asText = (value: unknown) => (typeof value === "string" ? `"${value}"` : JSON.stringify(value));

/** Splits `text` into what it shares with `other` at its start, what differs, and what it shares at its end. */
function around(text: string, other: string): [string, string, string] {
  const [own, theirs] = [[...text], [...other]];
  const most = Math.min(own.length, theirs.length);
  let [start, end] = [0, 0];
  while (start < most && own[start] === theirs[start]) start++;
  while (start + end < most && own.at(-1 - end) === theirs.at(-1 - end)) end++;
  const part = (from: number, to?: number) => own.slice(from, to).join("");
  return [part(0, start), part(start, own.length - end), part(own.length - end)];
}

interface SideProps {
  field: { before?: unknown; after?: unknown; changed?: boolean };
  side: "before" | "after";
}

/** One request's value of a field, with the part that differs from the other's marked. */
export function FieldValue({ field, side }: SideProps) {
  if (!(side in field)) return <span className="text-muted italic">not sent</span>;
  const [value, other] = side === "before" ? [field.before, field.after] : [field.after, field.before];
  if (field.changed === false) return <VisibleText text={asText(value)} />;
  // Masked or cut short, two values can read the same, and then all that is known is that they differ.
  const comparable = typeof value === "string" && typeof other === "string" && value !== other;
  const [start, middle, end] = comparable ? around(asText(value), asText(other)) : ["", asText(value), ""];
  return (
    <>
      <code className="whitespace-pre-wrap">{start}</code>
      {middle && (
        <mark className={cx("rounded-xs py-0.5 text-ink", side === "before" ? "bg-info-mark/25" : "bg-clash-mark/35")}>
          <VisibleText text={middle} />
        </mark>
      )}
      <code className="whitespace-pre-wrap">{end}</code>
    </>
  );
}
