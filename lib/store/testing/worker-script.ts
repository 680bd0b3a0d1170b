/** The built thread, as the server runs it. The tests' global set-up builds it. */
export const WORKER_SCRIPT = new URL("../../../dist/worker.js", import.meta.url);
