"""The project file: a zip of JSON, Parquet and arrays that reopens without its sources."""
