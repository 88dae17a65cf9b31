"""The pages and REST calls for vocabularies."""
