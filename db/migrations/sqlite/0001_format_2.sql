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
	`type` text NOT NULL,
	`customer_id` text,
	`body` text NOT NULL,
	`created_at` integer NOT NULL,
	`failures` integer NOT NULL,
	`run_at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `alerts_by_turn` ON `alerts` (`run_at`);