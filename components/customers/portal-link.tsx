"use client";

import { ExternalLink, Link2 } from "lucide-react";
import { useApis, useOpsMutation } from "@/components/ops";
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
  const url = create.data?.url;
  if (!url) return <Form action="Create link" onCancel={close} onSubmit={() => create.mutateAsync({ id })} />;
  return (
    <>
      <CodeBlock text={url} label="link" />
      <div className="flex justify-end gap-2">
        <Button icon={ExternalLink} onClick={() => window.open(url, "_blank", "noopener")}>
          Open it myself
        </Button>
        <CopyButton variant="primary" text={url}>
          Copy portal link
        </CopyButton>
      </div>
    </>
  );
}
