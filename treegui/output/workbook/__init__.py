"""A tree as an Excel workbook: its rules, and a sheet whose formulas score pasted rows."""
