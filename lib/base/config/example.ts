import { type JsonSchema, jsonSchemaOf } from "./json-schema.ts";
import type { Route } from "./route.ts";

/** Also what ends a schema that refers to itself. */
const MAX_DEPTH = 8;
const MAX_ITEMS = 3;

const FORMATS: Record<string, string> = {
  email: "ada@example.com",
  uri: "https://example.com/",
  uuid: "3f2b8c1e-5d4a-4b6f-9c7e-1a2b3c4d5e6f",
  date: "2027-01-15",
  "date-time": "2027-01-15T12:00:00Z",
};

/** A body to start from: the route's own example, or else one made from its schema. */
export function exampleBody({ example, body }: Pick<Route, "example" | "body">): unknown {
  const schema = example === undefined && body && jsonSchemaOf(body, "input");
  return schema ? exampleFor(schema) : example;
}

export const exampleFor = (schema: JsonSchema) => exampleOf(schema, schema, 0);

const first = (list: unknown): unknown => (Array.isArray(list) ? list[0] : undefined);
const numberOr = (value: unknown, otherwise: number) => (typeof value === "number" ? value : otherwise);

function exampleOf(schema: JsonSchema, root: JsonSchema, depth: number): unknown {
  const given = first(schema.examples) ?? schema.const ?? schema.default ?? first(schema.enum);
  if (given !== undefined || depth > MAX_DEPTH) return given ?? null;
  const deeper = (inner: unknown) =>
    exampleOf(inner && typeof inner === "object" ? (inner as JsonSchema) : {}, root, depth + 1);

  const choice = first(schema.anyOf ?? schema.oneOf ?? schema.allOf);
  if (choice) return deeper(choice);
  if (typeof schema.$ref === "string") {
    return deeper(
      schema.$ref
        .split("/")
        .slice(1)
        .reduce<unknown>((part, name) => (part as JsonSchema | undefined)?.[name], root),
    );
  }

  switch (first(schema.type) ?? schema.type) {
    case "object": {
      const { properties = {}, required = depth === 0 ? Object.keys(properties) : [] } = schema;
      return Object.fromEntries(required.map((name) => [name, deeper(properties[name])]));
    }
    case "array": {
      if (Array.isArray(schema.prefixItems)) return schema.prefixItems.map(deeper);
      const length = numberOr(schema.minItems, depth < MAX_DEPTH / 2 ? 1 : 0);
      return Array(Math.min(length, MAX_ITEMS)).fill(deeper(schema.items));
    }
    case "string": {
      const text = "example".padEnd(Math.min(numberOr(schema.minLength, 0), 200), "x");
      return FORMATS[String(schema.format)] ?? text.slice(0, numberOr(schema.maxLength, text.length));
    }
    case "integer":
    case "number": {
      const least = Math.max(1, numberOr(schema.minimum, 1), numberOr(schema.exclusiveMinimum, 0) + 1);
      return Math.min(least, numberOr(schema.maximum, least));
    }
    case "boolean":
      return true;
    default:
      return null;
  }
}
