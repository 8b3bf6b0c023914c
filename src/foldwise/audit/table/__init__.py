"""Reading any table for the checks: its columns as numbers, their names, and shared statistics."""
