import type { Api, Plan } from "../base/config/api.ts";
import { CREDENTIALS } from "../base/contracts/credentials.ts";
import type { Contract } from "../base/contracts/types.ts";
import { formatAmount } from "../base/util/amounts.ts";
import { errorName } from "./retries.ts";
import type { Block, Topic } from "./types.ts";
import { code, either, headerName, listed, sentences, span } from "./words.ts";

export type Plans = [name: string, plan: Plan][];

export const namesOf = (plans: Plans, kind: "pools" | "quotas") => [
  ...new Set(plans.flatMap(([, plan]) => Object.keys(plan[kind]))),
];

const ABOUT_COMMANDS =
  "Each route below has a `curl` command. Put your credential in the variable `API_KEY` first, and a path's `:id` in `THE_ID`.";

export function authenticationTopic({ contract, authenticate, routes }: Api): Topic {
  const places = either(contract.credentials.map((place) => code(CREDENTIALS[place].line("<API key>"))));
  const how = authenticate
    ? "Send the credential that this API's provider gave you."
    : `Send your API key as ${places}.`;
  const refusal = `Without one that is valid, a call gets ${errorName(contract, "unauthorized")}.`;
  const scopes =
    !authenticate &&
    routes.some(({ scope }) => scope) &&
    `An API key with scopes may call only the routes that name one of them, and otherwise gets ${errorName(contract, "forbidden")}.`;
  return { id: "authentication", title: "Authentication", blocks: [sentences(how, refusal, scopes), ABOUT_COMMANDS] };
}

export function limitsTopic({ contract }: Api, plans: Plans, limitHeaders: Record<string, string>): Topic {
  const hasPools = namesOf(plans, "pools").length > 0;
  const hasQuotas = namesOf(plans, "quotas").length > 0;
  const capped = plans.some(([, plan]) => plan.concurrency);
  const blocks: Block[] = [hasPools ? rateRules(contract, plans, limitHeaders) : "This API has no rate limit."];
  if (!hasPools && !hasQuotas && !capped) return { id: "limits", title: "Limits", blocks };

  const table = limitsTable(plans.filter(([, plan]) => plan.listed));
  if (table) blocks.push(table);
  blocks.push(
    sentences(
      hasQuotas && "A quota caps what an account may have or use. Only a success counts against it.",
      capped &&
        `A call beyond those that may run at once gets ${errorName(contract, "rate_limited")}. Jobs do not count.`,
      table ? "Your own account's limits may differ from these." : "The limits depend on your account's plan.",
    ),
  );
  return { id: "limits", title: "Limits", blocks };
}

/** Null if these plans limit nothing. */
function limitsTable(plans: Plans): Block | null {
  const pools = namesOf(plans, "pools");
  const quotas = namesOf(plans, "quotas");
  const capped = plans.some(([, plan]) => plan.concurrency);
  if (pools.length + quotas.length === 0 && !capped) return null;
  return {
    columns: [
      "Plan",
      ...pools.map((name) => `${name} pool`),
      ...quotas.map((name) => `${name} quota`),
      ...(capped ? ["At once"] : []),
    ],
    rows: plans.map(([name, plan]) => [
      name,
      ...pools.map((pool) => poolCell(plan.pools[pool])),
      ...quotas.map((quota) => quotaCell(plan.quotas[quota])),
      ...(capped ? [`${plan.concurrency ?? "–"}`] : []),
    ]),
  };
}

function rateRules(contract: Contract, plans: Plans, limitHeaders: Record<string, string>): string {
  const { window, per } = contract.limits;
  const bursts = plans.some(([, plan]) => Object.values(plan.pools).some(({ burst }) => burst !== null));
  const headers = Object.keys(limitHeaders).map((name) => code(headerName(name)));
  return sentences(
    `Each route counts against one pool, for each ${per === "apiKey" ? "API key" : "account"},`,
    window === "fixed" ? "in windows that are aligned to the clock." : "in a sliding window.",
    bursts && "A burst limit also caps each second.",
    `Replays and errors count too. A call over the limit gets ${errorName(contract, "rate_limited")}, and is not counted.`,
    plans.some(([, plan]) => Object.values(plan.pools).some(({ counts }) => counts)) &&
      "A pool of quantities, such as tokens, takes each new call's estimate too, and is corrected when the call ends.",
    headers.length > 0 && `Answers say where you stand in ${listed(headers)}.`,
  );
}

