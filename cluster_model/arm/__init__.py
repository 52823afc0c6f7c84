"""ARM's behaviour: how it compares fields, what a write must contain, and what its errors mean."""
