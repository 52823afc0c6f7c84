"""Activities that read, write and wait for an Azure resource of any type."""
