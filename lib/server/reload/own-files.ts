import { sep } from "node:path";

/** Whether a file is the config's own, and so is loaded afresh by a reload. Packages, and Oncegate's `dist`, are not. */
export const isOwnFile = (file: string, dist: string) =>
  !file.includes(`${sep}node_modules${sep}`) && !file.startsWith(dist + sep);
