import fc from "fast-check";
import { expect, test } from "vitest";
import { startShop } from "../../testing/gate.ts";
import { latch } from "../../testing/http.ts";
import { booksOf } from "../../testing/meters.ts";

const FULL = 9;

/** Each route costs `FULL` unless its stream reports less, which it does with one of these. */
const REPORT = {
  priced: (amount) => `: oncegate-charge ${amount}\n\n`,
  metered: (amount) => `data: {"pages":${amount}}\n\n`,
};
const routes = {
  "POST /priced": { price: FULL },
  "POST /metered": { meter: { rates: { pages: 1 }, estimate: { pages: FULL }, read: ({ pages }) => ({ pages }) } },
};

const streams = fc.record({
  route: fc.constantFrom("priced", "metered"),
  /** An amount to report, or null for an event that reports nothing. */
  events: fc.array(fc.option(fc.constantFrom(0, 0.25, 3, 7.5), { freq: 2 }), { minLength: 1, maxLength: 4 }),
  pieceBytes: fc.constantFrom(3, 11, 1000),
  callerLeaves: fc.boolean(),
  backendBreaks: fc.boolean(),
  keyed: fc.boolean(),
});

test("however a stream ends, what is logged and charged is what was sent", async () => {
  let opened;
  const { gate, backend, id, call, row } = await startShop(
    (_, response) => {
      response.writeHead(200, { "content-type": "text/event-stream" }).write(":\n\n");
      opened.open(response);
    },
    { routes, plans: { default: { billing: "postpaid" } } },
  );
  let [calls, owed] = [0, 0];

  async function play({ route, events, pieceBytes, callerLeaves, backendBreaks, keyed }) {
    opened = latch();
    const key = keyed ? `k${calls}` : undefined;
    const send = () => call.raw(`POST /${route}`, { key });
    calls++;
    const [response, source] = await Promise.all([send(), opened]);
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    const text = `:\n\n${events.map((amount) => (amount === null ? "data: {}\n\n" : REPORT[route](amount))).join("")}`;
    let got = (await reader.read()).value;
    while (got.length < text.length) {
      source.write(text.slice(got.length, got.length + pieceBytes));
      got += (await reader.read()).value;
    }
    expect(got).toBe(text);

    if (callerLeaves) await reader.cancel();
    // A break in the next few turns of the loop might have come first.
    for (let turn = 0; turn < 5; turn++) await new Promise(setImmediate);
    if (backendBreaks) source.socket.destroy();
    else source.end();
    if (!callerLeaves)
      expect(
        await reader.read().then(
          ({ done }) => done,
          () => false,
        ),
      ).toBe(!backendBreaks);
    await gate.idle();

    const cutBy = backendBreaks ? (callerLeaves ? "caller" : "backend") : undefined;
    owed += events.findLast((amount) => amount !== null) ?? (cutBy === "backend" ? 0 : FULL);
    const logged = (await gate.ops(`GET /requests/${response.headers.get("x-request-id")}`)).json;
    expect([logged.outcome, logged.error?.detail.by]).toEqual([cutBy ? "cut" : "executed", cutBy]);
    if (keyed) {
      const retry = await send();
      expect(retry.status === 200 ? await retry.text() : retry.status).toBe(cutBy ? 409 : text);
    }
    expect(await row()).toMatchObject({ balance: 10 - Math.floor(owed), fraction: `${owed % 1}`, reserved: 0 });
  }
  await fc.assert(fc.asyncProperty(streams, play), { seed: 20270104, numRuns: 60 });

  expect([backend.runs.length, await booksOf(gate.ops, id).problems()]).toEqual([calls, []]);
});
