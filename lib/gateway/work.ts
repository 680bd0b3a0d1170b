import type { Route } from "../base/config/route.ts";
import type { Circumstances } from "../domain/operations/endings.ts";
import type { Metered } from "../domain/pricing/tally.ts";
import type { Attempt } from "../runtime/attempt.ts";
import { CustomerRecords } from "../runtime/records.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Input } from "./admit/input.ts";
import type { ApiRequest, Call } from "./call.ts";
import type { Waiter } from "./claim/waiter.ts";
import { RequestContext } from "./run/context.ts";

/** A valid request to a known route, and the attempt to carry it out. */
export class Work<Request extends ApiRequest = ApiRequest> {
  readonly runtime: Runtime;
  readonly request: Request;
  readonly route: Route;
  readonly input: Input;
  readonly attempt: Attempt;
  readonly ctx: RequestContext;
  /** Set for a job's attempt. */
  job: { id: string; onProgress(pct: number, step?: string): void } | null = null;
  metered: Metered | null = null;
  /** Null until the user's code asks for it. */
  records: CustomerRecords | null = null;

  constructor(runtime: Runtime, request: Request, route: Route, input: Input, attempt: Attempt) {
    this.runtime = runtime;
    this.request = request;
    this.route = route;
    this.input = input;
    this.attempt = attempt;
    this.ctx = new RequestContext(this);
  }

  /** For log lines. */
  get ids(): Record<string, string> {
    return {
      request_id: this.request.id,
      operation_id: this.attempt.operationId,
      ...(this.job && { job_id: this.job.id }),
    };
  }

  openRecords(customerId: string): CustomerRecords {
    this.records ??= new CustomerRecords(this.runtime.store, customerId);
    return this.records;
  }
}

/** Work whose caller is waiting for the answer. */
export class CallWork extends Work<Call> implements Circumstances {
  /** Set for a call that has a retry count in place of an idempotency key. */
  waiter: Waiter | null = null;

  /** Why a metered call has no price. It is thrown only if the call is new work. */
  unquoted: { error: unknown } | null = null;

  get call(): Call {
    return this.request;
  }

  get once(): boolean {
    return this.route.once !== undefined;
  }

  /** Whether a retry would find this operation, so that its result must be kept. */
  get keyed(): boolean {
    return this.request.key !== null || this.once || this.waiter?.hasLeft === true;
  }

  get retrySafe(): boolean {
    const { method } = this.request.incoming;
    return this.route.retrySafe === true || method === "GET" || method === "HEAD";
  }
}
