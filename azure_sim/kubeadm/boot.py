"""What happens inside a machine when Compute starts, stops or deletes it."""

import uuid

from azure_sim import durations
from azure_sim.cloud import Cloud
from azure_sim.guests import Guest, Machine, kubernetes_version
from azure_sim.kubeadm import cloud_init, manifests, pki
from azure_sim.kubeadm.cloud_init import BootError, Init, Join, NodeRegistration, TokenDiscovery
from azure_sim.kubeadm.cluster import KubeadmCluster, by_address, cluster_of


class _DiscoveryError(BootError):
    """A failure after which `kubeadm join` tries again."""


def start(cloud: Cloud, machine: Machine, now: float) -> None:
    """Runs cloud-init on a machine's first boot, and only the kubelet on a later one."""
    guest = cloud.guests.get(machine.id)
    if guest and not _is_deleted(cloud, guest):
        if not guest.running:
            guest.running, guest.ready_changed = True, now
        if guest.cluster and not guest.node:
            manifests.register(guest, now)
        cloud.guests.put(guest.id, guest)
        return
    remove(cloud, machine.id)
    holder = cloud.resources.rows[machine.holder.lower()]
    uid = holder.hidden.setdefault("holder_uid", str(uuid.uuid4()))
    cloud.resources.save(holder)
    deadline = now + durations.KUBEADM_DISCOVERY / cloud.speed
    _run_kubeadm(cloud, Guest(**vars(machine), holder_uid=uid, joining_until=deadline), now)


def stop(cloud: Cloud, machine_id: str) -> None:
    """Makes the machine's Node NotReady, and ends a `kubeadm join` that is still trying."""
    if guest := cloud.guests.get(machine_id):
        guest.running, guest.joining_until, guest.ready_changed = False, 0, cloud.now
        cloud.guests.put(guest.id, guest)


def remove(cloud: Cloud, machine_id: str) -> None:
    """Forgets a deleted machine, and deletes its Node as the cloud provider would."""
    if not (guest := cloud.guests.get(machine_id)):
        return
    if cluster := cluster_of(cloud, guest):
        cluster.remove(guest)
    cloud.guests.drop(guest.id)


def has_joined(cloud: Cloud, machine_id: str) -> bool:
    """Whether kubeadm has succeeded on the machine."""
    guest = cloud.guests.get(machine_id)
    return bool(guest and guest.cluster)


def advance(cloud: Cloud, now: float) -> None:
    """Forgets the machines that went with their scale set or group, and retries pending joins."""
    for guest in list(cloud.guests.rows.values()):
        if _is_deleted(cloud, guest):
            remove(cloud, guest.id)
        elif guest.joining_until:
            _run_kubeadm(cloud, guest, now)


def _is_deleted(cloud: Cloud, guest: Guest) -> bool:
    holder = cloud.resources.get(guest.holder)
    return not holder or holder.hidden.get("holder_uid") != guest.holder_uid


def _run_kubeadm(cloud: Cloud, guest: Guest, now: float) -> None:
    is_retried, guest.problem = False, ""
    cloud.guests.put(guest.id, guest)
    try:
        command = cloud_init.parse(guest.custom_data, guest.hostname)
        if isinstance(command, Init):
            _init(cloud, guest, command, now)
        else:
            _join(cloud, guest, command, now)
    except BootError as error:
        guest.problem = str(error)
        is_retried = isinstance(error, _DiscoveryError) and now < guest.joining_until
    if not is_retried:
        guest.joining_until, guest.custom_data = 0, ""


def _init(cloud: Cloud, guest: Guest, command: Init, now: float) -> None:
    cluster, node = KubeadmCluster.create(cloud, command, now), command.node
    _enroll(cluster, guest, node.nodeRegistration, node.localAPIEndpoint.bindPort, now)


def _join(cloud: Cloud, guest: Guest, command: Join, now: float) -> None:
    node = command.node
    cluster = _discover(cloud, node.discovery.bootstrapToken, now)
    if node.controlPlane and pki.pin(pki.authority(command.files)[0]) != _pin(cluster):
        raise BootError("The CA on this control plane machine is not the cluster's.")
    port = node.controlPlane.localAPIEndpoint.bindPort if node.controlPlane else 0
    _enroll(cluster, guest, node.nodeRegistration, port, now)


def _discover(cloud: Cloud, discovery: TokenDiscovery, now: float) -> KubeadmCluster:
    """Returns the cluster at the endpoint, once the token and the CA are known to be right."""
    endpoint = discovery.apiServerEndpoint
    host, port = cloud_init.host_and_port(endpoint)
    if not (cluster := by_address(cloud).get((host, port))):
        raise _DiscoveryError(f"No API server answers at {endpoint}.")
    if not cluster.accepts_token(discovery.token, now):
        raise _DiscoveryError("The bootstrap token is unknown or has expired.")
    pins = [pin.lower() for pin in discovery.caCertHashes]
    if _pin(cluster) not in pins and (pins or not discovery.unsafeSkipCAVerification):
        raise BootError(f"The CA of the cluster at {endpoint} is not in caCertHashes.")
    if host not in cluster.names:
        raise BootError(f"The API server's certificate is not valid for {host}.")
    return cluster


def _enroll(
    cluster: KubeadmCluster, guest: Guest, options: NodeRegistration, api_port: int, now: float
) -> None:
    guest.registration = manifests.registration(guest, options, control_plane=bool(api_port))
    for other in cluster.hosts():
        if other.name == guest.name and other.ready:
            raise BootError(f"A Ready Node named {guest.name} is already in the cluster.")
        if other.name == guest.name:
            cluster.delete_node(other.name, now)
    guest.cluster, guest.api_port = cluster.uid, api_port
    guest.kubelet_version = kubernetes_version(guest.image) or cluster.version
    manifests.register(guest, now)
    cluster.add(guest)


def _pin(cluster: KubeadmCluster) -> str:
    return pki.pin(cluster.authority[0])
