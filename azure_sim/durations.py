"""The durations of Azure's operations. Benchmarks compute their lower bounds from this table."""

from typing import Final

SECONDS: Final[dict[str, float]] = {
    # Medians of recorded operations, or the middle of the recorded range.
    "cluster_create": 308,
    "cluster_update": 110,
    "cluster_upgrade": 868,
    "cluster_delete": 280,
    "cluster_stop": 105,
    "cluster_start": 258,
    "pool_create": 219,
    "pool_update": 9,
    "pool_scale": 93,
    "pool_upgrade": 434,
    "pool_delete": 50,
    "abort": 5,
    "network_put": 3,
    "network_delete": 11,
    "group_delete": 46,
    # One recording, of a small Linux machine from a marketplace image.
    "vm_create": 43,
    # Assumed: no recording covers these.
    "control_plane_upgrade": 434,
    "pool_node_image": 434,
    "cluster_tags": 110,
    "cluster_rotate_certificates": 434,
    "attachment_put": 60,
    "attachment_delete": 30,
    "bastion_put": 600,
    "bastion_delete": 300,
    "vm_update": 5,
    "vm_resize": 60,
    "vm_delete": 45,
    "vm_delete_forced": 15,
    "vm_start": 20,
    "vm_restart": 20,
    "vm_power_off": 10,
    "vm_deallocate": 35,
    "vm_extension_put": 30,
    "vm_extension_delete": 30,
    "disk_put": 3,
    "disk_delete": 5,
    "scale_set_create": 60,
    "scale_set_update": 5,
    "scale_set_scale_out": 60,
    "scale_set_scale_in": 45,
    "scale_set_delete": 60,
    "scale_set_delete_forced": 30,
    "instance_upgrade": 60,
    "instance_delete": 45,
    "instance_delete_forced": 15,
    "public_ip_put": 3,
    "network_child_delete": 11,
    # These two apply while a machine is behind the resource. Without one, a write is recorded as
    # finished in its reply.
    "balancer_put": 15,
    "interface_put": 10,
    "dns_zone_put": 30,
    "dns_link_put": 35,
    "dns_delete": 30,
}

# How long the synchronous write of a federated credential takes, as recorded.
CREDENTIAL_WRITE: Final = 1

# How often, and how many seconds apart, Cluster API's bootstrap extension looks for its file.
BOOTSTRAP_CHECKS: Final = 60
BOOTSTRAP_CHECK_INTERVAL: Final = 5

# How long a new identity stays unknown to role assignments.
PRINCIPAL_REPLICATION: Final = 35

# How long a NIC stays reserved for a VM that was refused, as Azure's error says.
NIC_RESERVATION: Final = 180

# How long `kubeadm join` tries to find its cluster and to have its token accepted, by default.
KUBEADM_DISCOVERY: Final = 300
