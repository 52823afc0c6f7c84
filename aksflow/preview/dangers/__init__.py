"""Finds the dangerous edits that `aksflow plan` warns of."""
