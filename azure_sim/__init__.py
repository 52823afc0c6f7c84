"""An HTTPS stand-in for Azure Resource Manager and Entra."""
