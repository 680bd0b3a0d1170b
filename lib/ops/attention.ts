import type { Item } from "../domain/attention/list.ts";
import { recountAttention } from "../runtime/recount.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { catchUpLog } from "./scan.ts";

/** The list as of this moment; or, while the store takes no writes, as it last was. */
export async function currentAttention(runtime: Runtime): Promise<Item[]> {
  await catchUpLog(runtime, true);
  await recountAttention(runtime).catch(() => {});
  return (await runtime.store.read.readAttention()).items;
}
