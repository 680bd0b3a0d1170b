import { expect, test } from "vitest";
import { Shares } from "../runtime/shares/shares.ts";
import { Ticket } from "../runtime/shares/ticket.ts";
import { joinShare } from "./call.ts";

test("a call is paced only on a new connection, and while many of its own customer's are unanswered", () => {
  const shares = new Shares();
  function open(owner, isFirstOnConnection = true) {
    const ticket = new Ticket(shares);
    ticket.enter();
    joinShare({ ticket, api: { name: "shop" }, incoming: { isFirstOnConnection } }, owner);
    return ticket;
  }
  const burst = Array.from({ length: 20 }, () => open("busy"));
  expect(burst.map(({ isInBurst }) => isInBurst)).toEqual([...Array(16).fill(false), ...Array(4).fill(true)]);
  expect([open("busy", false).isInBurst, open("neighbour").isInBurst]).toEqual([false, false]);

  for (const ticket of burst) ticket.markAnswered();
  expect(open("busy").isInBurst).toBe(false);
  for (const ticket of burst) ticket.leave();
  expect(Array.from({ length: 15 }, () => open("busy")).at(-1).isInBurst).toBe(true);
});
