"""What readers see of a collection: the browsing pages, and Atom feeds."""
