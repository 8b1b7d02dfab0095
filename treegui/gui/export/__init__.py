"""The Export sheet, and its previews."""
