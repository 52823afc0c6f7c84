"""Somebody else in the same subscription, who has things of their own and meddles with ours.

Azure may refuse any of it, as when the resource is busy. Then it does not count.
"""

import time

from tests.chaos import matching
from tests.chaos.specs import DECLARED, FLEET, SHARED_GROUP, at

_PLACE = {"location": "westeurope"}
_THEIR_POOL = "theirs"


class Outsider:
    def __init__(self, azure, expected):
        self._azure, self._expected = azure, expected
        self._shared = azure.group_id(SHARED_GROUP).lower()

    def move_in(self):
        """A group with a network, a fleet and a cluster in it."""
        providers = f"{self._shared}/providers"
        vnet = f"{providers}/microsoft.network/virtualnetworks/theirs"
        subnet = {"name": "theirs", "properties": {"addressPrefix": "172.16.0.0/16"}}
        network = {"addressSpace": {"addressPrefixes": ["172.16.0.0/12"]}, "subnets": [subnet]}
        aks = f"{providers}/microsoft.containerservice/managedclusters/theirs"
        cluster = {"dnsPrefix": "theirs", "agentPoolProfiles": [{"name": "a", "mode": "System"}]}
        identity = {"identity": {"type": "SystemAssigned"}}
        planted = {
            self._shared: {},
            f"{providers}/microsoft.containerservice/fleets/{FLEET}": {},
            vnet: {"properties": network},
            aks: {"properties": cluster} | identity,
        }
        for key, body in planted.items():
            self._azure.put(key, _PLACE | body)
        self._expected.foreign |= {*planted, f"{vnet}/subnets/theirs", f"{aks}/agentpools/a"}
        while self._azure.get(vnet)["properties"]["provisioningState"] != "Succeeded":
            time.sleep(0.05)

    @staticmethod
    def offers(rng):
        """Fields with which a new cluster makes use of what is theirs, if it does."""
        subnet = {"name": "theirs", "cidrBlock": "172.16.0.0/16"}
        network = {"name": "theirs", "resourceGroup": SHARED_GROUP, "subnet": subnet}
        network |= {"cidrBlock": "172.16.0.0/12"}
        in_their_group = {"resourceGroupName": SHARED_GROUP, "virtualNetwork": None}
        return rng.choice([{}, {}, {}, {"virtualNetwork": network}, in_their_group])

    def meddle(self, rng, story):
        """Says what was done, or None. It draws on `rng` alike whatever Azure answers."""
        pool, number = rng.choice(list(story.manifest.pools)), rng.randint(1, 6)
        change = rng.choice(
            [
                self._resize_pool,
                self._relabel_pool,
                self._delete_pool,
                self._retag_cluster,
                self._stop_cluster,
                self._add_pool,
                self._add_storage,
            ]
        )
        if change(story, matching.pool_id(story.manifest, pool), number):
            return f"{story.name} {pool}: {change.__name__.strip('_').replace('_', ' ')}"
        return None

    def part_with(self, manifest):
        """Their pool in a cluster of ours, and their tags on it, go when it is deleted."""
        self._expected.foreign.discard(matching.pool_id(manifest, _THEIR_POOL))
        self._expected.foreign_tags.pop(matching.cluster_id(manifest), None)

    def _resize_pool(self, story, pool, number):
        def resized(live):
            low, high = live.get("minCount", 1), live.get("maxCount", 9)
            return {"count": min(max(number, low), high)}

        return self._rewrite_pool(pool, resized)

    def _relabel_pool(self, story, pool, number):
        def relabelled(live):
            return {"nodeLabels": _tampered(live.get("nodeLabels", {}), number)}

        return self._rewrite_pool(pool, relabelled)

    def _rewrite_pool(self, pool, change):
        if (body := self._azure.get(pool)) is None:
            return False
        live = body["properties"]
        return self._send("PUT", pool, {"properties": change(live)}, {"If-Match": live["eTag"]})

    def _delete_pool(self, story, pool, number):
        return self._azure.call("DELETE", pool).status_code == 202

    def _retag_cluster(self, story, pool, number):
        key = matching.cluster_id(story.manifest)
        if not (body := self._azure.get(key)) or "eTag" not in body:
            return False
        theirs = {f"theirs-{number}": "1"}
        tags = _tampered(body["tags"], number) | theirs
        if done := self._send("PATCH", key, {"tags": tags}, {"If-Match": body["eTag"]}):
            self._expected.foreign_tags.setdefault(key, {}).update(theirs)
        return done

    def _stop_cluster(self, story, pool, number):
        """A cluster that declares no power state would rightly stay stopped."""
        key = matching.cluster_id(story.manifest)
        declared = story.spec.get("powerState") == "Running"
        sound = at(self._azure.get(key), "properties.provisioningState") == "Succeeded"
        return declared and sound and self._send("POST", f"{key}/stop")

    def _add_pool(self, story, pool, number):
        key = matching.pool_id(story.manifest, _THEIR_POOL)
        return self._plant(key, {"properties": {"count": 1}})

    def _add_storage(self, story, pool, number):
        provider = f"{matching.group_id(story.manifest)}/providers/microsoft.storage"
        return self._plant(f"{provider}/storageaccounts/theirs", _PLACE)

    def _plant(self, key, body):
        if done := key not in self._expected.foreign and self._send("PUT", key, body):
            self._expected.foreign.add(key)
        return done

    def _send(self, method, path, body=None, headers=None):
        return self._azure.call(method, path, body, headers=headers).ok


def _tampered(pairs, number):
    """The declared ones are removed, or get another value."""
    others = {key: value for key, value in pairs.items() if not key.startswith(DECLARED)}
    return others if number % 2 else dict.fromkeys(pairs, "tampered") | others
