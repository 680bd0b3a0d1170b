"use client";

import { Command } from "cmdk";
import {
  ArrowLeftRight,
  Building2,
  KeyRound,
  ListChecks,
  LockKeyhole,
  type LucideIcon,
  ReceiptText,
  ScrollText,
  Webhook,
} from "lucide-react";
import { useRouter } from "next/navigation";
import { type KeyboardEvent, useState } from "react";
import { type OpsItem, useOps } from "@/components/ops";
import { useSections } from "@/components/shell/navigation";
import { Callout, cx, Kbd, pagePath, pathOfId, useDebounced } from "@/components/ui";
import { MENU } from "@/components/ui/menu";
import { excerpt } from "./excerpt";

type Hit = OpsItem<"GET /search">;

interface Result {
  key: string;
  icon: LucideIcon;
  label: string;
  detail?: string;
  kind: string;
  href: string;
}

const KINDS: Record<Hit["type"], Pick<Result, "kind" | "icon">> = {
  request: { kind: "Request", icon: ArrowLeftRight },
  idempotency_key: { kind: "Idempotency key", icon: KeyRound },
  job: { kind: "Job", icon: ListChecks },
  customer: { kind: "Customer", icon: Building2 },
  api_key: { kind: "API key", icon: LockKeyhole },
  ledger_entry: { kind: "Ledger entry", icon: ReceiptText },
  webhook_endpoint: { kind: "Webhook endpoint", icon: Webhook },
  webhook_delivery: { kind: "Webhook delivery", icon: Webhook },
  audit_entry: { kind: "Audit entry", icon: ScrollText },
};

const toResult = ({ type, id, label, detail, customer_id, customer_name }: Hit): Result => ({
  ...KINDS[type],
  key: id,
  label,
  detail: [detail, type !== "customer" && customer_name].filter(Boolean).join(" · "),
  href: pathOfId(id) ?? pathOfId(customer_id ?? "") ?? pagePath(""),
});

export function Palette({ onDone }: { onDone(): void }) {
  const router = useRouter();
  const [text, setText] = useState("");
  const q = excerpt(text.trim());
  const settled = useDebounced(q) === q;
  const search = useOps("GET /search", { q }, { enabled: settled && q !== "", refreshMs: false });

  const pages = useSections()
    .flatMap(({ destinations }) => destinations)
    .filter(({ label }) => label.toLowerCase().includes(q.toLowerCase()))
    .map(({ page, label, icon }): Result => ({ key: `/${page}`, icon, label, kind: "Page", href: pagePath(page) }));
  const results = [...pages, ...(search.data?.data.map(toResult) ?? [])];
  const waiting = q !== "" && search.isPending;

  function open(result: Result | undefined) {
    if (!result) return;
    router.push(result.href);
    onDone();
  }

  // Whoever pastes an ID presses Enter before the answer has come.
  async function onKeyDown({ key }: KeyboardEvent) {
    if (key !== "Enter" || !waiting || results.length > 0) return;
    const { data } = await search.refetch({ cancelRefetch: false });
    if (!data?.notice) open(data?.data.map(toResult)[0]);
  }

  return (
    <Command label="Search" shouldFilter={false} loop vimBindings={false} onKeyDown={onKeyDown}>
      <Command.Input
        value={text}
        onValueChange={setText}
        placeholder="Paste an ID, an idempotency key or a whole error, or type a name"
        className={cx(MENU.input, "h-12 px-4 text-base")}
      />
      <div role="status">
        {search.data?.notice && (
          <div className="p-2">
            <Callout tone="warn">{search.data.notice.message}</Callout>
          </div>
        )}
        {results.length === 0 && !search.data?.notice && (
          <p className={cx(MENU.note, "px-4")}>
            {waiting ? "Searching…" : (search.error?.message ?? "Nothing has that ID, idempotency key or name.")}
          </p>
        )}
      </div>
      <Command.List label="Results" className={cx(MENU.list, "max-h-[60dvh] p-2", results.length === 0 && "hidden")}>
        {results.map((result) => (
          <Command.Item
            key={result.key}
            value={result.key}
            onSelect={() => open(result)}
            className={cx(MENU.item, "gap-3")}
          >
            <result.icon className="text-muted" />
            <span className="min-w-0 flex-1">
              <span className="block truncate">{result.label}</span>
              <span className="block truncate text-muted text-xs">{result.detail}</span>
            </span>
            <span className="shrink-0 text-muted text-xs">{result.kind}</span>
          </Command.Item>
        ))}
      </Command.List>
      <p className="flex pointer-coarse:hidden items-center gap-1.5 border-t bg-canvas px-4 py-2 text-muted text-xs">
        <Kbd>↑</Kbd> <Kbd>↓</Kbd> to choose, <Kbd>Enter</Kbd> to open. In a table, <Kbd>j</Kbd> and <Kbd>k</Kbd> move.
      </p>
    </Command>
  );
}
