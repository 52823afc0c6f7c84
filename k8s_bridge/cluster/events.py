"""Builds Kubernetes Events."""

from cluster_model.contract.report import Event
from cluster_model.frontends.metadata import key_of, uid_of
from cluster_model.wire import Json, digest
from k8s_bridge.cluster import conditions

_MAX_MESSAGE = 1024
_MAX_NAME = 253


def event_for(subject: Json, event: Event, cluster_uid: str) -> Json:
    """A Kubernetes Event. Its name comes from the event's ID, so a duplicate is rejected."""
    kind, namespace, name = key_of(subject)
    suffix = f".{digest([cluster_uid, event.id])}"
    time = conditions.timestamp(event.time)
    return {
        "metadata": {
            "namespace": namespace,
            "name": name[: _MAX_NAME - len(suffix)].rstrip(".-") + suffix,
        },
        "involvedObject": {
            "apiVersion": subject["apiVersion"],
            "kind": kind,
            "namespace": namespace,
            "name": name,
            "uid": uid_of(subject),
        },
        "type": "Warning" if event.warning else "Normal",
        "reason": event.reason,
        "message": conditions.truncate(event.message, _MAX_MESSAGE),
        "source": {"component": "aksflow"},
        "firstTimestamp": time,
        "lastTimestamp": time,
        "count": 1,
    }
