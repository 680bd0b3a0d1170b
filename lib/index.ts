export type { MeterConfig } from "./base/config/meter.ts";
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
} from "./base/config/types.ts";
export { defineConfig, defineRoute } from "./base/config/types.ts";
export type { AnswerRule, Contract, ContractChanges, WireProblem } from "./base/contracts/types.ts";
export type { Decision } from "./base/limits/types.ts";
export type { Page } from "./base/util/cursor.ts";
export { createGateway, type Gateway, type GatewayOptions } from "./server/gateway.ts";
