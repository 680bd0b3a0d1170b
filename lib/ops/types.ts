/** The ops API as types, for the dashboard. Nothing here exists at run time. */
import type { TypesOf } from "./declare.ts";
import type { OPS_CALLS } from "./table.ts";

export type { Role } from "../../db/vocabulary.ts";
export type { Actor } from "../domain/operators/changes/change.ts";

export type OpsCalls = TypesOf<(typeof OPS_CALLS)[number]>;

/** Such as `"GET /customers/:id"`. */
export type OpsCallName = keyof OpsCalls;
/** The query of a GET or a DELETE, and otherwise the JSON body. */
export type OpsInput<Name extends OpsCallName> = OpsCalls[Name]["input"];
export type OpsOutput<Name extends OpsCallName> = OpsCalls[Name]["output"];
/** One item of a list. */
export type OpsItem<Name extends OpsCallName> = OpsCalls[Name]["item"];
