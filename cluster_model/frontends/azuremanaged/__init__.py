"""The front end for CAPZ's AzureManaged kinds, and the only code that reads their specs."""
