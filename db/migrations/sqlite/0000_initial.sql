CREATE TABLE `customers` (
	`id` text PRIMARY KEY NOT NULL,
	`api` text NOT NULL,
	`name` text NOT NULL,
	`external_id` text,
	`plan` text NOT NULL,
	`named_plan` text,
	`disabled` integer NOT NULL,
	`trial` integer NOT NULL,
	`balance` integer NOT NULL,
	`reserved` integer NOT NULL,
	`quotas` text NOT NULL,
	`overrides` text NOT NULL,
	`webhook_endpoints` integer NOT NULL,
	`created_at` integer NOT NULL,
	CONSTRAINT "customers_reserved" CHECK(reserved >= 0)
);
--> statement-breakpoint
CREATE UNIQUE INDEX `customers_by_external_id` ON `customers` (`external_id`,`api`);--> statement-breakpoint
CREATE TABLE `api_keys` (
	`id` text PRIMARY KEY NOT NULL,
	`api` text NOT NULL,
	`customer_id` text NOT NULL,
	`hash` text NOT NULL,
	`hint` text NOT NULL,
	`created_at` integer NOT NULL,
	`last_used_at` integer,
	`revoked_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `api_keys_by_hash` ON `api_keys` (`hash`,`api`);--> statement-breakpoint
CREATE INDEX `api_keys_by_customer` ON `api_keys` (`customer_id`,`id`);--> statement-breakpoint
CREATE TABLE `plan_limits` (
	`api` text NOT NULL,
	`plan` text NOT NULL,
	`kind` text NOT NULL,
	`name` text NOT NULL,
	`limit` integer NOT NULL,
	`burst` integer,
	`updated_at` integer NOT NULL,
	PRIMARY KEY(`api`, `plan`, `kind`, `name`)
);
--> statement-breakpoint
CREATE TABLE `records` (
	`customer_id` text NOT NULL,
	`collection` text NOT NULL,
	`id` text NOT NULL,
	`position` text NOT NULL,
	`version` text NOT NULL,
	`value` text NOT NULL,
	PRIMARY KEY(`id`, `customer_id`, `collection`)
);
--> statement-breakpoint
CREATE INDEX `records_by_position` ON `records` (`customer_id`,`collection`,`position`);--> statement-breakpoint
CREATE TABLE `settings` (
	`name` text PRIMARY KEY NOT NULL,
	`value` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `operations` (
	`id` text PRIMARY KEY NOT NULL,
	`api` text NOT NULL,
	`customer_id` text NOT NULL,
	`route` text NOT NULL,
	`key` text,
	`scope_hash` text,
	`once_hash` text,
	`fingerprint` text NOT NULL,
	`state` text NOT NULL,
	`uncertain` integer NOT NULL,
	`on_lapse` text NOT NULL,
	`attempts` integer NOT NULL,
	`fence` integer NOT NULL,
	`lease_until` integer,
	`reserved` integer,
	`reserved_quotas` text,
	`request_id` text NOT NULL,
	`first_request_id` text NOT NULL,
	`job_id` text,
	`replays` integer NOT NULL,
	`conflicts` integer NOT NULL,
	`created_at` integer NOT NULL,
	`ended_at` integer,
	`resolved_at` integer,
	`expires_at` integer NOT NULL,
	`keep_until` integer,
	`status` integer,
	`answer_headers` text,
	`request` text,
	`answer_body` blob,
	`request_body` blob,
	CONSTRAINT "operations_reserved" CHECK(reserved >= 0)
);
--> statement-breakpoint
CREATE UNIQUE INDEX `operations_by_scope` ON `operations` (`key`,`scope_hash`);--> statement-breakpoint
CREATE UNIQUE INDEX `operations_by_once` ON `operations` (`once_hash`) WHERE once_hash is not null;--> statement-breakpoint
CREATE INDEX `operations_by_customer` ON `operations` (`customer_id`,`id`);--> statement-breakpoint
CREATE INDEX `operations_by_lease` ON `operations` (`lease_until`) WHERE lease_until is not null;--> statement-breakpoint
CREATE INDEX `operations_by_expiry` ON `operations` (`keep_until`);--> statement-breakpoint
CREATE INDEX `operations_by_rare_state` ON `operations` (`state`,`id`) WHERE state <> 'running' and state <> 'completed';--> statement-breakpoint
CREATE TABLE `jobs` (
	`id` text PRIMARY KEY NOT NULL,
	`operation_id` text NOT NULL,
	`api` text NOT NULL,
	`customer_id` text NOT NULL,
	`user` text,
	`route` text NOT NULL,
	`type` text NOT NULL,
	`status` text NOT NULL,
	`attempts` integer NOT NULL,
	`backoff_ms` text NOT NULL,
	`estimate_ms` integer NOT NULL,
	`quotas` text NOT NULL,
	`progress` text NOT NULL,
	`error` text,
	`attempt_log` text NOT NULL,
	`created_at` integer NOT NULL,
	`run_at` integer,
	`started_at` integer,
	`finished_at` integer,
	`expires_at` integer NOT NULL,
	`result` text
);
--> statement-breakpoint
CREATE INDEX `jobs_by_turn` ON `jobs` (`customer_id`,`run_at`,`id`) WHERE run_at is not null;--> statement-breakpoint
CREATE INDEX `jobs_by_customer` ON `jobs` (`customer_id`,`id`);--> statement-breakpoint
CREATE INDEX `jobs_by_api` ON `jobs` (`api`,`id`);--> statement-breakpoint
CREATE INDEX `jobs_by_type` ON `jobs` (`type`,`id`);--> statement-breakpoint
CREATE INDEX `jobs_by_status` ON `jobs` (`status`,`id`);--> statement-breakpoint
CREATE TABLE `webhook_endpoints` (
	`id` text PRIMARY KEY NOT NULL,
	`customer_id` text NOT NULL,
	`url` text NOT NULL,
	`events` text NOT NULL,
	`secret` text NOT NULL,
	`created_at` integer NOT NULL,
	`disabled_at` integer
);
--> statement-breakpoint
CREATE INDEX `webhook_endpoints_by_customer` ON `webhook_endpoints` (`customer_id`,`id`);--> statement-breakpoint
CREATE TABLE `webhook_events` (
	`id` text PRIMARY KEY NOT NULL,
	`body` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `webhook_deliveries` (
	`id` text PRIMARY KEY NOT NULL,
	`event_id` text NOT NULL,
	`type` text NOT NULL,
	`job_id` text NOT NULL,
	`api` text NOT NULL,
	`customer_id` text NOT NULL,
	`endpoint_id` text NOT NULL,
	`url` text NOT NULL,
	`bytes` integer NOT NULL,
	`status` text NOT NULL,
	`attempts` integer NOT NULL,
	`failures` integer NOT NULL,
	`fence` integer NOT NULL,
	`run_at` integer,
	`created_at` integer NOT NULL,
	`updated_at` integer NOT NULL,
	`attempt_log` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `webhook_deliveries_by_turn` ON `webhook_deliveries` (`endpoint_id`,`run_at`) WHERE run_at is not null;--> statement-breakpoint
CREATE INDEX `webhook_deliveries_by_customer` ON `webhook_deliveries` (`customer_id`,`id`);--> statement-breakpoint
CREATE INDEX `webhook_deliveries_by_endpoint` ON `webhook_deliveries` (`endpoint_id`,`id`);--> statement-breakpoint
CREATE INDEX `webhook_deliveries_by_status` ON `webhook_deliveries` (`status`,`id`);--> statement-breakpoint
CREATE INDEX `webhook_deliveries_by_job` ON `webhook_deliveries` (`job_id`);--> statement-breakpoint
CREATE TABLE `ledger` (
	`id` text PRIMARY KEY NOT NULL,
	`customer_id` text NOT NULL,
	`kind` text NOT NULL,
	`amount` integer NOT NULL,
	`operation_id` text,
	`request_id` text,
	`route` text,
	`key` text,
	`fingerprint` text,
	`note` text,
	`created_at` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `ledger_by_operation` ON `ledger` (`operation_id`,`kind`);--> statement-breakpoint
CREATE INDEX `ledger_by_customer` ON `ledger` (`customer_id`,`id`);--> statement-breakpoint
CREATE INDEX `ledger_by_request` ON `ledger` (`request_id`);--> statement-breakpoint
CREATE TABLE `monthly_totals` (
	`month` text NOT NULL,
	`customer_id` text NOT NULL,
	`route` text NOT NULL,
	`calls` integer NOT NULL,
	`charged` integer NOT NULL,
	`refunded` integer NOT NULL,
	PRIMARY KEY(`month`, `customer_id`, `route`)
);
--> statement-breakpoint
CREATE TABLE `quota_peaks` (
	`customer_id` text NOT NULL,
	`quota` text NOT NULL,
	`month` text NOT NULL,
	`peak` integer NOT NULL,
	`carried` integer NOT NULL,
	PRIMARY KEY(`customer_id`, `quota`, `month`)
);
--> statement-breakpoint
CREATE TABLE `requests` (
	`id` text PRIMARY KEY NOT NULL,
	`at` integer NOT NULL,
	`api` text,
	`customer_id` text,
	`api_key_id` text,
	`address` text,
	`method` text NOT NULL,
	`target` text NOT NULL,
	`route` text,
	`status` integer NOT NULL,
	`outcome` text NOT NULL,
	`duration_ms` integer NOT NULL,
	`key` text,
	`operation_id` text,
	`price` integer NOT NULL,
	`pool` text,
	`pool_limit` integer,
	`pool_used` integer,
	`error` text,
	`diff` text
);
--> statement-breakpoint
CREATE INDEX `requests_by_customer` ON `requests` (`customer_id`,`id`);--> statement-breakpoint
CREATE INDEX `requests_by_operation` ON `requests` (`operation_id`) WHERE operation_id is not null;--> statement-breakpoint
CREATE INDEX `requests_by_rare_outcome` ON `requests` (`outcome`,`id`) WHERE outcome <> 'executed';--> statement-breakpoint
CREATE INDEX `requests_by_rare_status` ON `requests` (`status`,`id`) WHERE status >= 300;--> statement-breakpoint
CREATE TABLE `traffic` (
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
CREATE TABLE `usage` (
	`minute` integer NOT NULL,
	`node` text NOT NULL,
	`customer_id` text NOT NULL,
	`api_key_id` text NOT NULL,
	`pool` text NOT NULL,
	`admitted` integer NOT NULL,
	`window_refusals` integer NOT NULL,
	`burst_refusals` integer NOT NULL,
	PRIMARY KEY(`minute`, `node`, `customer_id`, `api_key_id`, `pool`)
);
--> statement-breakpoint
CREATE INDEX `usage_by_customer` ON `usage` (`customer_id`,`minute`);--> statement-breakpoint
CREATE INDEX `usage_refusals` ON `usage` (`minute`) WHERE window_refusals + burst_refusals > 0;--> statement-breakpoint
CREATE TABLE `users` (
	`id` text PRIMARY KEY NOT NULL,
	`email` text NOT NULL,
	`role` text NOT NULL,
	`password_hash` text NOT NULL,
	`created_at` integer NOT NULL,
	`last_sign_in_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `users_by_email` ON `users` (`email`);--> statement-breakpoint
CREATE TABLE `credentials` (
	`id` text PRIMARY KEY NOT NULL,
	`kind` text NOT NULL,
	`hash` text NOT NULL,
	`hint` text NOT NULL,
	`name` text NOT NULL,
	`role` text NOT NULL,
	`user_id` text,
	`created_at` integer NOT NULL,
	`expires_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `credentials_by_hash` ON `credentials` (`hash`);--> statement-breakpoint
CREATE TABLE `audit` (
	`id` text PRIMARY KEY NOT NULL,
	`at` integer NOT NULL,
	`actor_id` text NOT NULL,
	`actor` text NOT NULL,
	`role` text NOT NULL,
	`action` text NOT NULL,
	`target` text NOT NULL,
	`before` text,
	`after` text,
	`request_id` text,
	`address` text
);
--> statement-breakpoint
CREATE INDEX `audit_by_target` ON `audit` (`target`,`id`);--> statement-breakpoint
CREATE INDEX `audit_by_action` ON `audit` (`action`,`id`);--> statement-breakpoint
CREATE TABLE `ops_keys` (
	`hash` text PRIMARY KEY NOT NULL,
	`fingerprint` text NOT NULL,
	`result` text,
	`request_id` text,
	`expires_at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `ops_keys_by_expiry` ON `ops_keys` (`expires_at`);