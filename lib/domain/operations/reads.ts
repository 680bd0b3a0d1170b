export { lapsedOperations } from "../../../db/queries/operations.ts";
