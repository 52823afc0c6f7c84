"""The types that cross process boundaries or are stored. Their JSON keys never change."""
