"""The pages and REST calls about webhooks."""
