import type { Row } from "../../db/tables/index.ts";
import { Problem } from "../base/contracts/problem.ts";
import { newId } from "../base/util/ids.ts";
import type { ChangeActor, Changed } from "../domain/operators/changes/change.ts";
import type { CHANGES } from "../domain/operators/changes/index.ts";
import type { OpsKey } from "../domain/operators/commands.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { invalid } from "./input.ts";

type ChangeName = keyof typeof CHANGES;
type ArgsOf<Name extends ChangeName> = Parameters<(typeof CHANGES)[Name]>[1];
type ResultOf<Name extends ChangeName> = Extract<
  Awaited<ReturnType<(typeof CHANGES)[Name]>>,
  Changed<unknown>
>["result"];

export interface Writer {
  /**
   * Runs a change and gives its result, or throws its refusal. Under an idempotency key that has been used, it gives
   * the first result instead. `shownOnce` joins a fresh result only, and never reaches the store.
   */
  commit<Name extends ChangeName, Secret extends object = object>(
    change: Name,
    args: ArgsOf<Name>,
    shownOnce?: Secret,
  ): Promise<ResultOf<Name> & Partial<NoInfer<Secret>>>;
  /** Runs and audits a part of a change that is too large for one command. The idempotency key is left to `commit`. */
  step<Name extends ChangeName>(change: Name, args: ArgsOf<Name>): Promise<ResultOf<Name>>;
  /** The result that `commit` would replay, if any: for a handler that does work in several steps before it commits. */
  recall<Name extends ChangeName>(change: Name): Promise<ResultOf<Name> | undefined>;
}

/** Who makes a change, and through which request if there is one. */
export interface Author {
  actor: ChangeActor | null;
  action: string;
  request?: { id: string; address: string | null; key: OpsKey | null; headers: Headers };
}

export function createWriter(runtime: Pick<Runtime, "store" | "directory" | "clock">, author: Author): Writer {
  const { store, directory, clock } = runtime;
  const { actor, action, request } = author;
  const key = request?.key ?? null;

  function replay(earlier: Row<"opsKeys">): unknown {
    if (earlier.fingerprint !== key?.fingerprint) {
      throw new Problem("idempotency_key_reused", undefined, { detail: { original_request_id: earlier.requestId } });
    }
    request?.headers.set("idempotent-replayed", "true");
    request?.headers.set("original-request", earlier.requestId ?? "");
    return earlier.result;
  }

  async function commit(change: ChangeName, args: unknown, shownOnce?: object): Promise<unknown> {
    const at = clock.now();
    const audit = {
      id: newId("aud", at),
      at,
      action,
      requestId: request?.id ?? null,
      address: request?.address ?? null,
    };
    const outcome = await store.write.applyChange({ change, args, key, actor, audit });
    if (outcome.kind === "stored") return replay(outcome.earlier);
    if (outcome.kind === "refused") {
      throw outcome.field ? invalid(outcome.field, outcome.message) : new Problem(outcome.code, outcome.message);
    }
    if (outcome.repeated) request?.headers.set("idempotent-replayed", "true");
    // The change is made, whatever happens here. The next poll brings the news if this one cannot.
    if (outcome.effect?.affectsCallers) await directory.refresh().catch(() => {});
    return shownOnce ? Object.assign({}, outcome.result, shownOnce) : outcome.result;
  }

  async function recall(): Promise<unknown> {
    const earlier = key && (await store.read.findOpsKey({ hash: key.hash, now: clock.now() }));
    return earlier ? replay(earlier) : undefined;
  }

  const step: Writer["step"] = (change, args) =>
    createWriter(runtime, { ...author, request: request && { ...request, key: null } }).commit(change, args);

  return { commit, step, recall } as Writer;
}
