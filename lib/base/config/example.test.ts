import { expect, test } from "vitest";
import { z } from "zod";
import { exampleBody } from "./example.ts";

const tree = z.object({
  name: z.string(),
  get children() {
    return z.array(tree);
  },
});

const SCHEMAS = {
  "formats and bounds": z.object({
    email: z.email(),
    id: z.uuid(),
    on: z.iso.date(),
    country: z.string().length(2),
    note: z.string().min(20),
    count: z.int().min(5),
    share: z.number().max(0.5),
  }),
  "choices and lists": z.object({
    size: z.enum(["s", "m"]),
    either: z.union([z.boolean(), z.url()]),
    point: z.tuple([z.number(), z.number()]),
    items: z.array(z.object({ sku: z.string() })).min(2),
  }),
  "a schema that refers to itself": tree,
};

test.each(Object.entries(SCHEMAS))("an example made from %s is accepted by its schema", (_, body) => {
  expect(body.safeParse(exampleBody({ body })).error).toBeUndefined();
});

test("a route's own example wins, and a route with neither has none", () => {
  expect(exampleBody({ body: tree, example: { name: "oak" } })).toEqual({ name: "oak" });
  expect(exampleBody({})).toBeUndefined();
});
