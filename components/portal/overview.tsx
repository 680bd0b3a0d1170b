"use client";

import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { ExpiringList } from "@/components/billing/credit-summary";
import { ButtonLink, Callout, Loaded, Meter, Money, Page, useMoney } from "@/components/ui";
import { type Output, portalPage, useRead, useVisit } from "./data";
import { Limits } from "./limits";
import { RetryBugNote } from "./retry-bugs";
import { Spending } from "./spending";

type Account = Output<"GET /account">;

export function Overview() {
  const query = useRead("GET /account");
  const [bug] = useRead("GET /retry-bugs", {}, { refreshMs: 60_000 }).data?.data ?? [];
  const plan = query.data && `You are on the ${query.data.plan} plan.`;
  return (
    <Page title="Overview" description={plan ?? "\u00a0"}>
      <Loaded query={query}>
        {(account) => (
          <>
            <Warning account={account} />
            <div className="grid grid-cols-1 gap-4 md:auto-cols-fr md:grid-flow-col md:grid-cols-none">
              <Balance account={account} />
              <ThisMonth account={account} />
              {account.expiring.length > 0 && (
                <Figure label="Credit that expires">
                  <ExpiringList credit={account} />
                  <p className="text-muted text-xs">What expires soonest is spent first.</p>
                </Figure>
              )}
            </div>
            {bug && <RetryBugNote bug={bug} />}
            <Spending />
            <Limits account={account} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Figure({
  label,
  value,
  action,
  children,
}: {
  label: string;
  value?: ReactNode;
  action?: ReactNode;
  children: ReactNode;
}) {
  return (
    <section
      aria-label={label}
      className="grid min-w-0 grid-cols-1 content-start gap-2 rounded-lg border bg-surface p-5"
    >
      <div className="flex h-5 items-center justify-between gap-2">
        <h2 className="font-medium text-muted">{label}</h2>
        {action}
      </div>
      {value && <p className="wrap-anywhere font-semibold text-3xl tracking-tight *:whitespace-normal">{value}</p>}
      {children}
    </section>
  );
}

function Balance({ account: { api, balance, reserved, billing, allowance } }: { account: Account }) {
  const { top_up_url: topUp } = useVisit();
  const money = useMoney();
  const notes = [
    reserved > 0 && `${money(reserved, api)} of it is reserved for work under way.`,
    allowance > 0 && `Your plan adds ${money(allowance, api)} each month.`,
    billing === "postpaid"
      ? "It may go below zero, and you are billed for that."
      : reserved + allowance === 0 && "Calls are paid from it when they succeed.",
  ];
  const action = topUp && (
    <ButtonLink variant="primary" size="sm" icon={Plus} href={topUp}>
      Top up
    </ButtonLink>
  );
  return (
    <Figure label="Balance" value={<Money amount={balance} api={api} />} action={action}>
      <p className="text-muted text-xs">{notes.filter(Boolean).join(" ")}</p>
    </Figure>
  );
}

function ThisMonth({ account: { api, spent, reserved, spend_limit: limit } }: { account: Account }) {
  const money = useMoney();
  const action = (
    <ButtonLink size="sm" href={portalPage("billing")}>
      Statement
    </ButtonLink>
  );
  return (
    <Figure label="Spent this month" value={<Money amount={spent} api={api} />} action={action}>
      {limit !== null && <Meter label="Spend against the limit" value={spent + reserved} max={limit} text={null} />}
      <p className="text-muted text-xs">
        {limit === null
          ? "Months are in UTC."
          : `${money(Math.max(0, limit - spent - reserved), api)} left of a limit of ${money(limit, api)}.`}
      </p>
    </Figure>
  );
}

function Warning({ account }: { account: Account }) {
  const { api, billing, balance, reserved, spent, spend_limit: limit, low_balance: low } = account;
  const money = useMoney();
  if (limit !== null && spent + reserved >= limit) {
    return (
      <Callout tone="bad" title="The spend limit is reached">
        Priced calls are refused until the month ends, or the limit of {money(limit, api)} is raised.
      </Callout>
    );
  }
  // An account that has never been charged may be on an API with no prices.
  if (billing === "prepaid" && (balance < 0 || (balance <= reserved && spent > 0))) {
    return (
      <Callout tone="bad" title="The credit is used up">
        Priced calls are refused until there is more.
      </Callout>
    );
  }
  return low !== null && balance < low && <Callout tone="warn" title={`The balance is below ${money(low, api)}`} />;
}
