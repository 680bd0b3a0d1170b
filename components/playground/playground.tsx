"use client";

import { BookOpen } from "lucide-react";
import { useQueryState } from "nuqs";
import { CustomerLink, type OpsOutput, RoleGate, useApis, useOps, useOpsMutation } from "@/components/ops";
import { ButtonLink, Callout, Empty, Loaded, Money, Page, Select, toast } from "@/components/ui";
import { Answers, type Sending } from "./answers";
import { type Draft, RequestForm } from "./request-form";
import { useKept } from "./use-kept";

const MAX_SENDINGS = 20;

export function Playground() {
  const all = useApis();
  const apis = all.map(({ name }) => name);
  const [api, setApi] = useQueryState("api", { defaultValue: apis[0] ?? "" });
  const chooser = apis.length > 1 && (
    <Select
      aria-label="API"
      options={apis}
      value={api}
      onChange={({ target }) => setApi(target.value)}
      className="w-44"
    />
  );
  return (
    <Page
      title="Playground"
      description="Real requests through the gateway, as the API's trial customer. Send one twice, change it, or send ten at once."
      actions={
        <>
          {chooser}
          {all.some(({ name, reference }) => name === api && reference) && (
            <ButtonLink icon={BookOpen} href={`/reference/${api}`} target="_blank">
              API reference
            </ButtonLink>
          )}
        </>
      }
    >
      <RoleGate
        least="operator"
        fallback={<Empty title="This needs the operator role">Its requests run real work.</Empty>}
      >
        <Bench key={api} api={api} />
      </RoleGate>
    </Page>
  );
}

function Bench({ api }: { api: string }) {
  const setup = useOps("GET /playground", { api });
  const send = useOpsMutation("POST /playground");
  const [sendings, setSendings] = useKept<Sending[]>(`${api} answers`, () => []);

  const onSend = (draft: Draft, copies: number) =>
    send.mutate(
      { api, ...draft, copies },
      {
        onSuccess({ answers }) {
          if (answers.length === 0) toast("That was sent already, but its answer was lost. It is in the request log.");
          else setSendings((earlier) => [{ draft, answers }, ...earlier].slice(0, MAX_SENDINGS));
        },
      },
    );

  return (
    <Loaded query={setup}>
      {(data) => (
        <div className="grid grid-cols-1 items-start gap-4 md:grid-cols-2">
          <RequestForm {...data} api={api} busy={send.isPending} onSend={onSend}>
            <Sender {...data} />
          </RequestForm>
          <Answers api={api} customer={data.customer_id} sendings={sendings} />
        </div>
      )}
    </Loaded>
  );
}

function Sender({ customer_id: id, own_credentials }: OpsOutput<"GET /playground">) {
  const { data: customer } = useOps("GET /customers/:id", { id: id ?? "" }, { enabled: id !== null });
  return (
    <>
      <p className="text-muted text-xs">
        {customer ? (
          <>
            Sent as{" "}
            <span className="underline">
              <CustomerLink id={customer.id} name={customer.name} />
            </span>
            , on the {customer.plan} plan, with a balance of <Money amount={customer.balance} api={customer.api} />.
          </>
        ) : (
          id === null && "The first request creates this API's trial customer."
        )}
      </p>
      {own_credentials && (
        <Callout>
          This API checks credentials of its own, and the playground sends none. A backend sees the trial customer in{" "}
          <code>Oncegate-Customer</code>.
        </Callout>
      )}
    </>
  );
}
