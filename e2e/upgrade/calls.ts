const FORM = { "content-type": "application/x-www-form-urlencoded" };

/** The calls that succeeded under 0.1.0, each with its name as its idempotency key. */
export const SUCCEEDED = {
  json: ["POST /orders?gift=1", { body: { item: "thé", sizes: [1, 2.5] } }],
  form: ["POST /orders", { body: "item=tea&note=a+b", headers: FORM }],
  "large answer": ["POST /exports", { body: {} }],
  once: ["POST /imports", { body: { file: "a.csv" } }],
};
