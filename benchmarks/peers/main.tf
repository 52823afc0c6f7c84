# The quickstart's cluster, as the provider's documentation would have it written.
terraform {
  required_providers {
    azurerm = { source = "registry.terraform.io/hashicorp/azurerm" }
  }
}

variable "simulator" {
  description = "Its host and port. The provider asks it for every other endpoint."
  type        = string
}

provider "azurerm" {
  features {}
  metadata_host                   = var.simulator
  use_cli                         = false
  use_msi                         = false
  resource_provider_registrations = "none"
}

resource "azurerm_resource_group" "demo" {
  name     = "demo"
  location = "westeurope"
}

resource "azurerm_virtual_network" "demo" {
  name                = "demo"
  location            = azurerm_resource_group.demo.location
  resource_group_name = azurerm_resource_group.demo.name
  address_space       = ["10.0.0.0/8"]
}

resource "azurerm_subnet" "demo" {
  name                 = "demo"
  resource_group_name  = azurerm_resource_group.demo.name
  virtual_network_name = azurerm_virtual_network.demo.name
  address_prefixes     = ["10.240.0.0/16"]
}

resource "azurerm_kubernetes_cluster" "demo" {
  name                = "demo"
  location            = azurerm_resource_group.demo.location
  resource_group_name = azurerm_resource_group.demo.name
  dns_prefix          = "demo"
  identity { type = "SystemAssigned" }
  network_profile { network_plugin = "azure" }

  default_node_pool {
    name           = "system"
    vm_size        = "Standard_D2s_v5"
    node_count     = 1
    vnet_subnet_id = azurerm_subnet.demo.id
    upgrade_settings { max_surge = "10%" }
  }
}

resource "azurerm_kubernetes_cluster_node_pool" "apps" {
  name                  = "apps"
  kubernetes_cluster_id = azurerm_kubernetes_cluster.demo.id
  vm_size               = "Standard_D2s_v5"
  node_count            = 2
  vnet_subnet_id        = azurerm_subnet.demo.id
  upgrade_settings { max_surge = "10%" }
}
