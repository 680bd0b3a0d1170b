CREATE TABLE "caller_changes" (
	"revision" bigint PRIMARY KEY NOT NULL,
	"customer_id" text collate "C"
);
--> statement-breakpoint
CREATE TABLE "bodies" (
	"id" text collate "C" PRIMARY KEY NOT NULL,
	"name" "bytea" NOT NULL,
	"customer_id" text collate "C" NOT NULL,
	"operation_id" text collate "C",
	"check_at" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "body_parts" (
	"body_id" text collate "C" NOT NULL,
	"number" bigint NOT NULL,
	"bytes" "bytea" NOT NULL,
	CONSTRAINT "body_parts_body_id_number_pk" PRIMARY KEY("body_id","number")
);
--> statement-breakpoint
CREATE TABLE "meter_totals" (
	"customer_id" text collate "C" NOT NULL,
	"day" text collate "C" NOT NULL,
	"route" text collate "C" NOT NULL,
	"label" text collate "C" NOT NULL,
	"name" text collate "C" NOT NULL,
	"calls" bigint NOT NULL,
	"quantity" text collate "C" NOT NULL,
	"cost" text collate "C" NOT NULL,
	CONSTRAINT "meter_totals_customer_id_day_route_label_name_pk" PRIMARY KEY("customer_id","day","route","label","name")
);
--> statement-breakpoint
CREATE TABLE "traffic_hours" (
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
	CONSTRAINT "traffic_hours_minute_node_api_route_outcome_status_latency_bound_ms_pk" PRIMARY KEY("minute","node","api","route","outcome","status","latency_bound_ms")
);
--> statement-breakpoint
CREATE TABLE "traffic_days" (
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
	CONSTRAINT "traffic_days_minute_node_api_route_outcome_status_latency_bound_ms_pk" PRIMARY KEY("minute","node","api","route","outcome","status","latency_bound_ms")
);
--> statement-breakpoint
CREATE TABLE "portal_sessions" (
	"id" text collate "C" PRIMARY KEY NOT NULL,
	"kind" text collate "C" NOT NULL,
	"hash" text collate "C" NOT NULL,
	"customer_id" text collate "C" NOT NULL,
	"user" text collate "C",
	"expires_at" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "attention" (
	"id" text collate "C" PRIMARY KEY NOT NULL,
	"type" text collate "C" NOT NULL,
	"api" text collate "C" NOT NULL,
	"subject" text collate "C" NOT NULL,
	"count" bigint NOT NULL,
	"detail" text collate "C",
	"customer_id" text collate "C",
	"request_id" text collate "C",
	"last_at" bigint NOT NULL,
	"first_at" bigint NOT NULL,
	"nodes" text collate "C" NOT NULL
);
--> statement-breakpoint
CREATE TABLE "attention_reports" (
	"id" text collate "C" PRIMARY KEY NOT NULL,
	"type" text collate "C" NOT NULL,
	"api" text collate "C" NOT NULL,
	"subject" text collate "C" NOT NULL,
	"count" bigint NOT NULL,
	"detail" text collate "C",
	"customer_id" text collate "C",
	"request_id" text collate "C",
	"last_at" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "alerts" (
	"id" text collate "C" PRIMARY KEY NOT NULL,
	"series" text collate "C" NOT NULL,
	"customer_id" text collate "C",
	"body" text collate "C" NOT NULL,
	"created_at" bigint NOT NULL,
	"failures" bigint NOT NULL,
	"error" text collate "C",
	"run_at" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "pauses" (
	"id" text collate "C" PRIMARY KEY NOT NULL,
	"api" text collate "C" NOT NULL,
	"route" text collate "C" NOT NULL,
	"message" text collate "C" NOT NULL,
	"created_at" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "nodes" (
	"name" text collate "C" PRIMARY KEY NOT NULL,
	"config_digest" text collate "C",
	"config_loaded_at" bigint NOT NULL,
	"started_at" bigint NOT NULL,
	"seen_at" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "erasures" (
	"customer_id" text collate "C" PRIMARY KEY NOT NULL,
	"pass" bigint NOT NULL,
	"after" text collate "C" NOT NULL,
	"removed" bigint NOT NULL,
	"due_at" bigint NOT NULL,
	"last_round_at" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "retired_external_ids" (
	"hash" text collate "C" PRIMARY KEY NOT NULL
);
--> statement-breakpoint
CREATE TABLE "target_changes" (
	"id" text collate "C" PRIMARY KEY NOT NULL,
	"api" text collate "C" NOT NULL,
	"url" text collate "C" NOT NULL,
	"state" text collate "C" NOT NULL,
	"reason" text collate "C",
	"node" text collate "C" NOT NULL,
	"at" bigint NOT NULL
);
--> statement-breakpoint
DROP INDEX "ledger_by_operation";--> statement-breakpoint
DROP INDEX "usage_by_customer";--> statement-breakpoint
DROP INDEX "usage_refusals";--> statement-breakpoint
ALTER TABLE "customers" ADD COLUMN "displaced_until" bigint;--> statement-breakpoint
ALTER TABLE "customers" ADD COLUMN "books_at" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "customers" ADD COLUMN "spent" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "customers" ADD COLUMN "allowance_granted" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "customers" ADD COLUMN "entries" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "customers" ADD COLUMN "expiring" text collate "C";--> statement-breakpoint
ALTER TABLE "customers" ADD COLUMN "terms" text collate "C";--> statement-breakpoint
ALTER TABLE "customers" ADD COLUMN "fraction" text collate "C" DEFAULT '0' NOT NULL;--> statement-breakpoint
ALTER TABLE "customers" ADD COLUMN "running" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "customers" ADD COLUMN "queued_bytes" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "customers" ADD COLUMN "failed_bytes" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "customers" ADD COLUMN "erased_at" bigint;--> statement-breakpoint
ALTER TABLE "customers" ADD COLUMN "email" text collate "C";--> statement-breakpoint
ALTER TABLE "customers" ADD COLUMN "metadata" text collate "C";--> statement-breakpoint
ALTER TABLE "api_keys" ADD COLUMN "name" text collate "C";--> statement-breakpoint
ALTER TABLE "api_keys" ADD COLUMN "expires_at" bigint;--> statement-breakpoint
ALTER TABLE "api_keys" ADD COLUMN "scopes" text collate "C";--> statement-breakpoint
ALTER TABLE "api_keys" ADD COLUMN "rolled_from" text collate "C";--> statement-breakpoint
ALTER TABLE "api_keys" ADD COLUMN "rolled_to" text collate "C";--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "reserved_credit" text collate "C";--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "ttl_ms" bigint;--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "lapsed_price" bigint;--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "cut_by" text collate "C";--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "retry_hash" text collate "C";--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "retry_count" bigint;--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "waiter" text collate "C";--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "waits_until" bigint;--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "meter" text collate "C";--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "counted" bigint;--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "ask_at" bigint;--> statement-breakpoint
ALTER TABLE "operations" ADD COLUMN "recovery" text collate "C";--> statement-breakpoint
ALTER TABLE "jobs" ADD COLUMN "api_key_id" text collate "C";--> statement-breakpoint
ALTER TABLE "jobs" ADD COLUMN "kept_bytes" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "jobs" ADD COLUMN "large_result" "bytea";--> statement-breakpoint
ALTER TABLE "webhook_endpoints" ADD COLUMN "previous" text collate "C";--> statement-breakpoint
ALTER TABLE "webhook_events" ADD COLUMN "large_result" "bytea";--> statement-breakpoint
ALTER TABLE "webhook_events" ADD COLUMN "customer_id" text collate "C";--> statement-breakpoint
ALTER TABLE "ledger" ADD COLUMN "balance" bigint;--> statement-breakpoint
ALTER TABLE "ledger" ADD COLUMN "expiring" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "ledger" ADD COLUMN "expires_at" bigint;--> statement-breakpoint
ALTER TABLE "ledger" ADD COLUMN "grant_id" text collate "C";--> statement-breakpoint
ALTER TABLE "ledger" ADD COLUMN "reference" text collate "C";--> statement-breakpoint
ALTER TABLE "ledger" ADD COLUMN "plan" text collate "C";--> statement-breakpoint
ALTER TABLE "ledger" ADD COLUMN "cost" text collate "C";--> statement-breakpoint
ALTER TABLE "ledger" ADD COLUMN "uncollected" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "ledger" ADD COLUMN "metering" text collate "C";--> statement-breakpoint
ALTER TABLE "monthly_totals" ADD COLUMN "covered" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "audit" ADD COLUMN "customer_id" text collate "C";--> statement-breakpoint
ALTER TABLE "ops_keys" ADD COLUMN "customer_id" text collate "C";--> statement-breakpoint
CREATE INDEX "bodies_by_check" ON "bodies" USING btree ("check_at");--> statement-breakpoint
CREATE INDEX "bodies_by_operation" ON "bodies" USING btree ("operation_id");--> statement-breakpoint
CREATE INDEX "bodies_by_customer" ON "bodies" USING btree ("customer_id");--> statement-breakpoint
CREATE INDEX "meter_totals_by_day" ON "meter_totals" USING btree ("day","route","label","name","customer_id");--> statement-breakpoint
CREATE UNIQUE INDEX "portal_sessions_by_hash" ON "portal_sessions" USING btree ("hash");--> statement-breakpoint
CREATE INDEX "portal_sessions_by_customer" ON "portal_sessions" USING btree ("customer_id");--> statement-breakpoint
CREATE INDEX "portal_sessions_by_expiry" ON "portal_sessions" USING btree ("expires_at");--> statement-breakpoint
CREATE UNIQUE INDEX "attention_by_subject" ON "attention" USING btree ("type","api","subject");--> statement-breakpoint
CREATE INDEX "alerts_by_turn" ON "alerts" USING btree ("run_at");--> statement-breakpoint
CREATE INDEX "alerts_by_series" ON "alerts" USING btree ("series","id");--> statement-breakpoint
CREATE INDEX "target_changes_by_target" ON "target_changes" USING btree ("api","url","id");--> statement-breakpoint
CREATE INDEX "operations_by_retry" ON "operations" USING btree ("retry_hash") WHERE retry_hash is not null;--> statement-breakpoint
CREATE INDEX "operations_to_recover" ON "operations" USING btree ("api","route","ask_at") WHERE state = 'held';--> statement-breakpoint
CREATE INDEX "jobs_by_time" ON "jobs" USING btree ("run_at","customer_id") WHERE run_at is not null;--> statement-breakpoint
CREATE INDEX "jobs_off_schedule" ON "jobs" USING btree ("status","run_at","id") WHERE status = 'queued' and run_at is null;--> statement-breakpoint
CREATE INDEX "jobs_by_failure" ON "jobs" USING btree ("customer_id","finished_at") WHERE finished_at is not null and kept_bytes > 0;--> statement-breakpoint
CREATE INDEX "webhook_events_by_customer" ON "webhook_events" USING btree ("customer_id");--> statement-breakpoint
CREATE INDEX "webhook_events_by_result" ON "webhook_events" USING btree ("large_result") WHERE large_result is not null;--> statement-breakpoint
CREATE INDEX "webhook_deliveries_by_time" ON "webhook_deliveries" USING btree ("run_at","endpoint_id") WHERE run_at is not null;--> statement-breakpoint
CREATE UNIQUE INDEX "ledger_charges" ON "ledger" USING btree ("operation_id") WHERE kind = 'charge';--> statement-breakpoint
CREATE INDEX "ledger_refunds" ON "ledger" USING btree ("operation_id") WHERE kind = 'refund';--> statement-breakpoint
CREATE INDEX "ledger_besides_charges" ON "ledger" USING btree ("customer_id","id") WHERE kind <> 'charge';--> statement-breakpoint
CREATE INDEX "ledger_by_reference" ON "ledger" USING btree ("customer_id","reference") WHERE reference is not null;--> statement-breakpoint
CREATE INDEX "requests_by_failure" ON "requests" USING btree ("customer_id","id","status") WHERE status >= 400;--> statement-breakpoint
CREATE INDEX "audit_by_customer" ON "audit" USING btree ("customer_id","id");--> statement-breakpoint
CREATE INDEX "usage_by_customer" ON "usage" USING btree ("customer_id","minute","admitted","api_key_id","pool");--> statement-breakpoint
CREATE INDEX "usage_refusals" ON "usage" USING btree ("minute","customer_id","api_key_id","pool","window_refusals","burst_refusals") WHERE window_refusals + burst_refusals > 0;