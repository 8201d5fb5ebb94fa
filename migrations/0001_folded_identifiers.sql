CREATE TABLE `event_pruning` (
	`id` integer PRIMARY KEY NOT NULL,
	`walked_seq` integer DEFAULT 0 NOT NULL,
	`start_seq` integer DEFAULT 0 NOT NULL,
	`deleted_seq` integer DEFAULT 0 NOT NULL
);
--> statement-breakpoint
ALTER TABLE `orders` ADD `folded_reference` text;--> statement-breakpoint
CREATE INDEX `orders_by_folded_reference` ON `orders` (`folded_reference`,`account_id`) WHERE reference glob '*[^ -~]*';--> statement-breakpoint
ALTER TABLE `products` ADD `folded_sku` text;--> statement-breakpoint
CREATE INDEX `products_by_folded_sku` ON `products` (`folded_sku`) WHERE folded_sku is not null;--> statement-breakpoint
CREATE INDEX `products_to_fold` ON `products` (`folded_sku`) WHERE folded_sku is null and (sku || name) glob '*[^ -~]*';--> statement-breakpoint
INSERT INTO `event_pruning` (`id`, `deleted_seq`) VALUES (1, coalesce((
	SELECT `seq` - 1 FROM `events` AS `kept`
	WHERE NOT EXISTS (SELECT 1 FROM `events` WHERE `seq` = `kept`.`seq` - 1)
	ORDER BY `seq` DESC LIMIT 1
), 0));
