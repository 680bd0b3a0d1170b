import { hostname } from "node:os";

let started = 0;

/** The host and the process, and a number if the process has started a gateway before. */
export const nameNode = () => `${hostname()}:${process.pid}${++started > 1 ? `:${started}` : ""}`;
