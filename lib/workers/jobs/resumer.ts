import type { Service } from "../../base/loop.ts";
import { SECOND } from "../../base/util/time.ts";
import type { Runtime } from "../../runtime/runtime.ts";

const BATCH = 200;
/** A job may be put aside just as its pause is lifted, by a node that has not heard yet. */
const LOOK_AGAIN_MS = 5 * SECOND;

/** Puts jobs back on the schedule once no pause holds them up. */
export function jobResumer({ store, directory, loop }: Runtime): Service {
  let last = { pauses: "", at: 0 };
  return {
    name: "job resumer",
    everyMs: SECOND,
    async run() {
      await directory.assertFit();
      const look = { pauses: directory.pauses.map(({ id }) => id).join(), at: performance.now() };
      // Looking passes over every job that is still paused, which may be many.
      if (look.pauses && look.pauses === last.pauses && look.at - last.at < LOOK_AGAIN_MS) return false;

      const jobs = await store.scan.resumableJobs({ limit: BATCH });
      await Promise.all(jobs.map((ids) => store.write.resumeJob(ids)));
      if (jobs.length > 0) loop.wake("jobs");
      if (jobs.length < BATCH) last = look;
      return jobs.length === BATCH;
    },
  };
}
