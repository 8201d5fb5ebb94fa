CREATE TABLE `approvals` (
	`seq` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`id` text NOT NULL,
	`account_id` text NOT NULL,
	`api_key_id` text NOT NULL,
	`operation` text NOT NULL,
	`route` text NOT NULL,
	`fingerprint` text NOT NULL,
	`description` text NOT NULL,
	`cost` integer NOT NULL,
	`currency` text NOT NULL,
	`status` text NOT NULL,
	`decided_by` text,
	`decided_at` text,
	`by_admin` integer DEFAULT false NOT NULL,
	`created_at` text NOT NULL,
	`expires_at` text NOT NULL,
	FOREIGN KEY (`account_id`) REFERENCES `accounts`(`id`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`api_key_id`) REFERENCES `api_keys`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `approvals_id_unique` ON `approvals` (`id`);
--> statement-breakpoint
CREATE INDEX `approvals_by_key` ON `approvals` (`api_key_id`, `expires_at`);
--> statement-breakpoint
CREATE INDEX `approvals_by_account` ON `approvals` (`account_id`);
--> statement-breakpoint
CREATE INDEX `approvals_by_expiry` ON `approvals` (`expires_at`);
