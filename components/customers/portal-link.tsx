"use client";

import { ExternalLink, Link2 } from "lucide-react";
import { useActor, useApis, useOpsMutation } from "@/components/ops";
import { Button, CodeBlock, CopyButton, Dialog, Form } from "@/components/ui";
import type { OfCustomer } from "./types";

/** For an operator, where the customer's API has a portal. */
export function PortalLink({ customer }: OfCustomer) {
  const hasPortal = useApis().find(({ name }) => name === customer.api)?.portal;
  if (!hasPortal || customer.disabled) return null;
  return (
    <Dialog
      trigger={<Button icon={Link2}>Portal link</Button>}
      title="Portal link"
      description={`Whoever opens it is signed in as ${customer.name}, and can manage its API keys. It works once, within 15 minutes.`}
    >
      {(close) => <NewLink id={customer.id} close={close} />}
    </Dialog>
  );
}

function NewLink({ id, close }: { id: string; close(): void }) {
  const create = useOpsMutation("POST /customers/:id/portal-links");
  const visit = useOpsMutation("POST /customers/:id/portal-links");
  // A link in the operator's own name, so that the audit log does not put its changes down to the customer.
  const user = useActor()?.name;
  const open = () => visit.mutate({ id, user }, { onSuccess: ({ url }) => window.open(url, "_blank", "noopener") });
  const url = create.data?.url;
  if (!url) {
    return (
      <Form action="Create link" onCancel={close} onSubmit={() => create.mutateAsync({ id })}>
        <Button icon={ExternalLink} busy={visit.isPending} onClick={open} className="justify-self-start">
          Open the portal myself
        </Button>
      </Form>
    );
  }
  return (
    <>
      <CodeBlock text={url} label="link" />
      <CopyButton variant="primary" text={url} className="justify-self-end">
        Copy portal link
      </CopyButton>
    </>
  );
}
