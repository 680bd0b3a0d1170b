"use client";

import { Undo2 } from "lucide-react";
import { Popover } from "radix-ui";
import { useState } from "react";
import { type CallError, useCan, useOpsMutation } from "@/components/ops";
import { Button, cx, Dot, Field, Form, formatCount, None } from "@/components/ui";
import { CountInput, describePool, PoolFields, readCounts } from "./limit-fields";
import type { Plan } from "./plans";
import { Preview } from "./preview";

interface Place {
  plan: Plan;
  kind: "pool" | "quota";
  name: string;
}

type Limit = Plan["pools" | "quotas"][string];

const describe = (limit: Limit) =>
  "burst" in limit ? describePool(limit) : `${formatCount(limit.limit)}${limit.per ? " / month" : ""}`;
const describeConfig = (limit: Limit) => describe({ ...limit, ...limit.config });

/** One limit of one plan. An operator edits it where it stands. */
export function LimitCell(place: Place) {
  const { plan, kind, name } = place;
  const [open, setOpen] = useState(false);
  const editable = useCan("operator");
  const limit = plan[`${kind}s`][name];
  if (!limit) return <None />;

  const shown = (
    <>
      <span className={cx("flex items-center gap-1.5 tabular-nums", limit.edited && "font-medium")}>
        {limit.edited && <Dot tone="warn" />}
        <span className={cx(editable && "underline decoration-muted decoration-dotted underline-offset-4")}>
          {describe(limit)}
        </span>
      </span>
      {limit.counts && <span className="block text-muted text-xs">Of {limit.counts.join(" + ")}</span>}
      {limit.edited && <span className="block text-muted text-xs">Config: {describeConfig(limit)}</span>}
    </>
  );
  if (!editable) return shown;
  const title = `The ${name} ${kind} of ${plan.name}`;
  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <Popover.Trigger
        title={`Change the ${name} ${kind} of ${plan.name}`}
        className="-mx-1.5 rounded-md border border-transparent px-1.5 py-1 text-left -outline-offset-2 hover:border-line-strong aria-expanded:border-accent max-md:mx-0 max-md:px-0"
      >
        {shown}
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          aria-label={title}
          align="start"
          sideOffset={4}
          collisionPadding={12}
          className="z-50 grid max-h-(--radix-popover-content-available-height) w-[min(24rem,100vw-1.5rem)] grid-cols-1 gap-3 overflow-y-auto rounded-lg border bg-surface p-4 shadow-float"
        >
          <p className="font-semibold">{title}</p>
          <Editor {...place} limit={limit} close={() => setOpen(false)} />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

function Editor({ plan, kind, name, limit, close }: Place & { limit: Limit; close(): void }) {
  const [typed, setTyped] = useState({ limit: `${limit.limit}`, burst: `${("burst" in limit && limit.burst) || ""}` });
  // The version that was on show when this opened, until the operator has been told of a newer one.
  const [seen, setSeen] = useState<string | null>(limit.version);
  const args = { api: plan.api, plan: plan.name, if_version: seen ?? limit.version };
  const saved = { success: "Limit saved" };
  const reset = { success: "Limit reset to the config's" };
  const setPool = useOpsMutation("PUT /plans/:api/:plan/pools/:pool", saved);
  const setQuota = useOpsMutation("PUT /plans/:api/:plan/quotas/:quota", saved);
  const resetPool = useOpsMutation("DELETE /plans/:api/:plan/pools/:pool", reset);
  const resetQuota = useOpsMutation("DELETE /plans/:api/:plan/quotas/:quota", reset);

  function save(values: Record<string, string>) {
    const saving =
      kind === "pool"
        ? setPool.mutateAsync({ ...args, pool: name, limit: limit.limit, ...readCounts(values) })
        : setQuota.mutateAsync({ ...args, quota: name, limit: Number(values.limit) });
    return saving.then(close, (error: CallError) => {
      if (error.code !== "concurrent_update") throw error;
      setSeen(null);
      throw new Error(`${error.message} Save again to replace it.`);
    });
  }

  function goBack() {
    if (kind === "pool") resetPool.mutate({ ...args, pool: name }, { onSettled: close });
    else resetQuota.mutate({ ...args, quota: name }, { onSettled: close });
  }

  return (
    <Form action="Save" edit={{ otherwise: "limit" }} onSubmit={save} onCancel={close}>
      {"burst" in limit ? (
        <>
          <PoolFields pool={limit} onType={(change) => setTyped({ ...typed, ...change })} />
          {!limit.counts && <Preview api={plan.api} plan={plan.name} pool={name} {...typed} />}
        </>
      ) : (
        <Field label="Limit" hint="Customers who are above it keep what they have, and can add no more.">
          <CountInput name="limit" defaultValue={limit.limit} />
        </Field>
      )}
      {limit.edited && (
        <Button size="sm" icon={Undo2} className="justify-self-start" onClick={goBack}>
          Reset to the config's {describeConfig(limit)}
        </Button>
      )}
    </Form>
  );
}
