import type { OpsOutput } from "@/components/ops";

export type Customer = OpsOutput<"GET /customers/:id">;
export type OfCustomer = { customer: Customer };
