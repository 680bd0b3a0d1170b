import { isReplay, isSuccess, readData, readError, requestIdOf } from "./answer.ts";
import { OncegateError } from "./errors.ts";
import type { Prepared } from "./request.ts";
import { deadline, mayRetryAnswer, mayRetryFailure, pause, retryDelayMs } from "./retry.ts";
import type { ClientOptions, Result } from "./types.ts";

type Fetch = NonNullable<ClientOptions["fetch"]>;
/** Reads a success. If it throws, the answer counts as lost. */
export type Reader = (response: Response) => unknown;

/** Sends one logical call until it succeeds, cannot succeed, or has had its share of attempts. */
export async function send(fetch: Fetch, call: Prepared, read: Reader = readData): Promise<Result> {
  const { idempotencyKey, repeatable, signal } = call;
  let last: OncegateError | undefined;
  for (let attempts = 1; !signal?.aborted; attempts++) {
    const outcome = await attempt(fetch, call, read, { attempts, requestId: last?.requestId ?? null });
    if (!(outcome instanceof OncegateError)) return outcome;
    last = outcome;
    if (signal?.aborted) break;

    const delayMs = last.retriable ? retryDelayMs(call.policy, attempts, last.retryAfterMs) : null;
    if (delayMs === null) throw last;
    call.onRetry?.({ error: last, delayMs });
    await pause(delayMs, signal);
  }
  throw new OncegateError({
    kind: "aborted",
    message: last ? "The call was aborted. Work that has started still finishes." : "The call was aborted, unsent.",
    cause: signal?.reason,
    retriable: repeatable || !last,
    requestId: last?.requestId ?? null,
    attempts: last?.attempts ?? 0,
    idempotencyKey,
  });
}

async function attempt(
  fetch: Fetch,
  { url, init, idempotencyKey, repeatable, timeoutMs, signal }: Prepared,
  read: Reader,
  sofar: Pick<Result, "attempts" | "requestId">,
): Promise<Result | OncegateError> {
  const known = { ...sofar, idempotencyKey };
  const limit = deadline(timeoutMs, signal);
  try {
    const response = await fetch(url, { ...init, signal: limit.signal });
    const { status, headers } = response;
    known.requestId = requestIdOf(headers) ?? known.requestId;
    if (isSuccess(response))
      return { data: await read(response), status, headers, replayed: isReplay(headers), ...known };

    // An error's headers say all that a retry depends on, so its body may be lost.
    const body = await readData(response).catch(() => undefined);
    return new OncegateError({
      ...readError(response, body),
      ...known,
      retriable: mayRetryAnswer(response, repeatable),
    });
  } catch (cause) {
    const retriable = mayRetryFailure(cause, repeatable);
    const what = limit.passed() ? `No answer came within ${timeoutMs} ms` : `The connection failed (${reason(cause)})`;
    const warning = retriable ? "" : ` The ${init.method} may have run, and no idempotency key is known to guard it.`;
    const kind = limit.passed() ? "timeout" : "network_error";
    return new OncegateError({ kind, message: `${what}.${warning}`, cause, retriable, ...known });
  } finally {
    limit.clear();
  }
}

/** Node's own message is always "fetch failed". */
function reason(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return (error.cause instanceof Error && error.cause.message) || error.message;
}
