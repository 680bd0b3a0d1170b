import { setTimeout as sleep } from "node:timers/promises";
import { Problem } from "../../base/contracts/problem.ts";
import { header } from "../../base/http/message.ts";
import { SECOND } from "../../base/util/time.ts";
import type { Claim, ClaimArgs } from "../../domain/operations/claim.ts";
import { persist } from "../../runtime/persist.ts";
import { unlessStopping } from "../../runtime/stopping.ts";
import type { StoreError } from "../../store/protocol.ts";
import { refusalIfPaused } from "../admit/pause.ts";
import { recoverForRetry } from "../recover/retry.ts";
import type { CallWork } from "../work.ts";
import { formerFingerprintOf } from "./compare.ts";
import { admitMetered, needsAdmitting } from "./meter.ts";

const MAX_PREFERRED_WAIT_MS = 30 * SECOND;

/** Claims the work. A duplicate may wait for the first call, or for what `recover` says of it. */
export async function requestClaim(work: CallWork, first: ClaimArgs): Promise<Claim> {
  const { runtime, call, route } = work;
  // Where a call cannot be a repeat, the store need not be asked first whether it is one.
  if (needsAdmitting(work) && !work.keyed && !first.keyless?.count) await admitMetered(work);
  let hasAskedRecover = false;
  for (let args = first, pauseMs = 10; ; args = afresh(work, first)) {
    const result = await (needsVetting(work) ? vetAndClaim(work, args) : send(work, args));
    if (result.kind !== "refused" || !("operationId" in result)) return result;

    if (result.reason === "idempotency_key_reused") {
      const fingerprint = await formerFingerprintOf(work);
      if (fingerprint && fingerprint !== first.fingerprint)
        return requestClaim(work, { ...afresh(work, first), fingerprint });
    }
    if (result.reason === "outcome_unknown" && route.recover) {
      const isFirstAsk: boolean = !hasAskedRecover;
      const news = await recoverForRetry(work, result.operationId, first.customerId, isFirstAsk);
      hasAskedRecover = true;
      if (news !== "unknown") result.reason = "request_in_progress";
      // A retry without a key has had its one turn at the operation, and to claim again would start new work.
      if (first.keyless) return result;
      if (news === "changed" && isFirstAsk) continue;
    }
    if (result.reason !== "request_in_progress") return result;

    // It asks the store again rather than listen for the first call, which may be on another node.
    if (first.keyless) first.keyless.awaited = result.operationId;
    const leftMs = call.began + patienceMs(work) - performance.now();
    if (leftMs <= 0 || runtime.stopping || call.incoming.hungUp()) {
      call.operationId = result.operationId;
      call.aftermath = work.waiter?.leave() ?? null;
      return result;
    }
    await sleep(Math.min(pauseMs, leftMs));
    pauseMs = Math.min(pauseMs * 1.5, 200);
  }
}

const afresh = ({ runtime }: CallWork, args: ClaimArgs): ClaimArgs => ({
  ...args,
  now: runtime.clock.now(),
  spareLeases: runtime.directory.recovering,
});

/** A pause, a meter's pools and a route's `check` refuse only new work, never a replay. */
const needsVetting = (work: CallWork) =>
  work.route.check !== undefined || needsAdmitting(work) || refusalIfPaused(work) !== null;

async function vetAndClaim(work: CallWork, args: ClaimArgs): Promise<Claim> {
  const found = await send(work, { ...args, dryRun: true });
  if (found.kind !== "granted" && "operationId" in found) return found;
  const paused = refusalIfPaused(work);
  if (paused) throw paused;
  if (found.kind !== "granted") return found;
  if (needsAdmitting(work)) await admitMetered(work);
  if (work.route.check) await check(work);
  return send(work, afresh(work, args));
}

function send(work: CallWork, args: ClaimArgs): Promise<Claim> {
  const { runtime, call, route, attempt } = work;
  return runtime.store.write.claim(args).then(
    (result) => {
      if (result.kind !== "granted" || args.dryRun) return result;
      if (route.recover) attempt.startBy(args.now + route.timeoutMs, runtime.clock);
      return result;
    },
    (error: StoreError) => {
      if (error.inDoubt) call.aftermath = undoClaim(work, args);
      throw error;
    },
  );
}

function patienceMs({ call: { incoming, api }, route, waiter }: CallWork): number {
  // An SDK has few retries, and none to spend on a 409. This outlasts a late answer, its stream, and a dead node's lease.
  if (waiter?.keyless.count) return 3 * route.timeoutMs + api.contract.ms.lease;
  const preferred = /(?:^|[,;])\s*wait\s*=\s*"?(\d+)/i.exec(header(incoming.headers, "prefer") ?? "")?.[1];
  return preferred ? Math.min(Number(preferred) * SECOND, MAX_PREFERRED_WAIT_MS) : api.contract.ms.wait;
}

export async function check({ runtime, route, ctx, attempt }: CallWork): Promise<void> {
  const timer = setTimeout(() => attempt.abort("timeout"), route.timeoutMs);
  try {
    const checked = new Promise((resolve, reject) => {
      attempt.onAbort(() => reject(new Problem("unavailable", "The call could not be checked in time. Nothing ran.")));
      Promise.resolve(route.check?.(ctx)).then(resolve, reject);
    });
    await unlessStopping(runtime, checked);
  } finally {
    clearTimeout(timer);
  }
}

/** Once the store is back, takes back what it may hold of a call whose caller has been sent an error. */
export async function undoClaim(
  work: CallWork,
  { customerId, scope, onceHash }: Pick<ClaimArgs, "customerId" | "scope" | "onceHash">,
): Promise<void> {
  const { runtime, call, attempt } = work;
  const ids = { customerId, scope, onceHash, requestId: call.id, operationId: attempt.operationId };
  await persist(runtime, work.ids, (now) => runtime.store.write.abandon({ ...ids, now }));
}
