export { expiredOperations, lapsedOperations } from "../../../db/queries/operations.ts";
