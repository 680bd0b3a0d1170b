export type {
  ApiConfig,
  Context,
  HandlerResult,
  Identity,
  JobConfig,
  ListOptions,
  OncegateConfig,
  PlanConfig,
  Records,
  RouteConfig,
} from "./config/types.ts";
export { defineConfig, defineRoute } from "./config/types.ts";
export type { AnswerRule, Contract, ContractChanges, WireProblem } from "./contracts/types.ts";
export { createGateway, type Gateway, type GatewayOptions } from "./gateway/gateway.ts";
export type { Decision } from "./limits/types.ts";
export type { Page } from "./util/cursor.ts";
