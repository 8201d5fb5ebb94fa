ALTER TABLE `api_keys` ADD `parent_key_id` text REFERENCES `api_keys`(`id`);
--> statement-breakpoint
CREATE INDEX `api_keys_by_parent` ON `api_keys` (`parent_key_id`) WHERE parent_key_id is not null;
