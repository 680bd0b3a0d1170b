export { recordNode, removeNode } from "../../../db/queries/nodes.ts";
