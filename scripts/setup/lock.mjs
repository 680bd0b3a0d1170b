import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { root, say } from "./shell.mjs";

const HEARTBEAT_MS = 2_000;
/** A process ID can be reused, above all in containers, so a holder must also have shown signs of life. */
const ABANDONED_AFTER_MS = 60_000;
const QUIET_WAIT_MS = 2_000;

/**
 * Runs `work` while no other process holds the lock of this name. A contender leaves a ticket and then looks for
 * other live ones, so two can never both find none, and a killed holder leaves nothing that must be taken over.
 * @template T
 * @param {string} name
 * @param {() => Promise<T>} work
 * @returns {Promise<T>}
 */
export async function withLock(name, work) {
  const folder = join(root, ".cache", "locks", name);
  const ticket = `${process.pid}-${randomUUID()}`;
  const touch = () => writeFileSync(join(folder, ticket), "");
  const withdraw = () => rmSync(join(folder, ticket), { force: true });
  mkdirSync(folder, { recursive: true });

  const notice = setTimeout(() => say(`Waiting for another process to finish the ${name} step…`), QUIET_WAIT_MS);
  for (;;) {
    touch();
    if (!readdirSync(folder).some((other) => other !== ticket && isLive(folder, other))) break;
    withdraw();
    await sleep(20 + Math.random() * 100);
  }
  clearTimeout(notice);

  const heartbeat = setInterval(touch, HEARTBEAT_MS);
  try {
    return await work();
  } finally {
    clearInterval(heartbeat);
    withdraw();
  }
}

/**
 * @param {string} folder
 * @param {string} ticket
 */
function isLive(folder, ticket) {
  const touchedAt = statSync(join(folder, ticket), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (Date.now() - touchedAt > ABANDONED_AFTER_MS) return false;
  try {
    return process.kill(Number.parseInt(ticket, 10), 0);
  } catch (error) {
    return /** @type {NodeJS.ErrnoException} */ (error).code === "EPERM";
  }
}
