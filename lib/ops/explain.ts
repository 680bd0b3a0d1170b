import type { Trace } from "../domain/explain/facts.ts";
import type { Runtime } from "../runtime/runtime.ts";

/** The facts for an operator's story. An API that has left the config is told in the default unit and contract. */
export function factsFor<Found extends Trace>({ config }: Runtime, found: Found, apiName: string | null, now: number) {
  const api = config.apis.find(({ name }) => name === apiName) ?? config.nowhere;
  return { ...found, api, reader: "operator" as const, now };
}
