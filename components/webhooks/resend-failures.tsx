"use client";

import { Send } from "lucide-react";
import type { ComponentProps } from "react";
import { callOps, useOpsMutation } from "@/components/ops";
import { BulkAction, Button, plural } from "@/components/ui";

const CALL = "POST /webhook-deliveries/resend";
const WORDS = { verb: "Resend", done: "resent", one: "delivery", many: "deliveries" };

export function ResendFailures(list: Pick<ComponentProps<typeof BulkAction>, "filters" | "fields">) {
  const resend = useOpsMutation(CALL, {
    success: ({ count, has_more }) =>
      `Resending ${plural(count, WORDS.one, WORDS.many)}${has_more ? ". More are left, so do this again" : ""}`,
  });
  return (
    <BulkAction
      {...list}
      trigger={<Button icon={Send}>Resend failures</Button>}
      title="Resend the failures in this list?"
      description="Those that have failed, or are waiting after a failure. Disabled endpoints are left out."
      words={WORDS}
      count={(filter) => callOps(CALL, { filter, dry_run: true })}
      onSubmit={(filter) => resend.mutateAsync({ filter })}
    >
      They go out again now, with the same event IDs.
    </BulkAction>
  );
}
