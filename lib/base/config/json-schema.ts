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
