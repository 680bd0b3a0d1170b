"use client";

import { useQuery } from "@tanstack/react-query";
import { Send } from "lucide-react";
import { useState } from "react";
import { CustomerName, callOps, useOpsMutation } from "@/components/ops";
import { Button, Callout, Dialog, Field, Form, plural, Select, shortId } from "@/components/ui";
import { DAY, HOUR, iso } from "@/lib/base/util/time";

/** The page's filters that narrow it. */
interface Scope {
  api?: string;
  customer?: string;
  endpoint?: string;
}

const SPANS = [
  { value: `${HOUR}`, label: "The last hour" },
  { value: `${DAY}`, label: "The last 24 hours" },
  { value: `${7 * DAY}`, label: "The last 7 days" },
  { value: `${30 * DAY}`, label: "The last 30 days" },
];

const deliveries = (count: number) => plural(count, "delivery", "deliveries");

export function ResendFailures(scope: Scope) {
  return (
    <Dialog
      trigger={<Button icon={Send}>Resend failures</Button>}
      title="Resend failures"
      description="Deliveries that have failed, or are waiting after a failure, go out again now with the same event IDs. Disabled endpoints are left out."
    >
      {(close) => <ResendForm scope={scope} close={close} />}
    </Dialog>
  );
}

function ResendForm({ scope, close }: { scope: Scope; close(): void }) {
  const [openedAt] = useState(Date.now);
  const [spanMs, setSpanMs] = useState(DAY);
  const args = { ...scope, since: iso(openedAt - spanMs) };
  const { data, error } = useQuery({
    queryKey: ["failures to resend", args],
    queryFn: () => callOps("POST /webhook-deliveries/resend", { ...args, dry_run: true }),
  });
  const resend = useOpsMutation("POST /webhook-deliveries/resend", {
    success: ({ count, has_more }) =>
      `Resending ${deliveries(count)}${has_more ? ". More are left, so do this again" : ""}`,
  });

  return (
    <Form
      action={data?.count ? `Resend ${deliveries(data.count)}` : "Resend"}
      disabled={!data?.count}
      onCancel={close}
      onSubmit={() => resend.mutateAsync(args).then(close)}
    >
      <Field label="Failed within" hint={<Narrowing {...scope} />}>
        <Select options={SPANS} value={spanMs} onChange={(event) => setSpanMs(Number(event.target.value))} />
      </Field>
      {error && <Callout tone="bad">{error.message}</Callout>}
      {data?.count === 0 && <Callout tone="neutral">There is nothing to resend from that time.</Callout>}
    </Form>
  );
}

function Narrowing({ api, customer, endpoint }: Scope) {
  if (endpoint) return `Only to the endpoint ${shortId(endpoint)}.`;
  if (!customer) return api ? `For all customers of ${api}.` : "For all customers.";
  return (
    <>
      Only for <CustomerName id={customer} />.
    </>
  );
}
