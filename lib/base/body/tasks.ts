import { withMembers } from "../http/json-text.ts";
import { asJson } from "./as-json.ts";
import { digestBody } from "./digest.ts";
import { cutJson } from "./json-pieces.ts";

/** The work that grows with a body and cannot be done in short steps. Each takes and gives plain data, so any thread can do it. */
export const BODY_TASKS = { digestBody, cutJson, asJson, withMembers };

export type TaskName = keyof typeof BODY_TASKS;
export type TaskArgs<Name extends TaskName> = Parameters<(typeof BODY_TASKS)[Name]>[0];
export type TaskResult<Name extends TaskName> = Awaited<ReturnType<(typeof BODY_TASKS)[Name]>>;

export function doTask<Name extends TaskName>(name: Name, args: TaskArgs<Name>): Promise<TaskResult<Name>> {
  return new Promise((resolve) => resolve(BODY_TASKS[name](args as never) as TaskResult<Name>));
}
