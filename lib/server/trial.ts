import type { Api } from "../base/config/api.ts";
import { curlCredential } from "../base/contracts/credentials.ts";
import { shellQuote } from "../base/util/shell.ts";
import { newApiKey, newCustomer, TRIAL } from "../domain/customers/customers.ts";
import type { Runtime } from "../runtime/runtime.ts";

/** Makes the trial customers that are missing, and returns a `curl` line for each of those. */
export async function startTrials({ config, store, clock }: Runtime, url: string) {
  const trials: { api: string; curl: string }[] = [];
  for (const api of config.apis.filter(({ identify }) => !identify)) {
    const customer = newCustomer(api, TRIAL, clock.now());
    const { row: apiKey, secret } = newApiKey(customer, clock.now());
    if (await store.write.enrol({ customer, apiKey })) trials.push({ api: api.name, curl: curlLine(api, url, secret) });
  }
  return trials;
}

function curlLine({ routes, mount, contract }: Api, url: string, secret: string): string {
  const plain = routes.filter((route) => !route.public && !/[:*]/.test(route.path));
  const post = plain.find(({ method, example }) => method === "POST" && example !== undefined);
  const path = (post ?? plain.find(({ method }) => method === "GET"))?.path ?? "/";
  const words = ["curl", "-i", url + mount + path, ...curlCredential(contract.credentials[0] ?? "bearer", secret)];
  if (post)
    words.push(
      "-H",
      "Idempotency-Key: first-try",
      "-H",
      "Content-Type: application/json",
      "-d",
      JSON.stringify(post.example),
    );
  return words.map(shellQuote).join(" ");
}
