"use client";

import { Search, SearchX } from "lucide-react";
import { useRouter } from "next/navigation";
import { type FormEvent, useState } from "react";
import { Charged, RequestLine } from "@/components/requests/cells";
import {
  Button,
  Card,
  type Column,
  DataTable,
  Empty,
  FilterBar,
  IdLink,
  Input,
  OutcomeBadge,
  optionsOf,
  Page,
  StatusCode,
  showRefusal,
  Time,
  useFilters,
} from "@/components/ui";
import { OUTCOMES } from "@/lib/ops/vocabulary";
import { call, type Item, type Output, portalPage, useApiKeyNames, useList, useRead } from "./data";
import { RetryBug } from "./retry-bugs";

const FOUND_COLUMNS: Column<Item<"GET /search">>[] = [
  { header: "Request", grow: true, cell: (request) => <RequestLine request={request} /> },
  {
    header: "Result",
    cell: ({ status, outcome }) => (
      <span className="inline-flex items-center gap-2">
        {status !== null && <StatusCode status={status} />}
        <OutcomeBadge outcome={outcome} status={status} />
      </span>
    ),
  },
  { header: "ID", cell: ({ id }) => <IdLink id={id} /> },
  { header: "Time", cell: ({ created_at }) => <Time at={created_at} /> },
];

const COLUMNS: Column<Item<"GET /requests">>[] = [
  ...FOUND_COLUMNS,
  { header: "Charged", align: "right", cell: (request) => <Charged request={request} /> },
];

const MATCHES = {
  id: "Requests with that ID",
  key: "Requests with that idempotency key",
  error: "Recent requests with that error",
};
const SHOWN_BUGS = 3;

const href = ({ id }: { id: string }) => portalPage(`requests/${id}`);

export function Requests() {
  const filters = useFilters(["outcome", "status", "route", "api_key", "operation", "since", "until"]);
  const list = useList("GET /requests", filters.values);
  const bugs = useRead("GET /retry-bugs", {}, { refreshMs: 60_000 }).data?.data ?? [];
  const given = (["route", "operation"] as const).filter(filters.given);
  const apiKeys = useApiKeyNames();
  const byKey = apiKeys.length > 0 ? [{ name: "api_key" as const, options: apiKeys }] : [];
  const empty = <Empty title={filters.active ? "No request matches these filters" : "No requests yet"} />;
  return (
    <Page title="Requests" description="Open any request to read what happened, what it cost and what to do.">
      <Lookup />
      {bugs.slice(0, SHOWN_BUGS).map((bug) => (
        <RetryBug key={bug.cause} bug={bug} example={[bug.request_id, "See the latest"]} />
      ))}
      <FilterBar
        filters={filters}
        fields={["since", { name: "outcome", options: optionsOf(OUTCOMES) }, "status", ...byKey, ...given]}
      />
      <DataTable label="Requests" columns={COLUMNS} {...{ list, href, empty }} />
    </Page>
  );
}

/** What is pasted stays out of the page's URL, since an error can come with a credential. */
function Lookup() {
  const router = useRouter();
  const [found, setFound] = useState<Output<"GET /search">>();
  const [busy, setBusy] = useState(false);

  async function submit(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const q = String(new FormData(event.currentTarget).get("q"));
    setBusy(true);
    const result = await call("GET /search", { q }).catch(showRefusal);
    setBusy(false);
    // The page of an operation's latest request lists its other calls.
    const [latest, ...others] = result?.data ?? [];
    const isOneStory = others.every(({ operation_id: id }) => id !== null && id === latest?.operation_id);
    if (latest && isOneStory && result?.matched_by !== "error") router.push(href(latest));
    else setFound(result ?? undefined);
  }

  return (
    <>
      <form method="post" aria-label="Explain a request" onSubmit={submit} className="flex gap-2">
        <Input
          name="q"
          required
          maxLength={4000}
          aria-label="A request ID, an idempotency key or an error"
          placeholder="Paste a request ID, an idempotency key or an error"
          onChange={() => setFound(undefined)}
          className="h-10 px-3"
        />
        <Button type="submit" variant="primary" icon={Search} busy={busy} className="h-10">
          Explain
        </Button>
      </form>
      {found && (
        <Card flush title={found.notice ? undefined : MATCHES[found.matched_by]}>
          <DataTable
            label="Matches"
            columns={FOUND_COLUMNS}
            rows={found.data}
            href={href}
            empty={
              <div role="status">
                <Empty icon={SearchX} title="Nothing was found">
                  {found.notice}
                </Empty>
              </div>
            }
          />
        </Card>
      )}
    </>
  );
}
