"""Reading vocabularies: tables, OBO and MeSH's XML."""
