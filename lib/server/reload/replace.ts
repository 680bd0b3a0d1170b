import { type Config, SetupError } from "../../base/config/resolve.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import type { Store } from "../../store/store.ts";
import { hostConfig } from "../host.ts";

/** Puts a config in force for all that starts from now on, or throws and changes nothing. */
export async function replaceConfig(runtime: Runtime, config: Config): Promise<void> {
  await assertPlansExist(runtime.store, config);
  runtime.config = hostConfig(runtime, config, runtime.config);
  for (const { backend } of runtime.config.apis) for (const { probe } of backend?.targets ?? []) probe.start();
  runtime.loop.wake("heartbeat");
}

export async function assertPlansExist(store: Store, config: Config): Promise<void> {
  for (const { api: name, plan, customers } of await store.read.plansInUse()) {
    const api = config.apis.find((api) => api.name === name);
    if (!api || Object.hasOwn(api.plans, plan)) continue;
    throw new SetupError(
      `The API "${name}" has no plan "${plan}" in the config, but ${customers} of its customers ` +
        `${customers === 1 ? "is" : "are"} on it. Put the plan back, move them to another, and then remove it.`,
    );
  }
}
