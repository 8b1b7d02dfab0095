"""A model as text, code or a workbook, and scored files."""