const amountOf = ({ limit, counts }: { limit: number; counts?: string[] }) =>
  `${limit.toLocaleString("en")}${counts ? ` of ${counts.map(code).join(" + ")}` : ""}`;

function poolCell(pool: Plan["pools"][string] | undefined): string {
  if (!pool) return "–";
  const rate = `${amountOf(pool)} per ${span(pool.windowMs).replace(/^1 /, "")}`;
  return pool.burst === null ? rate : `${rate}, burst ${pool.burst}`;
}

const quotaCell = (quota: Plan["quotas"][string] | undefined) =>
  quota ? `${amountOf(quota)}${quota.monthly ? " per month (UTC)" : ""}` : "–";

export function chargesTopic({ contract, unit }: Api, plans: Plans): Topic {
  const prepaid = plans.some(([, plan]) => plan.billing === "prepaid");
  const units =
    unit === "credits" ? "credits" : `units of ${(10 ** -unit.decimals).toFixed(unit.decimals)} ${unit.currency}`;
  const text = sentences(
    "A route's price is set aside when the call starts, and charged only if it succeeds. Errors and replays are free.",
    `\`X-Credits-Charged\` says what a call was charged, in ${units}.`,
    prepaid && `A call that a prepaid balance does not cover gets ${errorName(contract, "insufficient_credits")}.`,
    `A call that would pass the account's monthly spend limit gets ${errorName(contract, "spend_limit_reached")}.`,
  );
  const terms = plans.flatMap(([name, { allowance, spendLimit }]) => [
    allowance
      ? `The ${code(name)} plan includes ${formatAmount(allowance, unit)} each UTC month, which expire with it.`
      : "",
    spendLimit === undefined ? "" : `The ${code(name)} plan's spend limit is ${formatAmount(spendLimit, unit)}.`,
  ]);
  return { id: "charges", title: "Charges", blocks: [text, sentences(...terms)].filter(Boolean) };
}

export function jobsTopic({ contract, builtins }: Api): Topic {
  const blocks = [
    sentences(
      "A route that starts a job answers 202 with the job's document. Poll its `poll_url`, a path on this host, until",
      "`status` is `completed`, `failed` or `cancelled`; then read `result` or `error`.",
      "A job is charged when it completes. Until it starts, `POST <poll_url>/cancel` cancels it.",
      `It is kept for ${span(contract.ms.jobKeep)}.`,
      `A replay of the 202 shows the job as it ${contract.replay.job === "current" ? "is now" : "was then"}.`,
    ),
  ];
  if (typeof builtins.webhooks === "string") {
    blocks.push(
      sentences(
        `To be told when a job ends, register an endpoint with ${code(`POST ${builtins.webhooks}`)}.`,
        "The events are `job.completed`, `job.failed` and `job.cancelled`. Each has the body `{ type, timestamp, data }`,",
        "with the job's document as `data`, and is signed as Standard Webhooks specifies.",
        "An endpoint that names them also gets `balance.low`, when a charge leaves the balance low, and `limit.near`,",
        "at 80% of the month's spend limit or of a monthly quota.",
      ),
    );
  }
  return { id: "jobs", title: "Jobs", blocks };
}

export function clientTopic({ credentials, key }: Contract, baseUrl: string, referenceUrl: string): Topic {
  const methods = key.methods === "unsafe" ? ["POST", "PUT", "PATCH", "DELETE"] : key.methods;
  const options = [
    `baseUrl: ${JSON.stringify(baseUrl)}`,
    "apiKey: process.env.API_KEY",
    ...(credentials.includes("bearer") ? [] : [`credential: "${credentials[0]}"`]),
    ...(methods.join() === "POST" ? [] : [`keyedMethods: ${JSON.stringify(methods).replaceAll(",", ", ")}`]),
  ];
  const lines = ['import { createClient } from "./oncegate-client.mjs";', "", "const api = createClient({"];
  return {
    id: "client",
    title: "JavaScript client",
    blocks: [
      "This client follows these rules for you, in Node and in browsers. It is one file, with no dependencies.",
      { label: "client download", code: `curl -fsSo oncegate-client.mjs '${referenceUrl}/client.mjs'` },
      { label: "client set-up", code: [...lines, ...options.map((option) => `  ${option},`), "});"].join("\n") },
    ],
  };
}
