"""Limits on what is read, well above what real exports hold. docs/reference/limits.md states them."""

MAX_UNPACKED_BYTES = 4 * 1024**3
MAX_ZIP_RATIO = 200  # Spreadsheets pack about 10 to 1.
ZIP_RATIO_FROM_BYTES = 50 * 1024**2  # Smaller ones may pack as tightly as they like.
MAX_RECORD_CHARACTERS = 20_000_000  # As written in the file, with its markup and unused fields.
MAX_NESTING = 256  # The XML library's own limit, which JSON shares.
ENCODING_FROM_BYTES = 16 * 1024**2  # How much of a file its encoding is told from.
MAX_PMID_DIGITS = 12
MAX_TERMS = 500_000  # In the file of a vocabulary.
