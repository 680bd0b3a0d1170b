"use client";

import type { ReactNode } from "react";
import { Checkbox, Dialog, Field, Input, SecretForm } from "@/components/ui";
import type { WebhookEvent } from "@/lib/ops/vocabulary";

interface NewEndpointProps {
  trigger: ReactNode;
  /** Which addresses are allowed. */
  hint: string;
  events: readonly WebhookEvent[];
  create(args: { url: string; events: WebhookEvent[] }): Promise<{ secret?: string }>;
}

export function NewEndpoint({ trigger, hint, events, create }: NewEndpointProps) {
  const submit = ({ url = "", ...ticked }: Record<string, string>) =>
    create({ url, events: events.filter((event) => ticked[event]) });
  return (
    <Dialog trigger={trigger} title="Add a webhook endpoint">
      {(close) => (
        <SecretForm label="signing secret" action="Add endpoint" close={close} create={submit}>
          <Field label="URL" hint={hint}>
            <Input name="url" type="url" placeholder="https://example.com/webhooks" required />
          </Field>
          <fieldset>
            <legend className="mb-1 font-medium">Events</legend>
            {events.map((event) => (
              <Checkbox key={event} name={event} label={<code>{event}</code>} defaultChecked />
            ))}
          </fieldset>
        </SecretForm>
      )}
    </Dialog>
  );
}
