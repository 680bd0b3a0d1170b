CREATE TABLE `caller_changes` (
	`revision` integer PRIMARY KEY NOT NULL,
	`customer_id` text
);
--> statement-breakpoint
CREATE TABLE `bodies` (
	`id` text PRIMARY KEY NOT NULL,
	`name` blob NOT NULL,
	`customer_id` text NOT NULL,
	`operation_id` text,
	`check_at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `bodies_by_check` ON `bodies` (`check_at`);--> statement-breakpoint
CREATE INDEX `bodies_by_operation` ON `bodies` (`operation_id`);--> statement-breakpoint
CREATE INDEX `bodies_by_customer` ON `bodies` (`customer_id`);--> statement-breakpoint
CREATE TABLE `body_parts` (
	`body_id` text NOT NULL,
	`number` integer NOT NULL,
	`bytes` blob NOT NULL,
	PRIMARY KEY(`body_id`, `number`)
);
--> statement-breakpoint
CREATE TABLE `meter_totals` (
	`customer_id` text NOT NULL,
	`day` text NOT NULL,
	`route` text NOT NULL,
	`label` text NOT NULL,
	`name` text NOT NULL,
	`calls` integer NOT NULL,
	`quantity` text NOT NULL,
	`cost` text NOT NULL,
	PRIMARY KEY(`customer_id`, `day`, `route`, `label`, `name`)
);
--> statement-breakpoint
CREATE INDEX `meter_totals_by_day` ON `meter_totals` (`day`,`route`,`label`,`name`,`customer_id`);--> statement-breakpoint
CREATE TABLE `traffic_hours` (
	`minute` integer NOT NULL,
	`node` text NOT NULL,
	`api` text NOT NULL,
	`route` text NOT NULL,
	`outcome` text NOT NULL,
	`status` integer NOT NULL,
	`latency_bound_ms` integer NOT NULL,
	`calls` integer NOT NULL,
	`duration_ms` integer NOT NULL,
	`price` integer NOT NULL,
	`unlogged` integer NOT NULL,
	PRIMARY KEY(`minute`, `node`, `api`, `route`, `outcome`, `status`, `latency_bound_ms`)
);
--> statement-breakpoint
CREATE TABLE `traffic_days` (
	`minute` integer NOT NULL,
	`node` text NOT NULL,
	`api` text NOT NULL,
	`route` text NOT NULL,
	`outcome` text NOT NULL,
	`status` integer NOT NULL,
	`latency_bound_ms` integer NOT NULL,
	`calls` integer NOT NULL,
	`duration_ms` integer NOT NULL,
	`price` integer NOT NULL,
	`unlogged` integer NOT NULL,
	PRIMARY KEY(`minute`, `node`, `api`, `route`, `outcome`, `status`, `latency_bound_ms`)
);
--> statement-breakpoint
CREATE TABLE `portal_sessions` (
	`id` text PRIMARY KEY NOT NULL,
	`kind` text NOT NULL,
	`hash` text NOT NULL,
	`customer_id` text NOT NULL,
	`user` text,
	`expires_at` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `portal_sessions_by_hash` ON `portal_sessions` (`hash`);--> statement-breakpoint
CREATE INDEX `portal_sessions_by_customer` ON `portal_sessions` (`customer_id`);--> statement-breakpoint
CREATE INDEX `portal_sessions_by_expiry` ON `portal_sessions` (`expires_at`);--> statement-breakpoint
CREATE TABLE `attention` (
	`id` text PRIMARY KEY NOT NULL,
	`type` text NOT NULL,
	`api` text NOT NULL,
	`subject` text NOT NULL,
	`count` integer NOT NULL,
	`detail` text,
	`customer_id` text,
	`request_id` text,
	`last_at` integer NOT NULL,
	`first_at` integer NOT NULL,
	`nodes` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `attention_by_subject` ON `attention` (`type`,`api`,`subject`);--> statement-breakpoint
CREATE TABLE `attention_reports` (
	`id` text PRIMARY KEY NOT NULL,
	`type` text NOT NULL,
	`api` text NOT NULL,
	`subject` text NOT NULL,
	`count` integer NOT NULL,
	`detail` text,
	`customer_id` text,
	`request_id` text,
	`last_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `alerts` (
	`id` text PRIMARY KEY NOT NULL,
	`series` text NOT NULL,
	`customer_id` text,
	`body` text NOT NULL,
	`created_at` integer NOT NULL,
	`failures` integer NOT NULL,
	`error` text,
	`run_at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `alerts_by_turn` ON `alerts` (`run_at`);--> statement-breakpoint
CREATE INDEX `alerts_by_series` ON `alerts` (`series`,`id`);--> statement-breakpoint
CREATE TABLE `pauses` (
	`id` text PRIMARY KEY NOT NULL,
	`api` text NOT NULL,
	`route` text NOT NULL,
	`message` text NOT NULL,
	`created_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `nodes` (
	`name` text PRIMARY KEY NOT NULL,
	`config_digest` text,
	`config_loaded_at` integer NOT NULL,
	`started_at` integer NOT NULL,
	`seen_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `erasures` (
	`customer_id` text PRIMARY KEY NOT NULL,
	`pass` integer NOT NULL,
	`after` text NOT NULL,
	`removed` integer NOT NULL,
	`due_at` integer NOT NULL,
	`last_round_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `retired_external_ids` (
	`hash` text PRIMARY KEY NOT NULL
);
--> statement-breakpoint
CREATE TABLE `target_changes` (
	`id` text PRIMARY KEY NOT NULL,
	`api` text NOT NULL,
	`url` text NOT NULL,
	`state` text NOT NULL,
	`reason` text,
	`node` text NOT NULL,
	`at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `target_changes_by_target` ON `target_changes` (`api`,`url`,`id`);--> statement-breakpoint
DROP INDEX `ledger_by_operation`;--> statement-breakpoint
ALTER TABLE `ledger` ADD `balance` integer;--> statement-breakpoint
ALTER TABLE `ledger` ADD `expiring` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `ledger` ADD `expires_at` integer;--> statement-breakpoint
ALTER TABLE `ledger` ADD `grant_id` text;--> statement-breakpoint
ALTER TABLE `ledger` ADD `reference` text;--> statement-breakpoint
ALTER TABLE `ledger` ADD `plan` text;--> statement-breakpoint
ALTER TABLE `ledger` ADD `cost` text;--> statement-breakpoint
ALTER TABLE `ledger` ADD `uncollected` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `ledger` ADD `metering` text;--> statement-breakpoint
CREATE UNIQUE INDEX `ledger_charges` ON `ledger` (`operation_id`) WHERE kind = 'charge';--> statement-breakpoint
CREATE INDEX `ledger_refunds` ON `ledger` (`operation_id`) WHERE kind = 'refund';--> statement-breakpoint
CREATE INDEX `ledger_besides_charges` ON `ledger` (`customer_id`,`id`) WHERE kind <> 'charge';--> statement-breakpoint
CREATE INDEX `ledger_by_reference` ON `ledger` (`customer_id`,`reference`) WHERE reference is not null;--> statement-breakpoint
DROP INDEX `usage_by_customer`;--> statement-breakpoint
DROP INDEX `usage_refusals`;--> statement-breakpoint
CREATE INDEX `usage_by_customer` ON `usage` (`customer_id`,`minute`,`admitted`,`api_key_id`,`pool`);--> statement-breakpoint
CREATE INDEX `usage_refusals` ON `usage` (`minute`,`customer_id`,`api_key_id`,`pool`,`window_refusals`,`burst_refusals`) WHERE window_refusals + burst_refusals > 0;--> statement-breakpoint
ALTER TABLE `customers` ADD `displaced_until` integer;--> statement-breakpoint
ALTER TABLE `customers` ADD `books_at` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `customers` ADD `spent` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `customers` ADD `allowance_granted` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `customers` ADD `entries` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `customers` ADD `expiring` text;--> statement-breakpoint
ALTER TABLE `customers` ADD `terms` text;--> statement-breakpoint
ALTER TABLE `customers` ADD `fraction` text DEFAULT '0' NOT NULL;--> statement-breakpoint
ALTER TABLE `customers` ADD `running` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `customers` ADD `queued_bytes` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `customers` ADD `failed_bytes` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `customers` ADD `erased_at` integer;--> statement-breakpoint
ALTER TABLE `customers` ADD `email` text;--> statement-breakpoint
ALTER TABLE `customers` ADD `metadata` text;--> statement-breakpoint
ALTER TABLE `api_keys` ADD `name` text;--> statement-breakpoint
ALTER TABLE `api_keys` ADD `expires_at` integer;--> statement-breakpoint
ALTER TABLE `api_keys` ADD `scopes` text;--> statement-breakpoint
ALTER TABLE `api_keys` ADD `rolled_from` text;--> statement-breakpoint
ALTER TABLE `api_keys` ADD `rolled_to` text;--> statement-breakpoint
ALTER TABLE `operations` ADD `reserved_credit` text;--> statement-breakpoint
ALTER TABLE `operations` ADD `ttl_ms` integer;--> statement-breakpoint
ALTER TABLE `operations` ADD `lapsed_price` integer;--> statement-breakpoint
ALTER TABLE `operations` ADD `cut_by` text;--> statement-breakpoint
ALTER TABLE `operations` ADD `retry_hash` text;--> statement-breakpoint
ALTER TABLE `operations` ADD `retry_count` integer;--> statement-breakpoint
ALTER TABLE `operations` ADD `waiter` text;--> statement-breakpoint
ALTER TABLE `operations` ADD `waits_until` integer;--> statement-breakpoint
ALTER TABLE `operations` ADD `meter` text;--> statement-breakpoint
ALTER TABLE `operations` ADD `counted` integer;--> statement-breakpoint
ALTER TABLE `operations` ADD `ask_at` integer;--> statement-breakpoint
ALTER TABLE `operations` ADD `recovery` text;--> statement-breakpoint
CREATE INDEX `operations_by_retry` ON `operations` (`retry_hash`) WHERE retry_hash is not null;--> statement-breakpoint
CREATE INDEX `operations_to_recover` ON `operations` (`api`,`route`,`ask_at`) WHERE state = 'held';--> statement-breakpoint
ALTER TABLE `jobs` ADD `api_key_id` text;--> statement-breakpoint
ALTER TABLE `jobs` ADD `kept_bytes` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `jobs` ADD `large_result` blob;--> statement-breakpoint
CREATE INDEX `jobs_by_time` ON `jobs` (`run_at`,`customer_id`) WHERE run_at is not null;--> statement-breakpoint
CREATE INDEX `jobs_off_schedule` ON `jobs` (`status`,`run_at`,`id`) WHERE status = 'queued' and run_at is null;--> statement-breakpoint
CREATE INDEX `jobs_by_failure` ON `jobs` (`customer_id`,`finished_at`) WHERE finished_at is not null and kept_bytes > 0;--> statement-breakpoint
ALTER TABLE `webhook_endpoints` ADD `previous` text;--> statement-breakpoint
ALTER TABLE `webhook_events` ADD `large_result` blob;--> statement-breakpoint
ALTER TABLE `webhook_events` ADD `customer_id` text;--> statement-breakpoint
CREATE INDEX `webhook_events_by_customer` ON `webhook_events` (`customer_id`);--> statement-breakpoint
CREATE INDEX `webhook_events_by_result` ON `webhook_events` (`large_result`) WHERE large_result is not null;--> statement-breakpoint
ALTER TABLE `monthly_totals` ADD `covered` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `audit` ADD `customer_id` text;--> statement-breakpoint
CREATE INDEX `audit_by_customer` ON `audit` (`customer_id`,`id`);--> statement-breakpoint
ALTER TABLE `ops_keys` ADD `customer_id` text;--> statement-breakpoint
CREATE INDEX `webhook_deliveries_by_time` ON `webhook_deliveries` (`run_at`,`endpoint_id`) WHERE run_at is not null;--> statement-breakpoint
CREATE INDEX `requests_by_failure` ON `requests` (`customer_id`,`id`,`status`) WHERE status >= 400;