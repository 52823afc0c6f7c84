"""Reads, writes and exports manifest files."""
