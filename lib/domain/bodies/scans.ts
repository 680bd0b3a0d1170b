export { getBodyPart } from "../../../db/queries/bodies.ts";
