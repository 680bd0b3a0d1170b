// Oncegate beside its own plain figure.
import { FIRST_CALLS, type Traffic } from "../load.ts";
import { type OncegateOptions, startOncegate } from "../servers/oncegate.ts";
import { type Case, compare, under } from "./case.ts";

export const PRICED_CALLS: Traffic = { ...FIRST_CALLS, path: "/v1/priced-orders" };

function variant(name: string, title: string, traffic: Traffic, setUp: OncegateOptions = {}): Case {
  const contenders = [
    { name: title, sample: under(traffic, () => startOncegate(setUp)) },
    { name: "Plain first calls", sample: under(FIRST_CALLS, startOncegate), target: 0.8 },
  ];
  return { name, title, run: (options) => compare(contenders, options) };
}

export const priced = variant("priced", "Priced calls, all on one customer", PRICED_CALLS);
export const customers = variant("customers", "10,000 customers", FIRST_CALLS, { customers: 10_000 });
export const redis = variant("redis", "Redis counters", FIRST_CALLS, { redis: true });
