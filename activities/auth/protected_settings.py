"""Reads a VM extension's protected settings from the object that declares them.

CAPZ's kinds have them in the spec, and not in a Secret. They are kept out of history all the same.
"""

from collections.abc import Awaitable, Callable
from typing import TypeAlias

from activities import provider_kinds
from activities.errors import calling_kubernetes, fail
from cluster_model.contract.declared import SecretInput
from cluster_model.contract.failure import ErrorClass
from cluster_model.contract.self_managed import MACHINE, MACHINE_POOL
from cluster_model.nested import dig
from plumbing.kube import Object, Resource

ObjectReader: TypeAlias = Callable[[Resource, str, str], Awaitable[Object | None]]
"""Takes a type, a namespace and a name. `Kube.get` is one."""

_MACHINE_SPEC = {MACHINE: ("spec",), MACHINE_POOL: ("spec", "template")}


async def no_object(resource: Resource, namespace: str, name: str) -> None:
    """An `ObjectReader` that finds nothing, for a process that sends no write."""


async def protected_settings(each: SecretInput, read: ObjectReader) -> dict[str, str]:
    resource, place = provider_kinds.resource(each.holder_kind), each.secret
    described = f"{each.holder_kind} {place.namespace}/{place.name}"
    with calling_kubernetes(f"read {described}"):
        holder = await read(resource, place.namespace, place.name)
    for extension in dig(holder, *_MACHINE_SPEC[each.holder_kind], "vmExtensions") or ():
        if extension.get("name") == each.extension:
            return dict(extension.get("protectedSettings") or {})
    message = f"{described} no longer declares the extension {each.extension}"
    raise fail(ErrorClass.CONFLICT, "Busy", message)
