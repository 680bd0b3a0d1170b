import { describe, expect, test } from "vitest";
import { DATABASES, startGate } from "../testing/gate.ts";
import { latch } from "../testing/http.ts";

describe.each(DATABASES)("on %s", (database) => {
  /** `run(script)` runs a function of `ctx.records` as a handler, and gives the answer. */
  async function open() {
    const scripts = [];
    const handler = async (ctx) => ({ body: (await scripts[ctx.body.script](ctx.records, ctx)) ?? null });
    const gate = await startGate({ routes: { "POST /run": { handler } } }, { database });
    const runner =
      ({ call }) =>
      (script, key) =>
        call("POST /run", { key, body: { script: scripts.push(script) - 1 } });
    return { run: runner(await gate.customer()), other: runner(await gate.customer()) };
  }

  test("writes commit with a success, show to the call that made them, and belong to one customer", async () => {
    const { run, other } = await open();
    const staged = await run((records) => {
      records.put("notes", "a", { text: "kept" });
      return records.get("notes", "a");
    });
    await run((records, { fail }) => {
      records.delete("notes", "a");
      records.put("notes", "b", {});
      fail(400, "no", "No.");
    });
    const look = async (records) => [await records.get("notes", "a"), await records.count("notes")];
    expect(staged.json).toEqual({ text: "kept" });
    expect((await run(look)).json).toEqual([{ text: "kept" }, 1]);
    expect((await other(look)).json).toEqual([null, 0]);
  });

  test.each([
    ["changed", (records) => records.put("n", "a", 2), true],
    ["deleted", (records) => records.delete("n", "a"), true],
    ["created", (records) => records.put("n", "a", 2), false],
  ])("nothing commits if a record that was read has been %s since", async (_, meddle, exists) => {
    const { run } = await open();
    if (exists) await run((records) => records.put("n", "a", 1));
    const [read, go] = [latch(), latch()];
    const slow = run(async (records) => {
      read.open(await records.get("n", "a"));
      await go;
      records.put("n", "b", 1);
    }, "k");
    await read;
    await run(meddle);
    go.open();
    expect(await slow).toMatchObject({ status: 409, json: { code: "concurrent_update" } });
    expect((await run((records) => records.get("n", "b"))).json).toBeNull();
  });

  test("50 records of one millisecond are each walked once, newest first, while more arrive", async () => {
    const { run } = await open();
    await run((records) => {
      for (let i = 0; i < 50; i++) records.put("n", `${i}`, { i });
    });
    const seen = [];
    for (let cursor = null, more = true; more; ) {
      const { json } = await run((records) => {
        records.put("n", `new ${seen.length}`, { i: -1 });
        records.put("n", "7", { i: 7 });
        return records.list("n", { limit: 1, cursor });
      });
      seen.push(json.data[0].i);
      ({ next_cursor: cursor, has_more: more } = json);
    }
    expect(seen).toEqual(Array.from({ length: 50 }, (_, i) => 49 - i));
  });

  test("a cursor works only in the list that gave it", async () => {
    const { run, other } = await open();
    await run((records) => void ["a", "b"].map((id) => records.put("n", id, {})));
    const { next_cursor } = (await run((records) => records.list("n", { limit: 1 }))).json;
    for (const [caller, cursor] of [
      [other, next_cursor],
      [run, "eyJpZCI6..."],
      [run, `${next_cursor}A`],
    ]) {
      const answer = await caller((records) => records.list("n", { cursor }));
      expect(answer).toMatchObject({ status: 400, json: { fields: [{ field: "cursor" }] } });
    }
  });

  test("where tests top-level fields for equality, and nothing else", async () => {
    const { run } = await open();
    const values = [
      { a: 1 },
      { a: "1" },
      { a: 10 },
      { b: { a: 1 } },
      { b: '\n"a":1\n' },
      { a: 1, b: null },
      { A: 1 },
      { a: "%" },
    ];
    await run((records) => void values.map((value, i) => records.put("n", `${i}`, value)));
    const find = async (where) => (await run((records) => records.list("n", { where }))).json.data;
    expect(await find({ a: 1, c: undefined })).toEqual([{ a: 1, b: null }, { a: 1 }]);
    expect(await find({ a: 1, b: null })).toEqual([{ a: 1, b: null }]);
    expect(await find({ a: "%" })).toEqual([{ a: "%" }]);
    expect((await run((records) => records.list("n", { offset: 7 }))).json.data).toEqual([{ a: 1 }]);
  });

  test("any text can be an ID or a value, and one that is too long is refused", async () => {
    const { run } = await open();
    const texts = ["\0", "\ufffd", "\ud800", "\\u0000", "😀'\"\n"];
    await run((records) => void texts.map((text) => records.put(text, text, { text })));
    const read = await run((records) =>
      Promise.all(texts.map(async (text) => [await records.get(text, text), await records.count(text, { text })])),
    );
    expect(read.json).toEqual(texts.map((text) => [{ text }, 1]));
    expect((await run((records) => records.put("n", "x".repeat(5000), {}))).status).toBe(400);
  });
});
