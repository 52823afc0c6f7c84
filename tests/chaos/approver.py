"""A change policy over the whole run, its approver, and the check that nothing gated ran without.

The policy needs an approval for every cluster, and the run gives one only once a round's edits are
over. The check reads only Azure's request log and the steps that were shown for each approval.
"""

import re
import time
from dataclasses import dataclass

from cluster_model.names import SKIP_ANNOTATION
from tests.chaos import checker
from tests.chaos.specs import at
from tests.support.change_policies import PolicyEnv, approval

MAX_CONCURRENT = 2
_VERSIONS = ("properties.kubernetesVersion", "properties.orchestratorVersion")


@dataclass(frozen=True)
class Approved:
    time: float
    cluster: str
    summaries: tuple[str, ...]


class Approver:
    def __init__(self, env):
        self._env, self._policies = env, PolicyEnv(env)
        self._digests, self._skipped, self._user = set(), set(), None
        self.since = None
        """When the policy was applied. None while there is none."""
        self.approved = []

    def begin(self):
        self._user = self._user or self._policies.whoami()
        stage = {"name": "all", "approval": "Required", "maxConcurrent": MAX_CONCURRENT}
        self._policies.apply(stage, settle="1s")
        self.since, self.approved, self._skipped = time.time(), [], set()

    def end(self):
        self._policies.close()
        self.since = None

    def approve_what_waits(self):
        for item in self._env.control_planes() if self.since else ():
            name, change = item["metadata"]["name"], at(item, "status.change") or {}
            if (digest := change.get("digest")) and digest not in self._digests:
                self._digests.add(digest)
                summaries = tuple(step["summary"] for step in change["steps"])
                self.approved.append(Approved(time.time(), name, summaries))
                self._env.apply(approval(self._env.namespace, name, digest, self._user))

    def skip_failed_and_stopped(self):
        """A cluster that stalled on its way to a stop halts the policy until it is skipped."""
        admissions = self._policies.status().get("admissions", ()) if self.since else ()
        for name in {each["name"] for each in admissions if each["state"] == "Failed"}:
            if self._env.control_plane_status(name).get("phase") == "Stopped":
                self._skipped.add(f"{self._env.namespace}/{name}")
                skip = {SKIP_ANNOTATION: " ".join(sorted(self._skipped))}
                self._env.annotate("ChangePolicy", self._env.namespace, skip)

    def progress(self):
        """A value that changes as the rollout goes on."""
        return self.since and (len(self.approved), self._policies.status().get("admissions"))


def unapproved(azure, approved, since):
    """Yields a violation for each deletion, upgrade or rotation that no approval had shown."""
    versions = {}
    for request in filter(checker.is_write, azure.requests):
        if request["client_id"] != checker.OPERATOR and request["time"] >= since:
            cluster, wanted = _cluster_of(request), _steps_that_cover(request, versions)
            shown = (
                summary
                for each in approved
                if each.time <= request["time"] and cluster in (None, each.cluster)
                for summary in each.summaries
            )
            if wanted and not any(re.match(wanted, summary) for summary in shown):
                yield f"{checker.show(request)} is gated, and no approval had shown it"
        if request["status"] < 300:
            _note_versions(request, versions)


def _cluster_of(request):
    found = re.search("/managedclusters/([^/]+)", request["path"].lower())
    return found and found[1]


def _steps_that_cover(request, versions):
    """A pattern for the summaries of those steps, or None if the write is not gated."""
    key = request["path"].lower()
    name = re.escape(key.rpartition("/")[2])
    if request["method"] == "DELETE":
        is_temporary = "/agentpools/" in key and re.fullmatch("t[0-9a-f]{5}", name)
        pool = r"\w+" if is_temporary else name
        return rf"(?i)Delete managed cluster|Delete .* {pool}\b|Replace the nodes of pool {pool}\b"
    replaced = (at(request["body"], "properties.tags") or {}).get("aksflow-replaces")
    if replaced and key not in versions:
        return rf"Replace the nodes of pool {replaced}\b"
    if key in versions and _minor(request["body"]) not in (None, versions[key]):
        return rf"Upgrade (managed cluster|pool) {name}\b"
    return None


def _note_versions(request, versions):
    key = request["path"].lower()
    if request["method"] == "DELETE":
        for gone in [other for other in versions if f"{other}/".startswith(f"{key}/")]:
            del versions[gone]
    elif minor := _minor(request["body"]):
        versions[key] = minor
        for profile in at(request["body"], "properties.agentPoolProfiles") or ():
            versions[f"{key}/agentpools/{profile['name']}"] = _minor({"properties": profile})


def _minor(body):
    version = next(filter(None, (at(body, path) for path in _VERSIONS)), None)
    return version and version.split(".")[1]
