import type { ApiConfig, PlanConfig } from "oncegate";
import { capRoutes } from "./cap.ts";
import { damageRoutes } from "./damage.ts";
import { indexProductRoutes } from "./index-products.ts";
import { indexRoutes } from "./indices.ts";
import { parcelRoutes } from "./parcels.ts";
import { portfolioRoutes } from "./portfolios.ts";

type Limits = Record<"standard" | "write" | "expensive" | "burst" | "parcel", number>;

const plan = ({ standard, write, expensive, burst, parcel }: Limits): PlanConfig => ({
  listed: true,
  billing: "postpaid",
  pools: {
    standard: { limit: standard, burst },
    write: { limit: write, burst },
    expensive: { limit: expensive, burst },
  },
  quotas: { parcel },
});

/** Farmland data for insurers: five postpaid plans, three pools, a quota, jobs and webhooks. Prices are in cents. */
export const agrovisio: ApiConfig = {
  name: "agrovisio",
  contract: "agrovisio",
  unit: { currency: "EUR", decimals: 2 },
  plans: {
    sandbox: plan({ standard: 60, write: 10, expensive: 2, burst: 10, parcel: 10 }),
    starter: plan({ standard: 600, write: 60, expensive: 5, burst: 20, parcel: 1000 }),
    growth: plan({ standard: 2000, write: 200, expensive: 20, burst: 50, parcel: 10_000 }),
    scale: plan({ standard: 6000, write: 600, expensive: 60, burst: 150, parcel: 100_000 }),
    enterprise: plan({ standard: 20_000, write: 2000, expensive: 200, burst: 500, parcel: 1_000_000 }),
  },
  builtins: { jobs: "/v1/jobs", account: "/v1/account", webhooks: "/v1/webhooks" },
  routes: { ...parcelRoutes, ...damageRoutes, ...indexRoutes, ...capRoutes, ...indexProductRoutes, ...portfolioRoutes },
};
