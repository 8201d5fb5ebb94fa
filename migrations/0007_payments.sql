ALTER TABLE `orders` ADD `payment` text;
--> statement-breakpoint
CREATE TABLE `checkouts` (
	`id` text PRIMARY KEY NOT NULL,
	`order_id` text NOT NULL,
	`state` text NOT NULL,
	`params` text NOT NULL,
	`session_id` text,
	`payment_intent_id` text,
	`created_at` text NOT NULL,
	FOREIGN KEY (`order_id`) REFERENCES `orders`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `checkouts_by_order` ON `checkouts` (`order_id`);
--> statement-breakpoint
CREATE UNIQUE INDEX `checkouts_under_way` ON `checkouts` (`order_id`) WHERE state in ('creating', 'open', 'processing');
