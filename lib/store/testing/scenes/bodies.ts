import { DAY } from "../../../base/util/time.ts";
import { answer, claim, claimed, customerId, effects, lease, now } from "./fixtures.ts";

const body = { id: "body_A", length: 3 };
const written = ["putBodyPart", { customerId, body, number: 0, bytes: new Uint8Array([0, 1, 255]), now }];
const naming = (command, args) => ["withLargeBody", { customerId, body, command, args, now }];
const ending = { state: "completed", uncertain: false, answer: { ...answer, body }, effects, log: null };

export const BODIES = {
  putBodyPart: [written],
  "withLargeBody for a claim": [written, naming("claim", claim({ requestBody: body }))],
  "withLargeBody for a settling": [claimed, written, naming("settle", { ...lease, now, ...ending })],
  sweepBodies: [written, ["sweepBodies", { now: now + DAY }]],
};
