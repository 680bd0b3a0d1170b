import { client, type Gateway } from "./client.ts";
import { CUSTOMERS, type DemoCustomer } from "./customers.ts";
import type { Office } from "./office.ts";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
export const HISTORY_MS = Math.max(...CUSTOMERS.map(({ signedUpDaysAgo }) => signedUpDaysAgo)) * DAY;
/** How much real time it may take. On a slower machine the clock moves in longer steps, with fewer calls in all. */
const BUDGET_MS = 7000;
/** A customer with an `everySeconds` of 1 would take this many turns in an average working hour. */
const TURNS_PER_HOUR = 14;

export interface Member {
  customer: DemoCustomer;
  id: string;
  secret: string;
  /** How many it has taken. */
  turns: number;
}

/** A gateway whose clock can be moved on. */
export interface PastGateway extends Gateway {
  now(): number;
  skipTo(time: number): void;
  /** Runs the background work that is due, to its end. */
  settle(): Promise<void>;
}

/** Busy in Europe's working hours, quiet at night, and quieter at the weekend. */
function busyness(time: number): number {
  const date = new Date(time);
  const daylight = 0.65 - 0.5 * Math.cos(((date.getUTCHours() - 1) / 12) * Math.PI);
  return date.getUTCDay() % 6 === 0 ? 0.4 * daylight : daylight;
}

/** Lives through the weeks up to `end`: customers sign up and call, and the office does its daily rounds. */
export async function makeHistory(gateway: PastGateway, office: Office, end: number): Promise<Member[]> {
  const members: Member[] = [];
  const newcomers = CUSTOMERS.toSorted((a, b) => b.signedUpDaysAgo - a.signedUpDaysAgo);

  async function pause(ms: number) {
    const until = gateway.now() + ms;
    await new Promise(setImmediate);
    gateway.skipTo(until);
  }

  function takeTurns(member: Member, hours: number) {
    const { api, habit, everySeconds } = member.customer;
    const call = client(gateway, `/api/${api}`, member.secret);
    const length = Math.floor((hours * TURNS_PER_HOUR) / everySeconds + Math.random());
    return Array.from({ length }, () => habit({ call, n: member.turns++, pause }));
  }

  async function step(hours: number) {
    while (newcomers[0] && end - newcomers[0].signedUpDaysAgo * DAY <= gateway.now()) {
      const customer = newcomers.shift() as DemoCustomer;
      members.push({ customer, turns: 0, ...(await office.signUp(customer)) });
    }
    await Promise.all(members.flatMap((member) => takeTurns(member, hours)));
    await gateway.settle();
  }

  let toppedUpAt = gateway.now();
  async function dailyRounds() {
    await office.resolveHeldKeys();
    if (gateway.now() < toppedUpAt + 7 * DAY) return;
    toppedUpAt = gateway.now();
    for (const { id, customer } of members) if (customer.weeklyCredits) await office.topUp(id, customer.weeklyCredits);
  }

  const began = performance.now();
  const isLate = () => performance.now() - began > 2 * BUDGET_MS;
  for (let steps = 1, roundsAt = 0; gateway.now() < end - HOUR; steps++) {
    const spentMs = performance.now() - began;
    const stepsLeft = Math.max(10, (BUDGET_MS - spentMs) / (spentMs / steps || 1));
    const length = Math.min(isLate() ? DAY : 6 * HOUR, Math.max(HOUR, (end - gateway.now()) / stepsLeft));
    await step(Math.min(length / HOUR, 4) * busyness(gateway.now()));
    if (gateway.now() > roundsAt + DAY / 2 && gateway.now() < end - DAY / 2) {
      await dailyRounds();
      roundsAt = gateway.now();
    }
    gateway.skipTo(Math.min(end - HOUR, gateway.now() + length * (0.8 + 0.4 * Math.random())));
  }
  // The last hour has charts of its own, by the minute.
  for (let at = end - HOUR; at < end - MINUTE / 2; at += isLate() ? 10 * MINUTE : MINUTE) {
    gateway.skipTo(at);
    await step(0.12);
  }
  return members;
}
