import { choicesOf, type JsonSchema } from "../base/config/json-schema.ts";

/** A schema's references start from its own root, so they must follow it to its place in a larger document. */
export function rebase({ $schema: _dialect, $id: _id, ...schema }: JsonSchema, place: string): JsonSchema {
  return JSON.parse(JSON.stringify(schema), (name, value) =>
    name === "$ref" && typeof value === "string" && /^#(\/|$)/.test(value) ? place + value.slice(1) : value,
  );
}

export interface Field {
  /** Such as `items[].name`. */
  name: string;
  type: string;
  required: boolean;
  notes: string;
}

const MAX_DEPTH = 3;
const MAX_FIELDS = 200;

/** A schema as the rows of a table. */
export function fieldsOf(root: JsonSchema): Field[] {
  const fields: Field[] = [];
  function visit(schema: JsonSchema, prefix: string, depth: number): void {
    if (depth > MAX_DEPTH) return;
    for (const { properties = {}, required = [], items } of choicesOf(schema, root)) {
      if (items) visit(items as JsonSchema, `${prefix}[]`, depth + 0.5);
      for (const [member, inner] of Object.entries(properties)) {
        const name = prefix ? `${prefix}.${member}` : member;
        if (fields.length >= MAX_FIELDS || fields.some((field) => field.name === name)) continue;
        const choices = choicesOf(inner, root);
        const type = [...new Set(choices.flatMap((choice) => choice.type ?? "any"))].join(" or ");
        fields.push({ name, type, required: required.includes(member), notes: notesOn(inner, choices) });
        visit(inner, name, depth + 1);
      }
    }
  }
  visit(root, "", 0);
  return fields;
}

function notesOn(schema: JsonSchema, choices: JsonSchema[]): string {
  const all: JsonSchema = Object.assign({}, ...choices, schema);
  const show = (value: unknown) => `\`${typeof value === "string" && value ? value : JSON.stringify(value)}\``;
  const values = choices.flatMap((choice) => ("const" in choice ? [choice.const] : (choice.enum ?? [])));
  const notes = [
    typeof all.description === "string" && all.description.replace(/\.$/, ""),
    values.length > 0 && `${values.length > 1 ? "One of" : "Always"} ${values.map(show).join(", ")}`,
    typeof all.format === "string" && `Format ${show(all.format)}`,
    typeof all.exclusiveMinimum === "number" && `Over ${all.exclusiveMinimum}`,
    range(all.minimum, all.maximum, ""),
    range(all.minLength, all.maxLength, " characters"),
    range(all.minItems, all.maxItems, " items"),
    "default" in all && `Default ${show(all.default)}`,
  ];
  return notes.flatMap((note) => (note ? `${note}.` : [])).join(" ");
}

function range(min: unknown, max: unknown, unit: string): string | undefined {
  // Zod bounds every integer by what JavaScript can hold, which is no news.
  const [low, high] = [min, max].map((bound) =>
    typeof bound === "number" && Math.abs(bound) < Number.MAX_SAFE_INTEGER ? bound.toLocaleString("en") : undefined,
  );
  if (low && high) return `${low} to ${high}${unit}`;
  if (high) return `At most ${high}${unit}`;
  return low === "1" && unit ? "Not empty" : low && `At least ${low}${unit}`;
}
