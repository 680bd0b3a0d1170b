import type { Context } from "../../base/config/types.ts";
import { Problem } from "../../base/contracts/problem.ts";
import type { Caller } from "../../domain/customers/caller.ts";
import type { Ticket } from "../../runtime/shares/ticket.ts";
import type { Work } from "../work.ts";

function fail(status: number, code: string, message: string, detail?: Record<string, unknown>): never {
  if (!Number.isInteger(status) || status < 400 || status > 599) {
    throw new TypeError(`ctx.fail needs a status from 400 to 599, not ${status}`);
  }
  // The detail is stored and sent as JSON, so anything else in it should fail here, in the handler's own stack.
  throw Problem.own(status, String(code), message, detail && JSON.parse(JSON.stringify(detail)));
}

const HEADER_METHODS = {
  get(this: Record<string, string>, name: string) {
    return Object.hasOwn(this, name.toLowerCase()) ? this[name.toLowerCase()] : null;
  },
};

/** What the user's code sees of a call. Its members can be destructured, and the costly ones are made on demand. */
export class RequestContext implements Context {
  readonly body: Context["body"];
  readonly params: Context["params"];
  readonly query: Context["query"];
  readonly requestId: string;
  readonly fail = fail;
  readonly #work: Work;
  #headers: Context["headers"] | undefined;

  constructor(work: Work) {
    this.#work = work;
    this.body = work.input.body as Context["body"];
    this.params = work.request.params;
    this.query = work.input.query as Context["query"];
    this.requestId = work.request.id;
  }

  /** For builtins, which may know more of the caller than the user's code does. */
  static callerOf(ctx: Context): Caller | null {
    return (ctx as RequestContext).#work.request.caller;
  }

  static ticketOf(ctx: Context): Ticket {
    return (ctx as RequestContext).#work.request.ticket;
  }

  get headers(): Context["headers"] {
    this.#headers ??= Object.assign(Object.create(HEADER_METHODS), this.#work.request.incoming.headers);
    return this.#headers as Context["headers"];
  }

  get customer(): Context["customer"] {
    const { caller } = this.#work.request;
    if (!caller) throw new TypeError("A public route has no ctx.customer and no ctx.records");
    return { id: caller.customerId, plan: caller.plan, externalId: caller.externalId, user: caller.user };
  }

  get records(): Context["records"] {
    return this.#work.openRecords(this.customer.id);
  }

  get operationId(): string {
    return this.#work.attempt.operationId;
  }

  get attempt(): number {
    return this.#work.attempt.number;
  }

  get signal(): AbortSignal {
    return this.#work.attempt.signal;
  }

  get progress(): Context["progress"] {
    return (pct, step) => void this.#work.job?.onProgress(pct, step);
  }
}
