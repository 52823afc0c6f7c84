"""Writes a cluster's kubeconfigs, CA and OIDC issuer, under CAPZ's names, and its exports."""

import base64
from datetime import UTC, datetime

from activities.aks.owned_objects import Content, OwnedObjects
from activities.arm.connection import Azure
from activities.concurrency import together
from activities.resources import kubeconfig
from cluster_model import names
from cluster_model.contract.calls import Exported, Kubeconfigs, WriteExports, WriteKubeconfigs
from cluster_model.contract.declared import ADMIN_KUBECONFIG
from plumbing.kube import CONFIG_MAPS, SECRETS, Kube

SECRET_TYPE = "cluster.x-k8s.io/secret"
# Cluster API requires a key with the CA, and AKS never exposes the real one.
_PLACEHOLDER_KEY = b"foo"


async def write_kubeconfigs(kube: Kube, azure: Azure, call: WriteKubeconfigs) -> Kubeconfigs:
    arm, name = azure.arm(call.access, call.cluster.subscription), call.cluster_name
    as_admin = call.local_accounts and not call.as_user
    main = user = await kubeconfig.fetch(arm, call.cluster, admin=as_admin)
    renew_at = None
    if not call.local_accounts:
        token = await arm.identity.token(kubeconfig.AKS_SCOPE)
        main, renew_at = user.with_token(token.value), datetime.fromtimestamp(token.renew, UTC)
    elif call.entra and as_admin:
        user = await kubeconfig.fetch(arm, call.cluster, admin=False)

    authority = map(_encode, (main.ca, _PLACEHOLDER_KEY))
    secrets = {
        names.kubeconfig_secret(name): {names.KUBECONFIG_KEY: _encode(main.content)},
        names.ca_secret(name): dict(zip(names.CA_KEYS, authority, strict=True)),
    }
    if call.entra or user is not main:
        secrets[names.user_kubeconfig_secret(name)] = {names.KUBECONFIG_KEY: _encode(user.content)}
    config_maps = {}
    if url := call.oidc_issuer_url:
        config_maps[names.oidc_config_map(name)] = {names.OIDC_ISSUER_KEY: url}
    # Under CAPZ, these belong to an ASO object that is usually named after the control plane.
    owned = OwnedObjects(kube, azure, call, (f"ManagedCluster {call.access.key.name}",))
    differed = await together(
        owned.write(resource, object_name, Content(data, secret_type=SECRET_TYPE))
        for resource, objects in ((SECRETS, secrets), (CONFIG_MAPS, config_maps))
        for object_name, data in objects.items()
    )
    return Kubeconfigs(
        secrets=tuple(secrets),
        config_maps=tuple(config_maps),
        renew_at=renew_at,
        outdated=call.compare_only and any(differed),
    )


async def write_exports(kube: Kube, azure: Azure, call: WriteExports) -> Exported:
    is_secret = call.kind == SECRETS.kind
    data = {key: _encode(text.encode()) if is_secret else text for key, text in call.values.items()}
    for key, source in call.kubeconfigs.items():
        assert is_secret and call.cluster
        arm = azure.arm(call.access, call.cluster.subscription)
        found = await kubeconfig.fetch(arm, call.cluster, admin=source == ADMIN_KUBECONFIG)
        data[key] = _encode(found.content)
    content = Content(data, is_export=True, declared=call.declared)
    owned = OwnedObjects(kube, azure, call, call.exporters)
    differed = await owned.write(SECRETS if is_secret else CONFIG_MAPS, call.name, content)
    return Exported(is_empty=not data, outdated=call.compare_only and differed)


def _encode(content: bytes) -> str:
    return base64.b64encode(content).decode()
