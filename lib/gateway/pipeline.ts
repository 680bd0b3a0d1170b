import { Problem } from "../base/contracts/problem.ts";
import { type Answer, type Incoming, isBuffered } from "../base/http/message.ts";
import type { Target } from "../base/http/paths.ts";
import { EMPTY } from "../base/util/bytes.ts";
import { newId } from "../base/util/ids.ts";
import type { NewJob } from "../domain/jobs/lifecycle.ts";
import type { ClaimArgs } from "../domain/operations/claim.ts";
import { Attempt } from "../runtime/attempt.ts";
import { TINY_BYTES } from "../runtime/body-thread.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { PUBLIC, SMALL_BYTES, UNKNOWN } from "../runtime/shares/resources.ts";
import { nodeIsStopping } from "../runtime/stopping.ts";
import { admit } from "./admit/admit.ts";
import { authenticate, spotApiKey } from "./admit/authenticate.ts";
import { isPreflight } from "./admit/cors.ts";
import { readInput } from "./admit/input.ts";
import { readKey } from "./admit/key.ts";
import { refusalIfPaused } from "./admit/pause.ts";
import { receiveBody } from "./admit/receive.ts";
import { assertInScope } from "./admit/scope.ts";
import { type Call, joinShare, openCall } from "./call.ts";
import { withChargeField } from "./charge-field.ts";
import { claimArgsFor } from "./claim/args.ts";
import { check, requestClaim, undoClaim } from "./claim/claim.ts";
import { refusalOf } from "./claim/refuse.ts";
import { replay } from "./claim/replay.ts";
import { execute } from "./execute.ts";
import { finish } from "./finish.ts";
import { logRow } from "./log-row.ts";
import { preflight } from "./preflight.ts";
import { answerProblem, outcomeOf, toProblem } from "./problems.ts";
import { CallWork } from "./work.ts";

/** A request, in the order of its stages. Nothing before the claim uses up a key or a credit. */
async function serve(runtime: Runtime, call: Call): Promise<Answer> {
  if (call.path.length > TINY_BYTES) await turnForLongPath(call);
  if (isPreflight(call)) return preflight(runtime, call);
  const match = call.api.router.find(call.incoming.method, call.path);
  call.route = match?.route ?? null;
  call.params = match?.params ?? call.params;

  const caller = match?.route.public ? null : (call.caller ?? (await authenticate(runtime, call)));
  call.caller = caller;
  const owner = caller?.customerId ?? PUBLIC;
  const inBurst = joinShare(call, owner);
  call.incoming.belongsTo?.(owner);
  if (inBurst) await inBurst;
  await (caller ? admit(runtime, call, caller) : spotApiKey(runtime, call));
  if (!match) throw noSuchRoute(call);

  if (caller?.apiKey?.scopes) await assertInScope(caller, caller.apiKey.scopes, match);

  const { route } = match;
  const input = await readInput(runtime, call, route, await receiveBody(runtime, call, route));
  call.key = readKey(call, route);

  const work = new CallWork(runtime, call, route, input, new Attempt(newId("op", runtime.clock.now())));
  const coming = caller && claimArgsFor(work, caller);
  const args = coming instanceof Promise ? await coming : coming;
  if (!args) {
    const paused = refusalIfPaused(work);
    if (paused) throw paused;
    if (route.check) await check(work);
    return execute(work);
  }

  const claimed = await requestClaim(work, args);
  switch (claimed.kind) {
    case "granted": {
      const { operationId, fence, attempt } = claimed;
      call.operationId = operationId;
      if (!args.job) {
        work.attempt.hold({ customerId: args.customerId, operationId, fence }, attempt, args.leaseMs, args.now);
      }
      if (work.waiter && (await work.waiter.isGone())) throw dropUnstarted(work, args);
      return args.job ? accepted(work, args.job) : execute(work);
    }
    case "stored":
      return replay(work, claimed);
    case "refused":
      throw await refusalOf(work, claimed);
  }
}

function accepted(work: CallWork, { answer: { status, headers, body } }: NewJob): Answer | Promise<Answer> {
  const { runtime, call, waiter } = work;
  call.logged = logRow(call, { status });
  if (call.takes) call.takes.forJob = true;
  const wake = () => runtime.loop.wake("jobs");
  if (waiter) call.aftermath = waiter.beginAnswer().then(wake);
  else wake();
  return withChargeField(work, { status, headers: Object.assign({}, headers), body: body ?? EMPTY });
}

/** An SDK's retry may have overtaken this attempt, found nothing to take over, and started the work itself. */
function dropUnstarted(work: CallWork, args: ClaimArgs): Problem {
  work.call.aftermath = undoClaim(work, args);
  return new Problem("unavailable", "The caller had hung up before the work began, so nothing ran.");
}

/** Finding a path's route takes longer with each of its segments, and comes before its caller is known. */
function turnForLongPath({ ticket, api }: Call): Promise<void> {
  ticket.join(api.name, UNKNOWN);
  return ticket.turn();
}

const noSuchRoute = ({ incoming, api, path }: Call) =>
  new Problem("not_found", `There is no route for ${incoming.method} ${(api.mount + path).slice(0, 200)}.`);

/**
 * Answers any request that is not for the dashboard or the ops API. With `refusal`, the server has found it unfit
 * already, and it only needs its request ID and its log row.
 */
export const handle = (runtime: Runtime, incoming: Incoming, target: Target, refusal?: Problem) =>
  answerCall(runtime, openCall(runtime, incoming, target), refusal);

/** A call that has its caller already, as the playground's do, is asked for no credential. */
export async function answerCall(runtime: Runtime, call: Call, refusal?: Problem): Promise<Answer> {
  const { api, incoming, ticket } = call;
  let answer: Answer;
  try {
    ticket.enter();
    if (refusal) throw refusal;
    if (runtime.stopping) throw nodeIsStopping();
    if (!api.mounted) throw noSuchRoute(call);
    answer = await serve(runtime, call);
  } catch (error) {
    const problem = toProblem(runtime, error, { request_id: call.id });
    call.outcome = outcomeOf(problem);
    answer = answerProblem(runtime, call, problem);
  }

  // A call weighs on the node until its work is over and its client has read a large answer.
  const isLarge = isBuffered(answer) && answer.body.length > SMALL_BYTES;
  const rest = isLarge
    ? Promise.all([call.aftermath, incoming.delivered?.(() => ticket.isInTheWay("answer_memory"))])
    : call.aftermath;
  if (rest) {
    ticket.markAnswered();
    void rest.then(() => ticket.leave());
  } else ticket.leave();
  runtime.recentCalls.count();
  return finish(runtime, call, answer);
}
