import { acrelens } from "./acrelens.ts";
import { agrovisio } from "./agrovisio.ts";
import { audin } from "./audin.ts";
import { openai } from "./openai.ts";
import { sellraze } from "./sellraze.ts";
import { standard } from "./standard.ts";
import { stripe } from "./stripe.ts";

export const CONTRACTS = { standard, stripe, openai, acrelens, sellraze, agrovisio, audin };
export type ContractName = keyof typeof CONTRACTS;
