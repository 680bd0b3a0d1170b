import type { StandardSchemaV1 } from "@standard-schema/spec";
import { choicesOf, type JsonSchema, jsonSchemaOf } from "../../base/config/json-schema.ts";

/** By name: whether the parameter is a list, which looks like a plain value when it is sent once. */
type Parameters = Map<string, boolean>;

const known = new WeakMap<StandardSchemaV1, Parameters | null>();

/** What a query's schema declares, or null if it cannot say. */
export function parametersOf(validator: StandardSchemaV1): Parameters | null {
  if (!known.has(validator)) {
    const root = jsonSchemaOf(validator, "input") ?? {};
    const shapes = choicesOf(root, root).flatMap(({ properties }) => (properties ? [properties] : []));
    const declared = shapes.flatMap((properties) => Object.entries(properties));
    known.set(validator, shapes.length > 0 ? new Map(declared.map(([name, it]) => [name, isList(it, root)])) : null);
  }
  return known.get(validator) ?? null;
}

function isList(schema: JsonSchema, root: JsonSchema): boolean {
  const types = choicesOf(schema, root).flatMap(({ type }) => type ?? "any");
  return types.includes("array") && types.every((type) => type === "array" || type === "null");
}
