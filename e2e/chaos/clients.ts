import { setTimeout as sleep } from "node:timers/promises";
import { createBalancer } from "./balancer.ts";
import { LEASE_MS } from "./workload.ts";

const CLIENTS = 48;
/** Operations that wait for a lease to lapse do so outside those clients, up to this many. */
const MAX_WAITING = 300;
/** A client that hears nothing for this long sends the call again, and still listens. It doubles each time. */
const IMPATIENCE_MS = 1.2 * LEASE_MS;
const GIVE_UP_MS = 300_000;

/** Clients retry more than they are told to, since real ones do. */
const RETRIED = [
  "no_answer",
  "request_in_progress",
  "unavailable",
  "upstream_unavailable",
  "upstream_failed",
  "upstream_timeout",
];
const FINAL = ["result", "refused", "outcome_unknown", "result_not_stored", "insufficient_credits"];

/** Clients that retry each operation, on any node that is listening, until they get a final answer. */
export function createClients(system, customers, count) {
  const balancer = createBalancer(system);
  const underWay = new Set();
  /** Answers that nothing explains. */
  const oddities = [];
  /** The request IDs of the calls that were told of their own work's success. */
  const acknowledged = [];

  function requestFor(operation) {
    const { n, path, kind, customer, key } = operation;
    const headers = { authorization: `Bearer ${customers[customer].secret}`, "content-type": "application/json" };
    // A client of a `once` route has lost its key every time.
    if (kind.sdk) headers["x-stainless-retry-count"] = `${operation.sent}`;
    else if (!kind.keyless) headers["idempotency-key"] = kind.once ? `${key}.${operation.sent}` : key;
    operation.sent++;
    count("Requests");
    return { method: "POST", path: `/${path}`, headers, body: `{"n":${n}}` };
  }

  function hear(operation, { status, headers, text }) {
    const code = headers["oncegate-error"] ?? (status === 400 ? "refused" : "result");
    if (!headers["x-request-id"] || !(RETRIED.includes(code) || FINAL.includes(code))) {
      oddities.push(`Operation ${operation.n} got ${status} ${text}`);
    }
    if (code !== "result") return code;
    if (operation.kind.sdk && headers["idempotent-replayed"]) count("Operations taken over");
    // A job's replay shows its current status, so only its ID stays the same.
    operation.results.add(`${status} ${operation.kind.job ? JSON.parse(text).job_id : text}`);
    if (headers["idempotent-replayed"] !== "true") acknowledged.push(headers["x-request-id"]);
    return code;
  }

  /** `onLeave` is called as the request leaves, and may add to it. */
  function send(operation, onLeave) {
    const heard = balancer
      .send(() => ({ ...requestFor(operation), ...onLeave?.() }))
      .then(
        (answer) => hear(operation, answer),
        () => "no_answer",
      );
    underWay.add(heard);
    void heard.then((code) => ["no_answer", "unavailable"].includes(code) && operation.lostAt.push(performance.now()));
    return heard.finally(() => underWay.delete(heard));
  }

  function sendImpatiently(operation) {
    let timer;
    return new Promise((resolve) => {
      send(operation, () => {
        timer = setTimeout(
          () => {
            operation.impatience++;
            resolve("no_answer");
          },
          IMPATIENCE_MS * 2 ** operation.impatience,
        );
      }).then(resolve);
    }).finally(() => clearTimeout(timer));
  }

  async function misbehave(operation) {
    if (operation.client === "duplicate" && !operation.kind.sdk) void send(operation);
    if (operation.client !== "hangUp") return;
    const options = {};
    const heard = await send(operation, () =>
      Object.assign(options, { signal: AbortSignal.timeout(operation.delayMs) }),
    );
    if (heard === "no_answer" && options.signal.aborted) count("Client connections cut");
    return heard;
  }

  async function pursue(operation, onWait) {
    if (operation.kind.keyless) {
      operation.last = await send(operation);
      return;
    }
    const { sdk } = operation.kind;
    if (operation.sent === 0) operation.last = await misbehave(operation);
    // An SDK has one attempt under way at a time, and none after a final answer.
    if (sdk && FINAL.includes(operation.last)) return;
    for (const deadline = performance.now() + GIVE_UP_MS; performance.now() < deadline; ) {
      operation.last = await (sdk ? send(operation) : sendImpatiently(operation));
      if (!RETRIED.includes(operation.last)) return;
      const inProgress = operation.last === "request_in_progress";
      if (inProgress) onWait();
      await sleep(inProgress ? LEASE_MS / 2 : 50);
    }
    oddities.push(`Operation ${operation.n} never got further than ${operation.last}`);
  }

  return {
    oddities,
    acknowledged,
    close: balancer.close,

    /** Pursues all that the iterator gives, and returns when the last answer has come. */
    async pursueAll(operations) {
      const unfinished = new Set();
      async function client() {
        for (const operation of operations) {
          await new Promise((next) => {
            const pursuit = pursue(operation, () => unfinished.size < MAX_WAITING && next());
            unfinished.add(pursuit);
            void pursuit.then(() => next(unfinished.delete(pursuit)));
          });
        }
      }
      await Promise.all(Array.from({ length: CLIENTS }, client));
      await Promise.all(unfinished);
      await Promise.all(underWay);
    },
  };
}
