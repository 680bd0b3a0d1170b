import type { JsonSchema } from "../base/config/json-schema.ts";

const typeOf = (value: unknown) => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);

/** A schema that all these JSON values fit. A member is required if each has it, and unseen members are allowed. */
export function inferSchema(samples: unknown[]): JsonSchema {
  const types = [...new Set(samples.map(typeOf))];
  // What was only ever null or empty may be anything once it is filled in.
  if (types.every((type) => type === "null")) return {};
  const schemas = types.map((type) =>
    ofType(
      type,
      samples.filter((sample) => typeOf(sample) === type),
    ),
  );
  return schemas.length > 1 ? { anyOf: schemas } : (schemas[0] ?? {});
}

function ofType(type: string, samples: unknown[]): JsonSchema {
  if (type === "array") return { type, items: inferSchema(samples.flat()) };
  if (type !== "object") return { type };
  const objects = samples as Record<string, unknown>[];
  const names = [...new Set(objects.flatMap((object) => Object.keys(object)))];
  const valuesOf = (name: string) => objects.filter((object) => name in object).map((object) => object[name]);
  return {
    type,
    properties: Object.fromEntries(names.map((name) => [name, inferSchema(valuesOf(name))])),
    required: names.filter((name) => valuesOf(name).length === objects.length),
  };
}
