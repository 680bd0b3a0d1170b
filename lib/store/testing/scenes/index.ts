import { BACKENDS } from "./backends.ts";
import { BODIES } from "./bodies.ts";
import { CALLS } from "./calls.ts";
import { CREDIT } from "./credit.ts";
import { JOBS } from "./jobs.ts";
import { OPERATING } from "./operating.ts";
import { SYSTEM } from "./system.ts";

/**
 * Each scene is a list of `[command, args]`: the command under test, after those that make it do something. Every
 * write command must end one. `args` may be an async function of the store, to look up an ID. A third item says if the
 * command `repeats`, so that a second call rightly does more, or `refusesRepeat`, so that a second call rejects.
 */
export const SCENES = { ...BACKENDS, ...CALLS, ...BODIES, ...CREDIT, ...JOBS, ...OPERATING, ...SYSTEM };
