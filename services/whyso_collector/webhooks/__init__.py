"""The webhooks of Shopify and WooCommerce."""
