"use client";

import { useQuery } from "@tanstack/react-query";
import { Eraser, RotateCw } from "lucide-react";
import { useState } from "react";
import { type CallError, callOps, type OpsOutput, useOpsMutation } from "@/components/ops";
import { Button, Callout, Dialog, Form, Loaded, plural } from "@/components/ui";
import type { Key } from "./cells";

const KINDS = {
  purge: {
    call: "POST /idempotency-keys/purge",
    button: "Purge matching",
    icon: Eraser,
    title: "Purge the keys that match?",
    verb: "Purge",
    done: "Purged",
    effect: "A retry with any of them will run again, and be charged again. Their stored bodies are deleted.",
    spared: "Keys that are running or held, unfinished jobs and once values are spared.",
    extra: {},
  },
  resolve: {
    call: "POST /idempotency-keys/resolve",
    button: "Resolve matching",
    icon: RotateCw,
    title: "Let the held keys that match run again?",
    verb: "Resolve",
    done: "Resolved",
    effect: "Their reservations are released, and a retry runs the work again. Work that did run would then run twice.",
    spared: "To record that a call did complete, resolve its key from its own page.",
    extra: { state: "retryable" },
  },
} as const;

interface BulkProps {
  kind: keyof typeof KINDS;
  filter: Record<string, string | undefined>;
  /** The top row of the list. Without one, there is nothing to act on. */
  newest: Key | undefined;
}

/** Purges or resolves all that a filter matches, after a confirmation that counts them. */
export function InBulk({ kind, filter, newest }: BulkProps) {
  const { button, icon, title, spared } = KINDS[kind];
  const trigger = (
    <Button icon={icon} disabled={!newest}>
      {button}
    </Button>
  );
  return (
    <span title={newest ? undefined : "First filter the list down to the keys that you mean"}>
      <Dialog trigger={trigger} title={title} description={spared}>
        {(close) => <Confirmation {...{ kind, filter, newest, close }} />}
      </Dialog>
    </span>
  );
}

function Confirmation({ kind, filter, newest, close }: BulkProps & { close(): void }) {
  const { call, verb, done, effect, extra } = KINDS[kind];
  // Fixed at the newest key on the page, so that keys which arrive while this is open are neither counted nor changed.
  const [input] = useState(() => {
    const until = filter.until ?? new Date(Date.parse(newest?.created_at ?? "1970") + 1).toISOString();
    return { ...extra, filter: { ...filter, until } };
  });
  const preview = useQuery<OpsOutput<typeof call>, CallError>({
    queryKey: [call, input],
    queryFn: ({ signal }) => callOps(call, { ...input, dry_run: true }, { signal }),
    gcTime: 0,
  });
  const change = useOpsMutation(call, { success: ({ count }) => `${done} ${plural(count, "key")}` });
  return (
    <Loaded query={preview}>
      {({ count }) => (
        <Form
          action={`${verb} ${plural(count, "key")}`}
          danger
          disabled={count === 0}
          onCancel={close}
          onSubmit={() => change.mutateAsync(input).then(close)}
        >
          {count === 0 ? (
            <Callout tone="neutral">None of the keys that match can be {done.toLowerCase()}.</Callout>
          ) : (
            <Callout tone="warn" title={`${plural(count, "key")} will be ${done.toLowerCase()}`}>
              {effect}
            </Callout>
          )}
        </Form>
      )}
    </Loaded>
  );
}
