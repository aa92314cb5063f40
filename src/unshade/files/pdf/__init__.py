"""PDFs: clean the scans inside one, or bind photos into one."""
