"""Fetches a cluster's kubeconfig, and saves it so that other users can never read it."""

import base64
import tempfile
from pathlib import Path

from aksflow.inventory import cluster_name
from aksflow.management import Management
from aksflow.selfmanaged.cluster import SelfManagedCluster
from cluster_model.contract import conditions
from cluster_model.frontends.metadata import text
from cluster_model.status.readiness import is_true
from plumbing.errors import UserError
from plumbing.kube import SECRETS


async def fetch(cluster: Management, name: str, *, user: bool) -> bytes:
    objects = await cluster.find(name)
    if user and isinstance(objects, SelfManagedCluster):
        raise UserError(
            f"Cluster {name} is self-managed, so it has only kubeadm's admin kubeconfig. "
            "Run again without --user."
        )
    secret_name = f"{cluster_name(objects)}-kubeconfig{'-user' * user}"
    secret = await cluster.call(cluster.kube.get(SECRETS, cluster.namespace, secret_name))
    if value := text(secret, "data", "value"):
        return base64.b64decode(value)
    if user and is_true(objects.control_plane, conditions.KUBECONFIG):
        raise UserError(f"Cluster {name} does not use Entra ID. Run again without --user.")
    wait = cluster.command("wait", name)
    raise UserError(f"Secret {secret_name} does not exist yet. Run `{wait}`.")


def save(content: bytes, path: Path, *, force: bool) -> None:
    try:
        path = path.resolve()
        if path.exists() and not path.is_file():
            raise UserError(f"{path} is not a regular file. Omit --file to print to stdout.")
        if path.exists() and not force and path.read_bytes() not in (content, b""):
            raise UserError(f"{path} exists with different content. Add --force to overwrite it.")
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".aksflow-") as folder:
            temporary = Path(folder, "kubeconfig")
            temporary.touch(mode=0o600)
            temporary.write_bytes(content)
            temporary.replace(path)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from error
