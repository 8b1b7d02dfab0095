"""Matching new rows to a model, flagging odd ones, and writing scored files."""
