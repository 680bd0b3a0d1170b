"use client";

import { Eraser, RotateCw } from "lucide-react";
import type { ComponentProps } from "react";
import { callOps, useOpsMutation } from "@/components/ops";
import { BulkAction, Button, humanize, plural } from "@/components/ui";

const KINDS = {
  purge: {
    call: "POST /idempotency-keys/purge",
    icon: Eraser,
    title: "Purge these keys?",
    words: { verb: "Purge", done: "purged" },
    effect: "A retry with any of them will run again, and be charged again. Their stored bodies are deleted.",
    spared: "Keys that are running or held, unfinished jobs and once values are spared.",
    extra: {},
  },
  resolve: {
    call: "POST /idempotency-keys/resolve",
    icon: RotateCw,
    title: "Resolve these held keys as not run?",
    words: { verb: "Resolve", done: "resolved" },
    effect: "Their reservations are released, and a retry runs the work again. Work that did run would then run twice.",
    spared: "To record that a call did complete, resolve its key from its own page.",
    extra: { state: "retryable" },
  },
} as const;

interface BulkProps extends Pick<ComponentProps<typeof BulkAction>, "filters" | "fields"> {
  kind: keyof typeof KINDS;
  selected: string[];
  onDone(): void;
}

/** Purges or resolves the selected keys, or else all that the filters match. */
export function InBulk({ kind, onDone, ...list }: BulkProps) {
  const { call, icon, title, words, effect, spared, extra } = KINDS[kind];
  const change = useOpsMutation(call, { success: ({ count }) => `${humanize(words.done)} ${plural(count, "key")}` });
  const isNarrowed = list.selected.length > 0 || Object.keys(list.filters.values).length > 0;
  const trigger = (
    <Button icon={icon} disabled={!isNarrowed}>
      {words.verb} {list.selected.length > 0 ? "selected" : "matching"}
    </Button>
  );
  return (
    <span title={isNarrowed ? undefined : "First select the keys that you mean, or filter the list down to them"}>
      <BulkAction
        {...{ trigger, title, ...list }}
        description={spared}
        words={{ ...words, one: "key", many: "keys" }}
        danger
        count={(filter) => callOps(call, { ...extra, filter, dry_run: true })}
        onSubmit={(filter) => change.mutateAsync({ ...extra, filter }).then(onDone)}
      >
        {effect}
      </BulkAction>
    </span>
  );
}
