"""The resource groups, virtual network and subnet that a cluster depends on."""
