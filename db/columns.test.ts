import fc from "fast-check";
import { expect, test } from "vitest";
import { bodyFromColumn, bodyToColumn } from "./large-body.ts";
import { requestFromColumn, requestToColumn } from "./stored-request.ts";

test("a stored request comes back as it was, in either of its forms", () => {
  const text = fc.oneof(fc.string(), fc.string({ unit: "binary" }), fc.constantFrom("a\nb", "{}"));
  const value = fc.oneof(text, fc.array(text));
  const headers = fc.record({ "content-type": value, accept: value }, { requiredKeys: [], noNullPrototype: true });
  const members = { method: text, target: text, headers, bodyOmitted: fc.constant(true) };
  const request = fc.record(members, { requiredKeys: ["method", "target", "headers"], noNullPrototype: true });
  const comesBack = (sent) => void expect(requestFromColumn(requestToColumn(sent))).toEqual(sent);
  fc.assert(fc.property(request, comesBack), { seed: 1, numRuns: 2000 });

  const plain = { method: "POST", target: "/x", headers: { "content-type": "text/csv" }, peer: undefined };
  expect(requestToColumn(plain)).toBe("POST\n/x\ntext/csv");
});

test("bytes that look like a large body's name, or like its escape, stay bytes", () => {
  const name = bodyToColumn({ id: "body_A", length: 5 });
  expect(bodyFromColumn(name)).toEqual({ id: "body_A", length: 5 });
  for (const bytes of [name, bodyToColumn(name), name.subarray(0, 15), name.subarray(0, 1), Buffer.alloc(0)])
    expect(bodyFromColumn(bodyToColumn(bytes))).toEqual(bytes);
});
