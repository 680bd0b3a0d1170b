CREATE TABLE "customers" (
	"id" text collate "C" PRIMARY KEY NOT NULL,
	"api" text collate "C" NOT NULL,
	"name" text collate "C" NOT NULL,
	"external_id" text collate "C",
	"plan" text collate "C" NOT NULL,
	"named_plan" text collate "C",
	"disabled" bigint NOT NULL,
	"trial" bigint NOT NULL,
	"balance" bigint NOT NULL,
	"reserved" bigint NOT NULL,
	"quotas" text collate "C" NOT NULL,
	"overrides" text collate "C" NOT NULL,
	"webhook_endpoints" bigint NOT NULL,
	"created_at" bigint NOT NULL,
	CONSTRAINT "customers_reserved" CHECK (reserved >= 0)
);
--> statement-breakpoint
CREATE TABLE "api_keys" (
	"id" text collate "C" PRIMARY KEY NOT NULL,
	"api" text collate "C" NOT NULL,
	"customer_id" text collate "C" NOT NULL,
	"hash" text collate "C" NOT NULL,
	"hint" text collate "C" NOT NULL,
	"created_at" bigint NOT NULL,
	"last_used_at" bigint,
	"revoked_at" bigint
);
--> statement-breakpoint
CREATE TABLE "plan_limits" (
	"api" text collate "C" NOT NULL,
	"plan" text collate "C" NOT NULL,
	"kind" text collate "C" NOT NULL,
	"name" text collate "C" NOT NULL,
	"limit" bigint NOT NULL,
	"burst" bigint,
	"updated_at" bigint NOT NULL,
	CONSTRAINT "plan_limits_api_plan_kind_name_pk" PRIMARY KEY("api","plan","kind","name")
);
--> statement-breakpoint
CREATE TABLE "records" (
	"customer_id" text collate "C" NOT NULL,
	"collection" text collate "C" NOT NULL,
	"id" text collate "C" NOT NULL,
	"position" text collate "C" NOT NULL,
	"version" text collate "C" NOT NULL,
	"value" text collate "C" NOT NULL,
	CONSTRAINT "records_id_customer_id_collection_pk" PRIMARY KEY("id","customer_id","collection")
);
--> statement-breakpoint
CREATE TABLE "settings" (
	"name" text collate "C" PRIMARY KEY NOT NULL,
	"value" text collate "C" NOT NULL
);
--> statement-breakpoint
CREATE TABLE "operations" (
	"id" text collate "C" PRIMARY KEY NOT NULL,
	"api" text collate "C" NOT NULL,
	"customer_id" text collate "C" NOT NULL,
	"route" text collate "C" NOT NULL,
	"key" text collate "C",
	"scope_hash" text collate "C",
	"once_hash" text collate "C",
	"fingerprint" text collate "C" NOT NULL,
	"state" text collate "C" NOT NULL,
	"uncertain" bigint NOT NULL,
	"on_lapse" text collate "C" NOT NULL,
	"attempts" bigint NOT NULL,
	"fence" bigint NOT NULL,
	"lease_until" bigint,
	"reserved" bigint,
	"reserved_quotas" text collate "C",
	"request_id" text collate "C" NOT NULL,
	"first_request_id" text collate "C" NOT NULL,
	"job_id" text collate "C",
	"replays" bigint NOT NULL,
	"conflicts" bigint NOT NULL,
	"created_at" bigint NOT NULL,
	"ended_at" bigint,
	"resolved_at" bigint,
	"expires_at" bigint NOT NULL,
	"keep_until" bigint,
	"status" bigint,
	"answer_headers" text collate "C",
	"request" text collate "C",
	"answer_body" "bytea",
	"request_body" "bytea",
	CONSTRAINT "operations_reserved" CHECK (reserved >= 0)
);
--> statement-breakpoint
CREATE TABLE "jobs" (
	"id" text collate "C" PRIMARY KEY NOT NULL,
	"operation_id" text collate "C" NOT NULL,
	"api" text collate "C" NOT NULL,
	"customer_id" text collate "C" NOT NULL,
	"user" text collate "C",
	"route" text collate "C" NOT NULL,
	"type" text collate "C" NOT NULL,
	"status" text collate "C" NOT NULL,
	"attempts" bigint NOT NULL,
	"backoff_ms" text collate "C" NOT NULL,
	"estimate_ms" bigint NOT NULL,
	"quotas" text collate "C" NOT NULL,
	"progress" text collate "C" NOT NULL,
	"error" text collate "C",
	"attempt_log" text collate "C" NOT NULL,
	"created_at" bigint NOT NULL,
	"run_at" bigint,
	"started_at" bigint,
	"finished_at" bigint,
	"expires_at" bigint NOT NULL,
	"result" text collate "C"
);
--> statement-breakpoint
CREATE TABLE "webhook_endpoints" (
	"id" text collate "C" PRIMARY KEY NOT NULL,
	"customer_id" text collate "C" NOT NULL,
	"url" text collate "C" NOT NULL,
	"events" text collate "C" NOT NULL,
	"secret" text collate "C" NOT NULL,
	"created_at" bigint NOT NULL,
	"disabled_at" bigint
);
--> statement-breakpoint
CREATE TABLE "webhook_events" (
	"id" text collate "C" PRIMARY KEY NOT NULL,
	"body" text collate "C" NOT NULL
);
--> statement-breakpoint
CREATE TABLE "webhook_deliveries" (
	"id" text collate "C" PRIMARY KEY NOT NULL,
	"event_id" text collate "C" NOT NULL,
	"type" text collate "C" NOT NULL,
	"job_id" text collate "C" NOT NULL,
	"api" text collate "C" NOT NULL,
	"customer_id" text collate "C" NOT NULL,
	"endpoint_id" text collate "C" NOT NULL,
	"url" text collate "C" NOT NULL,
	"bytes" bigint NOT NULL,
	"status" text collate "C" NOT NULL,
	"attempts" bigint NOT NULL,
	"failures" bigint NOT NULL,
	"fence" bigint NOT NULL,
	"run_at" bigint,
	"created_at" bigint NOT NULL,
	"updated_at" bigint NOT NULL,
	"attempt_log" text collate "C" NOT NULL
);
--> statement-breakpoint
CREATE TABLE "ledger" (
	"id" text collate "C" PRIMARY KEY NOT NULL,
	"customer_id" text collate "C" NOT NULL,
	"kind" text collate "C" NOT NULL,
	"amount" bigint NOT NULL,
	"operation_id" text collate "C",
	"request_id" text collate "C",
	"route" text collate "C",
	"key" text collate "C",
	"fingerprint" text collate "C",
	"note" text collate "C",
	"created_at" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "monthly_totals" (
	"month" text collate "C" NOT NULL,
	"customer_id" text collate "C" NOT NULL,
	"route" text collate "C" NOT NULL,
	"calls" bigint NOT NULL,
	"charged" bigint NOT NULL,
	"refunded" bigint NOT NULL,
	CONSTRAINT "monthly_totals_month_customer_id_route_pk" PRIMARY KEY("month","customer_id","route")
);
--> statement-breakpoint
CREATE TABLE "quota_peaks" (
	"customer_id" text collate "C" NOT NULL,
	"quota" text collate "C" NOT NULL,
	"month" text collate "C" NOT NULL,
	"peak" bigint NOT NULL,
	"carried" bigint NOT NULL,
	CONSTRAINT "quota_peaks_customer_id_quota_month_pk" PRIMARY KEY("customer_id","quota","month")
);
--> statement-breakpoint
CREATE TABLE "requests" (
	"id" text collate "C" PRIMARY KEY NOT NULL,
	"at" bigint NOT NULL,
	"api" text collate "C",
	"customer_id" text collate "C",
	"api_key_id" text collate "C",
	"address" text collate "C",
	"method" text collate "C" NOT NULL,
	"target" text collate "C" NOT NULL,
	"route" text collate "C",
	"status" bigint NOT NULL,
	"outcome" text collate "C" NOT NULL,
	"duration_ms" bigint NOT NULL,
	"key" text collate "C",
	"operation_id" text collate "C",
	"price" bigint NOT NULL,
	"pool" text collate "C",
	"pool_limit" bigint,
	"pool_used" bigint,
	"error" text collate "C",
	"diff" text collate "C"
);
--> statement-breakpoint
CREATE TABLE "traffic" (
	"minute" bigint NOT NULL,
	"node" text collate "C" NOT NULL,
	"api" text collate "C" NOT NULL,
	"route" text collate "C" NOT NULL,
	"outcome" text collate "C" NOT NULL,
	"status" bigint NOT NULL,
	"latency_bound_ms" bigint NOT NULL,
	"calls" bigint NOT NULL,
	"duration_ms" bigint NOT NULL,
	"price" bigint NOT NULL,
	"unlogged" bigint NOT NULL,
	CONSTRAINT "traffic_minute_node_api_route_outcome_status_latency_bound_ms_pk" PRIMARY KEY("minute","node","api","route","outcome","status","latency_bound_ms")
);
--> statement-breakpoint
CREATE TABLE "usage" (
	"minute" bigint NOT NULL,
	"node" text collate "C" NOT NULL,
	"customer_id" text collate "C" NOT NULL,
	"api_key_id" text collate "C" NOT NULL,
	"pool" text collate "C" NOT NULL,
	"admitted" bigint NOT NULL,
	"window_refusals" bigint NOT NULL,
	"burst_refusals" bigint NOT NULL,
	CONSTRAINT "usage_minute_node_customer_id_api_key_id_pool_pk" PRIMARY KEY("minute","node","customer_id","api_key_id","pool")
);
--> statement-breakpoint
CREATE TABLE "users" (
	"id" text collate "C" PRIMARY KEY NOT NULL,
	"email" text collate "C" NOT NULL,
	"role" text collate "C" NOT NULL,
	"password_hash" text collate "C" NOT NULL,
	"created_at" bigint NOT NULL,
	"last_sign_in_at" bigint
);
--> statement-breakpoint
CREATE TABLE "credentials" (
	"id" text collate "C" PRIMARY KEY NOT NULL,
	"kind" text collate "C" NOT NULL,
	"hash" text collate "C" NOT NULL,
	"hint" text collate "C" NOT NULL,
	"name" text collate "C" NOT NULL,
	"role" text collate "C" NOT NULL,
	"user_id" text collate "C",
	"created_at" bigint NOT NULL,
	"expires_at" bigint
);
--> statement-breakpoint
CREATE TABLE "audit" (
	"id" text collate "C" PRIMARY KEY NOT NULL,
	"at" bigint NOT NULL,
	"actor_id" text collate "C" NOT NULL,
	"actor" text collate "C" NOT NULL,
	"role" text collate "C" NOT NULL,
	"action" text collate "C" NOT NULL,
	"target" text collate "C" NOT NULL,
	"before" text collate "C",
	"after" text collate "C",
	"request_id" text collate "C",
	"address" text collate "C"
);
--> statement-breakpoint
CREATE TABLE "ops_keys" (
	"hash" text collate "C" PRIMARY KEY NOT NULL,
	"fingerprint" text collate "C" NOT NULL,
	"result" text collate "C",
	"request_id" text collate "C",
	"expires_at" bigint NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX "customers_by_external_id" ON "customers" USING btree ("external_id","api");--> statement-breakpoint
CREATE UNIQUE INDEX "api_keys_by_hash" ON "api_keys" USING btree ("hash","api");--> statement-breakpoint
CREATE INDEX "api_keys_by_customer" ON "api_keys" USING btree ("customer_id","id");--> statement-breakpoint
CREATE INDEX "records_by_position" ON "records" USING btree ("customer_id","collection","position");--> statement-breakpoint
CREATE UNIQUE INDEX "operations_by_scope" ON "operations" USING btree ("key","scope_hash");--> statement-breakpoint
CREATE UNIQUE INDEX "operations_by_once" ON "operations" USING btree ("once_hash") WHERE once_hash is not null;--> statement-breakpoint
CREATE INDEX "operations_by_customer" ON "operations" USING btree ("customer_id","id");--> statement-breakpoint
CREATE INDEX "operations_by_lease" ON "operations" USING btree ("lease_until") WHERE lease_until is not null;--> statement-breakpoint
CREATE INDEX "operations_by_expiry" ON "operations" USING btree ("keep_until");--> statement-breakpoint
CREATE INDEX "operations_by_rare_state" ON "operations" USING btree ("state","id") WHERE state <> 'running' and state <> 'completed';--> statement-breakpoint
CREATE INDEX "jobs_by_turn" ON "jobs" USING btree ("customer_id","run_at","id") WHERE run_at is not null;--> statement-breakpoint
CREATE INDEX "jobs_by_customer" ON "jobs" USING btree ("customer_id","id");--> statement-breakpoint
CREATE INDEX "jobs_by_api" ON "jobs" USING btree ("api","id");--> statement-breakpoint
CREATE INDEX "jobs_by_type" ON "jobs" USING btree ("type","id");--> statement-breakpoint
CREATE INDEX "jobs_by_status" ON "jobs" USING btree ("status","id");--> statement-breakpoint
CREATE INDEX "webhook_endpoints_by_customer" ON "webhook_endpoints" USING btree ("customer_id","id");--> statement-breakpoint
CREATE INDEX "webhook_deliveries_by_turn" ON "webhook_deliveries" USING btree ("endpoint_id","run_at") WHERE run_at is not null;--> statement-breakpoint
CREATE INDEX "webhook_deliveries_by_customer" ON "webhook_deliveries" USING btree ("customer_id","id");--> statement-breakpoint
CREATE INDEX "webhook_deliveries_by_endpoint" ON "webhook_deliveries" USING btree ("endpoint_id","id");--> statement-breakpoint
CREATE INDEX "webhook_deliveries_by_status" ON "webhook_deliveries" USING btree ("status","id");--> statement-breakpoint
CREATE INDEX "webhook_deliveries_by_job" ON "webhook_deliveries" USING btree ("job_id");--> statement-breakpoint
CREATE UNIQUE INDEX "ledger_by_operation" ON "ledger" USING btree ("operation_id","kind");--> statement-breakpoint
CREATE INDEX "ledger_by_customer" ON "ledger" USING btree ("customer_id","id");--> statement-breakpoint
CREATE INDEX "ledger_by_request" ON "ledger" USING btree ("request_id");--> statement-breakpoint
CREATE INDEX "requests_by_customer" ON "requests" USING btree ("customer_id","id");--> statement-breakpoint
CREATE INDEX "requests_by_operation" ON "requests" USING btree ("operation_id") WHERE operation_id is not null;--> statement-breakpoint
CREATE INDEX "requests_by_rare_outcome" ON "requests" USING btree ("outcome","id") WHERE outcome <> 'executed';--> statement-breakpoint
CREATE INDEX "requests_by_rare_status" ON "requests" USING btree ("status","id") WHERE status >= 300;--> statement-breakpoint
CREATE INDEX "usage_by_customer" ON "usage" USING btree ("customer_id","minute");--> statement-breakpoint
CREATE INDEX "usage_refusals" ON "usage" USING btree ("minute") WHERE window_refusals + burst_refusals > 0;--> statement-breakpoint
CREATE UNIQUE INDEX "users_by_email" ON "users" USING btree ("email");--> statement-breakpoint
CREATE UNIQUE INDEX "credentials_by_hash" ON "credentials" USING btree ("hash");--> statement-breakpoint
CREATE INDEX "audit_by_target" ON "audit" USING btree ("target","id");--> statement-breakpoint
CREATE INDEX "audit_by_action" ON "audit" USING btree ("action","id");--> statement-breakpoint
CREATE INDEX "ops_keys_by_expiry" ON "ops_keys" USING btree ("expires_at");