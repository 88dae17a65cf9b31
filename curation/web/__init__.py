"""HTTP plumbing that every app shares."""
