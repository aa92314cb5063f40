"""Files on disk: what to read, where it goes, PDFs, atomic writes and batches."""
