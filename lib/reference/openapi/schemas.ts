import { isDeepStrictEqual } from "node:util";
import type { JsonSchema } from "../../base/config/json-schema.ts";
import { sha256 } from "../../base/util/hash.ts";
import { rebase } from "../schemas.ts";

const HOME = "#/components/schemas/";

/** A document's `components.schemas`. */
export class Schemas {
  readonly byName: Record<string, JsonSchema> = {};

  /** Keeps a schema under a name, and refers to it. */
  add(name: string, schema: JsonSchema): { $ref: string } {
    const $ref = HOME + name;
    this.byName[name] ??= this.#withoutDefinitions(rebase(schema, $ref), $ref);
    return { $ref };
  }

  /** Code generators take `$defs` for a member of the value, so each definition becomes a schema of the document's. */
  #withoutDefinitions(schema: JsonSchema, place: string): JsonSchema {
    const definitions = [...definitionsIn(schema, place)];
    const moves = new Map<string, string>();
    for (const { at, name, definition } of definitions) moves.set(at, HOME + this.#nameFor(name, definition, place));

    const relink = (value: JsonSchema): JsonSchema =>
      JSON.parse(JSON.stringify(value), (keyword, item) => {
        if (keyword === "$defs") return undefined;
        if (keyword !== "$ref" || typeof item !== "string") return item;
        const from = [...moves.keys()].find((at) => `${item}/`.startsWith(`${at}/`));
        return from ? moves.get(from) + item.slice(from.length) : item;
      });
    for (const { at, definition } of definitions) {
      const { id: _id, ...rest } = relink(withoutAnyJson(definition, at));
      this.byName[moves.get(at)?.slice(HOME.length) ?? ""] = rest;
    }
    return relink(withoutAnyJson(schema, place));
  }

  readonly #shapes = new Map<string, string>();

  /** Routes that share a definition share its name. One that differs, as an input may from an output, gets a number. */
  #nameFor(given: string, definition: JsonSchema, place: string): string {
    const base = given.replace(/[^\w.-]/g, "_");
    // One that refers to others may be the same in its words and differ in theirs.
    const text = JSON.stringify(definition);
    const shape = sha256(text.includes('"$ref"') ? place + text : text);
    for (let number = 1; ; number++) {
      const name = number === 1 ? base : `${base}${number}`;
      const isFree = !this.#shapes.has(name) && !Object.hasOwn(this.byName, name) && HOME + name !== place;
      if (isFree && name !== "Error") this.#shapes.set(name, shape);
      if (this.#shapes.get(name) === shape) return name;
    }
  }
}

/** Zod spells "any JSON value" as a union that holds itself, and the types that are generated from that don't compile. */
function withoutAnyJson(schema: JsonSchema, $ref: string): JsonSchema {
  const { anyOf, ...rest } = schema;
  const anyJson = [
    ...["string", "number", "boolean", "null"].map((type) => ({ type })),
    { type: "array", items: { $ref } },
    { type: "object", propertyNames: { type: "string" }, additionalProperties: { $ref } },
  ];
  return isDeepStrictEqual(anyOf, anyJson) ? rest : schema;
}

/** With the pointer of each. They are at the root, except in a job's document, which holds its result's schema. */
function* definitionsIn(node: unknown, at: string): Generator<{ at: string; name: string; definition: JsonSchema }> {
  if (typeof node !== "object" || node === null) return;
  for (const [keyword, inner] of Object.entries(node)) {
    if (keyword !== "$defs") yield* definitionsIn(inner, `${at}/${keyword}`);
    else {
      for (const [name, definition] of Object.entries(inner as Record<string, JsonSchema>)) {
        yield { at: `${at}/$defs/${name.replaceAll("~", "~0").replaceAll("/", "~1")}`, name, definition };
      }
    }
  }
}
