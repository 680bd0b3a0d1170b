import { expect, test } from "vitest";
import { Shares } from "../runtime/shares/shares.ts";
import { Ticket } from "../runtime/shares/ticket.ts";
import { joinShare } from "./call.ts";

test("a call on a new connection is paced while many of its customer's are unanswered, or streaming beside another's", () => {
  const shares = new Shares();
  function open(owner, isFirstOnConnection = true) {
    const ticket = new Ticket(shares);
    ticket.enter();
    joinShare({ ticket, api: { name: "shop" }, incoming: { isFirstOnConnection }, began: 0 }, owner);
    return ticket;
  }
  const burst = Array.from({ length: 20 }, () => open("busy"));
  expect(burst.map(({ isInBurst }) => isInBurst)).toEqual([...Array(16).fill(false), ...Array(4).fill(true)]);
  expect(open("busy", false).isInBurst).toBe(false);

  for (const ticket of burst) ticket.markAnswered();
  expect([open("busy"), open("neighbour"), open("busy")].map(({ isInBurst }) => isInBurst)).toEqual([
    false,
    false,
    true,
  ]);
  for (const ticket of burst) ticket.leave();
  expect(open("busy").isInBurst).toBe(false);
});

test("calls on open connections take turns past 64 unanswered, and only while another customer is calling", () => {
  const shares = new Shares();
  const isPaced = (owner, began) => {
    const ticket = new Ticket(shares);
    ticket.enter();
    return joinShare({ ticket, api: { name: "shop" }, incoming: {}, began }, owner) !== undefined;
  };
  const paced = (count, owner, began) =>
    Array.from({ length: count }, () => isPaced(owner, began)).filter(Boolean).length;
  expect([paced(100, "a", 0), paced(1, "b", 0), paced(10, "a", 0), paced(10, "a", 2000)]).toEqual([0, 0, 10, 0]);
  expect([paced(100, "unknown", 2000), paced(10, "a", 2000)]).toEqual([0, 0]);
  expect([paced(1, "a", 2000), paced(70, "b", 2000)]).toEqual([0, 7]);
});
