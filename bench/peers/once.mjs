// Idempotency keys in Redis.
import { Idempotency, IdempotencyError } from "@node-idempotency/core";
import { RedisStorageAdapter } from "@node-idempotency/storage-adapter-redis";

/** @typedef {import("./orders.mjs").Answer} Answer */

const storage = new RedisStorageAdapter({ url: process.env.REDIS_URL });
await storage.connect();
const idempotency = new Idempotency(storage);

/**
 * Runs `work` once per customer and idempotency key.
 * @param {string} customer
 * @param {{ method: string, url: string, headers: import("node:http").IncomingHttpHeaders }} request
 * @param {Record<string, unknown>} body
 * @param {() => Promise<Answer>} work
 * @returns {Promise<Answer>}
 */
export async function once(customer, { method, url, headers }, body, work) {
  const request = { method, path: `${customer}:${url}`, headers, body };
  try {
    const stored = await idempotency.onRequest(request);
    if (stored) return /** @type {Answer} */ (stored.body);
  } catch (error) {
    if (!(error instanceof IdempotencyError)) throw error;
    return { status: 409, body: JSON.stringify({ error: error.code }) };
  }
  const answer = await work();
  await idempotency.onResponse(request, { body: answer });
  return answer;
}
