import type { Role } from "../../../../db/vocabulary.ts";
import type { ErrorCode } from "../../../base/contracts/errors.ts";

/** Who makes an ops call: a user, a token, or the holder of `ONCEGATE_ADMIN_TOKEN`. */
export interface Actor {
  id: string;
  name: string;
  role: Role;
}

/** Who makes a change: an operator, or a customer in its portal. */
export type ChangeActor = Omit<Actor, "role"> & { role: Role | "customer" };

/** What the audit log says of a change. It is kept for good, so it must hold no secret. */
export interface Effect {
  /** The ID of what changed. */
  target: string;
  before?: unknown;
  after?: unknown;
  /** Further rows, where one change touched several customers. */
  others?: Pick<Effect, "target" | "before" | "after">[];
  /** Every node must forget the callers that it has cached: all of them, or one customer's. */
  affectsCallers?: true | { customerId: string };
  /** Who made the change, where only the change can tell: when someone signs in. */
  actor?: ChangeActor;
}

export interface Changed<Result> {
  kind: "changed";
  /** JSON, since it is stored for a replay. */
  result: Result;
  effect: Effect | null;
  /** The change was made by an earlier call, whose result this is. */
  repeated?: true;
}

export interface Refused {
  kind: "refused";
  code: ErrorCode;
  message: string;
  field?: string;
}

/** With no effect, there is no audit row. */
export const changed = <Result>(result: Result, effect: Effect | null): Changed<Result> => ({
  kind: "changed",
  result,
  effect,
});

export const repeated = <Result>(result: Result): Changed<Result> => ({ ...changed(result, null), repeated: true });

/** A refusal rolls nothing back, so a change returns it before it writes. */
export const refused = (code: ErrorCode, message: string): Refused => ({ kind: "refused", code, message });

export const refusedField = (field: string, message: string): Refused => ({
  ...refused("validation_error", message),
  field,
});

/** For any change to an erased customer. It would add text, and the references that stop a second grant are gone. */
export const erased = (id: string) => refused("invalid_state", `${id} has been erased, and cannot be changed.`);

export const missing = (what: string, id: string) => refused("not_found", `There is no ${what} ${id}.`);
