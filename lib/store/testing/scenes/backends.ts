import { now } from "./fixtures.ts";

export const BACKENDS = {
  recordTargetChange: [
    ["recordTargetChange", { api: "shop", url: "u", state: "down", reason: "r", node: "n", at: now }],
  ],
};
