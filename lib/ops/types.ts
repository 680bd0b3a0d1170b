/** The ops API as types, for the dashboard. Nothing here exists at run time. */
import type { z } from "zod";
import type { Params } from "./call.ts";
import type { OPS_CALLS } from "./table.ts";

export type { Role } from "../../db/vocabulary.ts";
export type { Actor } from "../domain/operators/changes/change.ts";

type AnyCall = (typeof OPS_CALLS)[number];
type Calls = { [Call in AnyCall as Call["name"]]: Call };

/** Such as `"GET /customers/:id"`. */
export type OpsCallName = keyof Calls;
/** The values of the path's `:parameters`. */
export type OpsParams<Name extends OpsCallName> = Params<Name>;
/** The query of a GET or a DELETE, and otherwise the JSON body. */
export type OpsInput<Name extends OpsCallName> = z.input<Calls[Name]["input"]>;
export type OpsOutput<Name extends OpsCallName> = z.output<Calls[Name]["output"]>;
/** One item of a list. */
export type OpsItem<Name extends OpsCallName> = OpsOutput<Name> extends { data: (infer Item)[] } ? Item : never;
