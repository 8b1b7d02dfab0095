"""Exports that are text or a program."""
