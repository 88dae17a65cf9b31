"""The client for NCBI's E-utilities. No Django."""
