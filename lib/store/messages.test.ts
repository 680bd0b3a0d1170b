import { expect, test } from "vitest";
import { appendLog, claim, settle, settleJob, stored } from "./messages.ts";

/** Has every field that a form asks for, whichever those are. */
const anything = (known = {}) => new Proxy(known, { get: (_, name) => (name in known ? known[name] : anything()) });

/** The same lists, with a different text in each place. */
const numbered = (flat, place = "") =>
  Array.isArray(flat) ? flat.map((item, i) => numbered(item, `${place}.${i}`)) : place;

const body = Buffer.from("x");
const answer = anything({ body });

test.each([
  ["claim", claim, anything({ requestBody: body, job: anything({ answer }) })],
  ["settle", settle, anything({ answer, effects: anything({ records: anything({ writes: [anything()] }) }) })],
  [
    "job's ending",
    settleJob,
    anything({ ending: anything({ result: body, effects: anything({ records: anything({ writes: [] }) }) }) }),
  ],
  ["log", appendLog, anything({ requests: [anything()] })],
  ["replay", stored, anything({ answer })],
])("each value of a %s comes back in the field that it left", (_, form, args) => {
  const flat = numbered(form.flatten(args));
  expect(form.flatten(form.restore(flat))).toEqual(flat);
});

test.each([0, 256, 2048, 2049, 30_000])("a body of %i bytes arrives whole, without the buffer around it", (length) => {
  const around = Buffer.from(Array.from({ length: length + 100_000 }, (_, i) => i));
  const sent = { status: 200, headers: {}, body: around.subarray(7, 7 + length) };
  const { answer } = settle.restore(structuredClone(settle.flatten({ answer: sent })));
  expect(sent.body.equals(answer.body)).toBe(true);
  expect(answer.body.buffer.byteLength).toBeLessThan(100_000);
});
