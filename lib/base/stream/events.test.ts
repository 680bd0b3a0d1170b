import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { MIB } from "../util/units.ts";
import { EventFilter } from "./event-filter.ts";
import { EventScanner, type StreamFormat } from "./events.ts";

const RUNS = { seed: 15, numRuns: 300 };
const SIZES = fc.array(fc.integer({ min: 1, max: 30 }), { minLength: 1 });
const LINE_END = fc.constantFrom("\n", "\r\n", "\r");

function* split(text: string, sizes: number[]) {
  const bytes = Buffer.from(text);
  for (let at = 0, i = 0; at < bytes.length; i++) {
    const start = at;
    at += sizes[i % sizes.length] ?? 1;
    yield bytes.subarray(start, at);
  }
}

function scan(format: StreamFormat, text: string, sizes = [65_536]) {
  const found: string[] = [];
  const scanner = new EventScanner(format, {
    onData: (data, abridged) => found.push(abridged ? `abridged ${data}` : data),
    onComment: (comment) => found.push(`comment${comment}`),
  });
  for (const chunk of split(text, sizes)) scanner.feed(chunk);
  scanner.end();
  return found;
}

describe("the scanner", () => {
  test("finds the same events however the bytes are split and the lines end", () => {
    const lines = [
      '\ufeffdata: {"a":"é語😀"}',
      "",
      ": ping",
      "event: x",
      "data:{",
      "id: 4",
      "data: }",
      "",
      "",
      "data: 3",
    ];
    const property = fc.property(SIZES, LINE_END, (sizes, end) => {
      expect(scan("events", lines.join(end), sizes)).toEqual(['{"a":"é語😀"}', "comment ping", "{\n }", "3"]);
      expect(scan("lines", ["\ufeff[1]", "", '"語"', "{}"].join(end), sizes)).toEqual(["[1]", '"語"', "{}"]);
      expect(scan("value", `{${end}"é": 1}`, sizes)).toEqual([`{${end}"é": 1}`]);
    });
    fc.assert(property, RUNS);
  });

  test("keeps the small members of an event of 10 MB, and goes on to the next", () => {
    const large = { text: '"]\\'.repeat(MIB), rows: Array(MIB).fill(["]"]), usage: { pages: 3, of: ["a"] } };
    expect(scan("events", `data: ${JSON.stringify(large)}\n\ndata: 1\n\n`)).toEqual([
      'abridged {"text":null,"rows":null,"usage":{"pages":3,"of":["a"]}}',
      "1",
    ]);
  });

  test("keeps a bounded part of a line that is no JSON and never ends", () => {
    const [data, comment] = scan("events", `data: ${"x".repeat(6 * MIB)}\n\n:${"y".repeat(6 * MIB)}`);
    expect(data?.length).toBeLessThan(1.1 * MIB);
    expect(comment?.length).toBeLessThan(2000);
  });
});

describe("the filter", () => {
  function filtered() {
    const filter = new EventFilter();
    let last = "";
    const scanner = new EventScanner("events", {
      onData: (data) => {
        last = data;
      },
      onEventEnd(offset) {
        filter.endEvent(offset, last === "drop");
        last = "";
      },
    });
    const pass = (chunk: Buffer | string) => {
      filter.begin(Buffer.from(chunk));
      scanner.feed(Buffer.from(chunk));
      return filter.finish();
    };
    return { pass, filter };
  }

  test("drops the unwanted events and no other byte", () => {
    const events = fc.array(fc.constantFrom(["data: é"], ["id: 1", "data: drop"], ["data: drop"], [": ping"]));
    const property = fc.property(events, SIZES, LINE_END, (list, sizes, end) => {
      const text = (some: (readonly string[])[]) => `${some.map((lines) => lines.join(end) + end + end).join("")}data`;
      const { pass, filter } = filtered();
      const sent = Buffer.concat([...[...split(text(list), sizes)].map(pass), filter.rest()]);
      expect(sent.toString()).toBe(text(list.filter((lines) => lines.at(-1) !== "data: drop")));
    });
    fc.assert(property, RUNS);
  });

  test("passes an event on with its last byte, a comment at once, and a long event as it comes", () => {
    const { pass } = filtered();
    const long = `data: ${"x".repeat(20_000)}`;
    const sent = ["data: 1\n", "\ndata: dr", "op\n\n", ": ping\n", "data: drop\n\n", long, "x"].map(pass);
    expect(sent.map(String)).toEqual(["", "data: 1\n\n", "", ": ping\n", "", long, "x"]);
  });
});
