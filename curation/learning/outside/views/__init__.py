"""The pages and REST calls about outside sources."""
