/** A name that a caller chose must not find `constructor` and its like. */
export const ownMember = <Value>(record: Record<string, Value>, name: string) =>
  Object.hasOwn(record, name) ? record[name] : undefined;

/** Says that a name is not in the config, and which are. */
export function noSuch(what: string, name: string, known: object): string {
  const names = Object.keys(known);
  return `There is no ${what} "${name}"${names.length > 0 ? `. Choose from: ${names.join(", ")}` : ""}`;
}

export const notBound = (operationId: string) =>
  `No idempotency key is bound to ${operationId}. One that was purged or has expired is not kept.`;
