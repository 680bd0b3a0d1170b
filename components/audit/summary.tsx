"use client";

import { FORM_KEY_PREFIX } from "@/components/calls/writes";
import { type OpsItem, useOps } from "@/components/ops";
import { None, useMoney } from "@/components/ui";

export type AuditEntry = OpsItem<"GET /audit">;

const AMOUNTS = ["balance", "amount", "charged", "spend_limit"];

/** A value's leaves by path, such as `pools.write.limit`. */
function leaves(value: unknown, path: string[] = []): [string, unknown][] {
  if (typeof value === "object" && value !== null && !Array.isArray(value)) {
    return Object.entries(value).flatMap(([name, member]) => leaves(member, [...path, name]));
  }
  return path.length > 0 ? [[path.join("."), value]] : [];
}

const MAX_NAMED = 3;

const someOf = (names: string[]) =>
  names.slice(0, MAX_NAMED).join(", ") + (names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : "");

/** One line: what changed from what to what, and then what else is known. */
export function Summary({ target, before, after }: AuditEntry) {
  const [was, is] = [new Map(leaves(before)), new Map(leaves(after))];
  // What only `before` has, such as the name of a key that was purged, is all that is left of it.
  const known = new Map([...[...was].filter(([path]) => is.size === 0 || !path.includes(".")), ...is]);
  // The customer gives an amount its unit, and an ID its name.
  const id = String(known.get("customer_id") ?? target);
  const customer = useOps("GET /customers/:id", { id }, { enabled: id.startsWith("cus_"), staleMs: 300_000 }).data;
  const money = useMoney();

  function show(path: string, value: unknown): string {
    if (customer && typeof value === "number" && AMOUNTS.includes(path)) return money(value, customer.api);
    if (path === "keys" && Array.isArray(value)) return someOf(value.map(({ id, key }) => key ?? id));
    return typeof value === "string" ? value : value === null ? "none" : JSON.stringify(value);
  }

  const changes: string[] = [];
  const facts: string[] = [];
  for (const [path, value] of known) {
    const [from, to] = [was.has(path) ? show(path, was.get(path)) : undefined, show(path, value)];
    if (from !== undefined && from !== to) changes.push(`${path}: ${from} → ${to}`);
    else if (path === "entry_id" || (path === "reference" && to.startsWith(FORM_KEY_PREFIX))) continue;
    else if (path === "customer_id") facts.push(`customer: ${customer?.name ?? to}`);
    // What stayed the same deep inside a value says nothing about this change.
    else if (value !== null && (from === undefined || !path.includes("."))) facts.push(`${path}: ${to}`);
  }
  const line = [...changes, ...facts].join(" · ");
  return line ? <span title={line}>{line}</span> : <None />;
}
