export { listNodes } from "../../../db/queries/nodes.ts";
export { listPauses } from "../../../db/queries/pauses.ts";
