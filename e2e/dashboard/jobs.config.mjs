/** What the body asks for: to fail so many attempts, or to run until it is aborted. */
async function report({ body: { failures = 0, hang }, attempt, fail, progress, signal }) {
  if (attempt <= failures) fail(422, "insufficient_data", "No <b>imagery</b> yet.", { scenes: 0 });
  progress(40, "reading scenes");
  if (hang) await new Promise((resolve) => signal.addEventListener("abort", resolve));
  return { body: { hectares: 12.5, token: "t0p-secret" } };
}

const route = (job) => ({ price: 10, retrySafe: true, job, handler: report });

/** Waits so long that only an operator ends them, and one worker, so that a second job has to wait for it. */
export default {
  apis: [
    {
      name: "shop",
      plans: { free: { grant: 100 } },
      routes: {
        "POST /v1/reports": route({ type: "report", backoff: ["1h"] }),
        "POST /v1/exports": route({ type: "export", backoff: [] }),
      },
    },
  ],
  jobs: { concurrency: 1 },
  webhooks: { allowHosts: ["127.0.0.1"], backoff: ["1h"] },
};
