import { vi } from "vitest";
import { startGate } from "../../../testing/gate.ts";
import { sendJson, startBackend } from "../../../testing/http.ts";

/** What `recover` says when it is next asked. */
let finding;
const FINDINGS = { ran: { status: 201, body: {} }, not_run: "not_run" };

export const ROUTES = {
  "POST /payouts": { price: 19, timeout: "15s", recover: () => finding },
  "POST /orders": { price: 7 },
  "POST /safe": { price: 11, retrySafe: true },
  "POST /publish": { price: 13, once: ({ body }) => body.item },
  "POST /pages": { meter: { rates: { pages: 2.5 }, estimate: { pages: 5 } } },
  "POST /reports": { price: 17, retrySafe: true, job: { type: "report", backoff: ["1s"] } },
};

const ENDINGS = { success: 201, measured: 201, failure: 500, refusal: 400, proxy: 502 };
/** Each is cut after this. */
const STREAMS = { cut: "data: {}\n\n", cut_after_report: ": oncegate-charge 3\n: oncegate-usage pages=1\n\n" };

/** A real gateway whose backend holds each call until a step ends it, so that any history can be played on it. */
export async function startHeldShop(contract) {
  const open = [];
  const backend = await startBackend((_, response) => {
    open.push(response);
    // The gateway hangs up on an attempt that has gone stale.
    response.on("close", () => open.includes(response) && open.splice(open.indexOf(response), 1));
  });
  const gate = await startGate({ contract: { extends: contract, wait: "0s" }, upstream: backend.url, routes: ROUTES });
  /** Each attempt has reached the backend or has ended, and each caller without an attempt has its answer. */
  const quiet = (sent) =>
    vi.waitUntil(
      () =>
        gate.runtime.attempts.size === open.length &&
        sent.filter(({ answer }) => !answer).length === open.filter(({ req }) => req.url !== "/reports").length,
      { timeout: 20_000, interval: 1 },
    );

  function end(pick, ending) {
    const [response] = open.splice(pick % open.length, 1);
    // On the metered route, a success that reports nothing is charged the estimate.
    if (ending === "measured") response?.setHeader("oncegate-usage", "pages=3");
    if (ending === "dropped") response?.destroy();
    else if (ending in STREAMS) {
      response
        ?.writeHead(200, { "content-type": "text/event-stream" })
        .write(STREAMS[ending], () => response.destroy());
    } else if (response) sendJson(response, ENDINGS[ending], {});
  }

  /** One customer's history. `sent` has each of its calls, with the answer once that has come. */
  async function newHistory() {
    const customer = await gate.customer({ balance: 10_000 });
    const sent = [];
    function send({ route, key, item }) {
      const call = { route, key, item };
      sent.push(call);
      void customer.call.raw(route, { key, body: { item } }).then(async (response) => {
        // A cut answer has its request ID too.
        await response.arrayBuffer().catch(() => {});
        call.answer = response;
      });
      return quiet(sent);
    }
    const explain = async ({ answer }) => (await gate.ops(`GET /requests/${answer.headers.get("x-request-id")}`)).json;

    async function take({ kind, pick = 0, ...step }) {
      const answered = sent.filter(({ answer }) => answer);
      const needsCall = ["purge", "resolve", "refund", "cancel", "revive"].includes(kind);
      const told = needsCall && answered.length > 0 && (await explain(answered.at(-1 - (pick % answered.length))));
      const { operation_id: operation, job } = told || {};
      const resolution =
        step.as === "retryable"
          ? { state: step.as }
          : { state: "completed", status: step.status, charge: step.as === "charged" };
      const steps = {
        call: () => send(step),
        retry: () => sent.length > 0 && send({ ...sent.at(-1 - (pick % sent.length)), ...step.change }),
        end: () => end(pick, step.ending),
        wait: () => gate.clock.advance(step.ms),
        sweep: async () => {
          finding = FINDINGS[step.finding];
          await gate.tick();
          await quiet(sent);
          finding = undefined;
        },
        purge: () => operation && gate.ops(`DELETE /idempotency-keys/${operation}`),
        resolve: () => operation && gate.ops(`POST /idempotency-keys/${operation}/resolve`, { body: resolution }),
        refund: () => operation && gate.ops(`POST /operations/${operation}/refund`, { body: { amount: step.amount } }),
        cancel: () => job?.status === "queued" && gate.ops(`POST /jobs/${job.id}/cancel`),
        revive: () => job && gate.ops(`POST /jobs/${job.id}/retry`),
      };
      await steps[kind]();
      await quiet(sent);
    }

    /** Leaves nothing running or queued for the next history. */
    async function close() {
      while (open.length > 0) await take({ kind: "end", ending: "success" });
      const { data } = (await gate.ops(`GET /jobs?customer=${customer.id}&status=queued`)).json;
      for (const { id } of data) await gate.ops(`POST /jobs/${id}/cancel`);
    }

    const ledger = async () => (await gate.ops(`GET /customers/${customer.id}/ledger?limit=200`)).json.data.reverse();
    return { sent, send, take, explain, ledger, close };
  }

  return { newHistory, runs: backend.runs, open };
}
