CREATE TABLE `product_name_blocks` (
	`first_seq` integer PRIMARY KEY NOT NULL,
	`lines` text NOT NULL
);
--> statement-breakpoint
INSERT INTO `product_name_blocks` (`first_seq`, `lines`)
SELECT `seq` & ~255, char(10) || group_concat(`seq` || ' ' || `active` || ' ' || replace(`search_name`, char(10), ' ') || char(10), '')
FROM `products` GROUP BY 1;
--> statement-breakpoint
CREATE TRIGGER `product_name_added` AFTER INSERT ON `products`
BEGIN
	INSERT INTO `product_name_blocks` (`first_seq`, `lines`)
	VALUES (NEW.`seq` & ~255, char(10) || NEW.`seq` || ' ' || NEW.`active` || ' ' || replace(NEW.`search_name`, char(10), ' ') || char(10))
	ON CONFLICT (`first_seq`) DO UPDATE SET `lines` = `lines` || ltrim(excluded.`lines`, char(10));
END;
--> statement-breakpoint
CREATE TRIGGER `product_name_changed` AFTER UPDATE OF `seq`, `active`, `search_name` ON `products`
WHEN (OLD.`seq`, OLD.`active`, OLD.`search_name`) <> (NEW.`seq`, NEW.`active`, NEW.`search_name`)
BEGIN
	UPDATE `product_name_blocks`
	SET `lines` = replace(`lines`, char(10) || OLD.`seq` || ' ' || OLD.`active` || ' ' || replace(OLD.`search_name`, char(10), ' ') || char(10), char(10))
	WHERE `first_seq` = OLD.`seq` & ~255;
	INSERT INTO `product_name_blocks` (`first_seq`, `lines`)
	VALUES (NEW.`seq` & ~255, char(10) || NEW.`seq` || ' ' || NEW.`active` || ' ' || replace(NEW.`search_name`, char(10), ' ') || char(10))
	ON CONFLICT (`first_seq`) DO UPDATE SET `lines` = `lines` || ltrim(excluded.`lines`, char(10));
END;
--> statement-breakpoint
CREATE TRIGGER `product_name_removed` AFTER DELETE ON `products`
BEGIN
	UPDATE `product_name_blocks`
	SET `lines` = replace(`lines`, char(10) || OLD.`seq` || ' ' || OLD.`active` || ' ' || replace(OLD.`search_name`, char(10), ' ') || char(10), char(10))
	WHERE `first_seq` = OLD.`seq` & ~255;
END;
