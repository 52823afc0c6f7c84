"""Handing out a cluster's kubeconfig without ever leaving it readable by others."""

import base64
import tempfile
from pathlib import Path

from aksflow.fleet import state
from aksflow.inventory import cluster_name
from aksflow.management import Management
from cluster_model.contract import conditions
from cluster_model.frontends.metadata import text
from plumbing.errors import UserError
from plumbing.kube import SECRETS


async def fetch(cluster: Management, name: str, *, user: bool) -> bytes:
    objects = await cluster.find(name)
    secret_name = f"{cluster_name(objects)}-kubeconfig{'-user' * user}"
    secret = await cluster.ask(cluster.kube.get(SECRETS, cluster.namespace, secret_name))
    if value := text(secret, "data", "value"):
        return base64.b64decode(value)
    if user and state.holds(objects.control_plane, conditions.KUBECONFIG):
        raise UserError(f"Cluster {name} has no Entra ID sign-in. Leave out --user.")
    raise UserError(f"Secret {secret_name} has not been written yet. Run `aksflow wait {name}`.")


def save(content: bytes, path: Path, *, force: bool) -> None:
    try:
        path = path.resolve()
        if path.exists() and not path.is_file():
            raise UserError(f"{path} is not a regular file. Leave out --file to print instead.")
        if path.exists() and not force and path.read_bytes() not in (content, b""):
            raise UserError(f"{path} holds something else. Add --force to replace it.")
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".aksflow-") as folder:
            draft = Path(folder, "kubeconfig")
            draft.touch(mode=0o600)
            draft.write_bytes(content)
            draft.replace(path)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from error
