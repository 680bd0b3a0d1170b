import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";

export interface JsonSchema {
  type?: string | string[];
  properties?: Record<string, JsonSchema>;
  required?: string[];
  [keyword: string]: unknown;
}

const converted = { input: new WeakMap<object, JsonSchema | null>(), output: new WeakMap<object, JsonSchema | null>() };

/** What a validator accepts or gives, or null if its library cannot say. */
export function jsonSchemaOf(schema: StandardSchemaV1, side: "input" | "output"): JsonSchema | null {
  if (!converted[side].has(schema)) converted[side].set(schema, convert(schema, side));
  return converted[side].get(schema) ?? null;
}

function convert(schema: StandardSchemaV1, side: "input" | "output"): JsonSchema | null {
  const { jsonSchema } = schema["~standard"] as Partial<StandardJSONSchemaV1.Props>;
  try {
    // Without the option, Zod gives up on a whole schema for one date in it.
    return jsonSchema?.[side]({ target: "draft-2020-12", libraryOptions: { unrepresentable: "any" } }) ?? null;
  } catch {
    return null;
  }
}

/** Enough for any schema that people write, and an end to one that refers only to itself. */
const MAX_STEPS = 16;

/** Follows a schema's reference, and that one's in turn. */
export function resolve(schema: JsonSchema, root: JsonSchema, steps = MAX_STEPS): JsonSchema {
  if (typeof schema.$ref !== "string" || steps === 0) return schema;
  const names = schema.$ref.split("/").slice(1);
  const target = names.reduce(
    (at, name) => (at[name.replaceAll("~1", "/").replaceAll("~0", "~")] ?? {}) as JsonSchema,
    root,
  );
  return resolve(target, root, steps - 1);
}

/** What a schema may be, with its references followed and its unions taken apart. */
export function choicesOf(schema: JsonSchema, root: JsonSchema, steps = 4): JsonSchema[] {
  const target = resolve(schema, root);
  const union = (target.anyOf ?? target.oneOf ?? target.allOf) as JsonSchema[] | undefined;
  return union && steps > 0 ? union.flatMap((choice) => choicesOf(choice, root, steps - 1)) : [target];
}
