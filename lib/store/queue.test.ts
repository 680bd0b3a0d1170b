import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { KIB, MIB } from "../base/util/units.ts";
import { BulkApart } from "./bulk-apart.ts";
import { BATCH_BYTES, Queue } from "./queue.ts";

/** A queue whose batches stay in flight until the test answers them. */
function openQueue({ executors = 1, ...options }) {
  const inFlight = [];
  const execute = (batch, group) =>
    new Promise((resolve) => {
      const owners = batch.map(([name, { customerId }]) => customerId ?? name);
      inFlight.push({ owners, group, answer: () => resolve(batch.map(() => ({ value: null }))) });
    });
  const queue = new Queue({ executors: Array(executors).fill(execute), ...options });
  return {
    queue,
    inFlight,
    push(count, customerId, group = "shared", bytes = 0) {
      for (let i = 0; i < count; i++) void queue.push("command", { customerId }, group, bytes);
    },
    /** Answers the oldest batch, and gives the one that leaves in its place. */
    async next() {
      inFlight.shift().answer();
      await nextTurn();
      await nextTurn();
      return inFlight.at(-1);
    },
  };
}

test("a customer behind a thousand of another's commands is in the very next batch", async () => {
  const { push, next } = openQueue({ batchSize: 16 });
  push(1000, "flood");
  push(1, "neighbour");
  expect((await next()).owners).toEqual(["flood", "neighbour", ...Array(14).fill("flood")]);
});

test.each(["large", "alone"])("shared commands wait for at most one batch of %s ones", async (group) => {
  const { push, next } = openQueue({ batchSize: 16 });
  for (let i = 0; i < 100; i++) push(1, `flood ${i}`, group, MIB);
  push(100, "neighbour");
  const groups = [];
  for (let i = 0; i < 4; i++) groups.push((await next()).group);
  expect(groups).toEqual(["shared", group, "shared", group]);
});

test("a batch and what is in flight are bounded by bytes, and small commands leave regardless", async () => {
  const { push, inFlight } = openQueue({ executors: 16, batchSize: 16 });
  push(500, "flood", "large", 256 * KIB);
  push(1, "neighbour");
  await nextTurn();
  const perBatch = BATCH_BYTES / (256 * KIB);
  expect(inFlight.map(({ owners }) => owners)).toEqual([
    Array(perBatch).fill("flood"),
    Array(perBatch).fill("flood"),
    ["neighbour"],
  ]);
});

test("in a slow lane one customer gets all but one executor, which stays free for the next", async () => {
  const { push, inFlight } = openQueue({ executors: 3, batchSize: 1, keepOneFree: true });
  push(100, "flood", "alone");
  await nextTurn();
  push(1, "neighbour", "alone");
  expect(inFlight.flatMap(({ owners }) => owners)).toEqual(["flood", "flood", "neighbour"]);
});

test("a slow lane with one executor still serves a customer's commands one after another", async () => {
  const { push, next } = openQueue({ batchSize: 1, keepOneFree: true });
  push(2, "only", "alone");
  expect((await next()).owners).toEqual(["only"]);
});

test("beside a second connection, a customer's writes follow its large one there for as long as that may lock it", async () => {
  const [main, apart] = [openQueue({ batchSize: 16 }), openQueue({ batchSize: 16, executors: 4 })];
  const queue = new BulkApart(main.queue, apart.queue);
  const push = (customerId, group, name = "settle") => queue.push(name, { customerId }, group, 0);
  const inFlight = () =>
    [main, apart].map((it) =>
      it.inFlight
        .flatMap(({ owners }) => owners)
        .sort()
        .join(""),
    );
  const large = push("a", "large");
  void push("a", "shared");
  void push("b", "large", "putBodyPart");
  void push("b", "shared");
  await nextTurn();
  // They wait until nothing of that customer's is left in the main queue.
  expect(inFlight()).toEqual(["ab", "b"]);
  await main.next();
  expect(inFlight()).toEqual(["", "aab"]);

  // Nor does one go back to it until all that followed have been answered.
  const place = apart.inFlight.findIndex(({ group }) => group === "shared");
  const [follower] = apart.inFlight.splice(place, 1);
  for (const batch of apart.inFlight.splice(0)) batch.answer();
  await large;
  void push("a", "shared");
  await nextTurn().then(nextTurn);
  expect(inFlight()).toEqual(["", ""]);
  follower.answer();
  await nextTurn().then(nextTurn);
  expect(inFlight()).toEqual(["a", ""]);
});
