import { standard } from "./standard.ts";

export const CONTRACTS = { standard };
export type ContractName = keyof typeof CONTRACTS;
