import type { OpsItem } from "@/components/ops";

export type AuditEntry = OpsItem<"GET /audit">;

/** A value's leaves by path, such as `pools.write.limit`. */
function leaves(value: unknown, path: string[] = []): [string, unknown][] {
  if (typeof value !== "object" || value === null || Array.isArray(value))
    return path.length > 0 ? [[path.join("."), value]] : [];
  return Object.entries(value).flatMap(([name, member]) => leaves(member, [...path, name]));
}

const show = (value: unknown) => (typeof value === "string" ? value : value === null ? "none" : JSON.stringify(value));

/** One line: what changed from what to what, and then what else is known. */
export function summarize({ before, after }: Pick<AuditEntry, "before" | "after">): string {
  const [was, is] = [new Map(leaves(before)), new Map(leaves(after))];
  const changes: string[] = [];
  const facts: string[] = [];
  for (const [path, value] of is.size > 0 ? is : was) {
    if (was.has(path) && show(was.get(path)) !== show(value))
      changes.push(`${path}: ${show(was.get(path))} → ${show(value)}`);
    // What stayed the same deep inside a value says nothing about this change.
    else if (value !== null && !(was.has(path) && path.includes("."))) facts.push(`${path}: ${show(value)}`);
  }
  return [...changes, ...facts].join(" · ");
}
