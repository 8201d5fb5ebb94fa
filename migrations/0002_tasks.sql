CREATE TABLE `tasks` (
	`seq` integer PRIMARY KEY NOT NULL,
	`id` text NOT NULL,
	`type` text NOT NULL,
	`input` text NOT NULL,
	`lane` text,
	`not_before` text NOT NULL,
	`run_at` text,
	`failed_tries` integer DEFAULT 0 NOT NULL,
	`failing_since` text,
	`last_error` text,
	`gave_up_at` text,
	`created_at` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `tasks_id_unique` ON `tasks` (`id`);
--> statement-breakpoint
CREATE INDEX `tasks_by_due_time` ON `tasks` (`type`, `run_at`) WHERE run_at is not null;
--> statement-breakpoint
CREATE INDEX `tasks_by_lane` ON `tasks` (`lane`) WHERE lane is not null;
--> statement-breakpoint
CREATE INDEX `tasks_that_gave_up` ON `tasks` (`seq`) WHERE gave_up_at is not null;
--> statement-breakpoint
-- Closing an account used to leave its pending orders holding their stock.
INSERT INTO `tasks` (`id`, `type`, `input`, `not_before`, `run_at`, `created_at`)
SELECT 'task_' || lower(hex(randomblob(16))), 'cancelPendingOrders', json_object('account_id', `id`), `closed_at`, `closed_at`, `closed_at`
FROM `accounts` WHERE `closed_at` IS NOT NULL
	AND EXISTS (SELECT 1 FROM `orders` WHERE `account_id` = `accounts`.`id` AND `status` = 'pending');
