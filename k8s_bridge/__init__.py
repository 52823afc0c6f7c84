"""The bridge process: objects become signals, progress becomes status."""
