"""Comparing two sides: choosing them, the cuts that are searched, the teacher of effects, and the test."""
