import { readdirSync, readFileSync, statSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { PART_BYTES } from "../../db/large-body.ts";
import { newApiKey, newCustomer } from "../domain/customers/customers.ts";
import { freshStore } from "../testing/gate.ts";
import { locate } from "./location.ts";
import { openStore } from "./store.ts";
import { WORKER_SCRIPT } from "./testing/worker-script.ts";

test("a writer's thread that dies is replaced, and the process keeps its lock on the file", async () => {
  const threads = [];
  const onThread = (thread) => threads.push(thread);
  process.on("worker", onThread);
  onTestFinished(() => void process.off("worker", onThread));
  const location = locate(await freshStore("sqlite"));
  const store = await openStore(location, { workerScript: WORKER_SCRIPT });
  onTestFinished(store.close);
  const customer = newCustomer({ name: "shop", plans: { free: { grant: 3 } } }, { name: "A" }, 0);
  await store.write.enrol({ customer, apiKey: newApiKey(customer, 0).row });
  // The reader's connection is the one that still needs the lock afterwards.
  await store.read.getCustomer({ customerId: customer.id });

  const { ino } = statSync(location.file);
  const isLocked = () => new RegExp(` ${process.pid} \\S+:${ino} `).test(readFileSync("/proc/locks", "utf8"));
  // The writer, the reader and the checkpoint thread's connection each have one, and that thread opens one more.
  const descriptors = () => readdirSync("/proc/self/fd").filter((fd) => inodeOf(`/proc/self/fd/${fd}`) === ino).length;
  if (process.platform === "linux") await vi.waitUntil(() => descriptors() >= 4, 20_000);

  const [writer] = threads;
  const stopped = writer.terminate();
  const unanswered = store.write.ping().catch((error) => error);
  await stopped;
  expect([true, expect.objectContaining({ inDoubt: true, lasting: false })]).toContainEqual(await unanswered);
  if (process.platform === "linux") expect(isLocked()).toBe(true);

  const second = { ...customer, id: "cus_B", grant: 0 };
  await store.write.enrol({ customer: second, apiKey: newApiKey(second, 0).row });
  expect(await store.read.getCustomer({ customerId: "cus_B" })).toMatchObject({ name: "A" });
  expect(await store.report.checkBooks()).toMatchObject({ ok: true, customers: 2 });
});

test("while large bodies fill the log again and again, small commands pass them, and each gets its own reply", async () => {
  const location = locate(await freshStore("sqlite"));
  const store = await openStore(location, { workerScript: WORKER_SCRIPT });
  onTestFinished(store.close);
  const customer = newCustomer({ name: "shop", plans: { free: {} } }, { name: "A" }, 0);
  await store.write.enrol({ customer, apiKey: newApiKey(customer, 0).row });

  const bytes = Buffer.alloc(PART_BYTES, 1);
  const ids = { customerId: customer.id, now: 0 };
  let left = 2000;
  const large = Promise.all(
    Array.from({ length: left }, async (_, i) => {
      const body = { id: `body_${i}`, length: bytes.length };
      expect(await store.write.putBodyPart({ ...ids, body, number: 0, bytes })).toBeUndefined();
      left--;
    }),
  );
  /** By the number of parts that were left: how many small commands were answered. */
  const passed = Array(left + 1).fill(0);
  while (left > 0) {
    expect(await store.write.renew({ ...ids, operationId: "none", fence: 1, leaseUntil: 1 })).toBe(false);
    passed[left]++;
  }
  await large;
  // Unless the parts are held back, the two kinds take turns.
  expect(Math.max(...passed)).toBeGreaterThan(10);
}, 120_000);

const inodeOf = (path) => statSync(path, { throwIfNoEntry: false })?.ino;
