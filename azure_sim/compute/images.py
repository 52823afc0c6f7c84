"""Image references. Any well-formed one names an image that exists."""

import re

from azure_sim.compute import errors
from azure_sim.wire import Json, dig

_MARKETPLACE = ("publisher", "offer", "sku", "version")
_VERSION = r"(/versions/(?P<version>[^/]+))?"
_IDS = {
    "id": r"/subscriptions/[^/]+/resourceGroups/[^/]+/providers/Microsoft\.Compute"
    rf"/(images/[^/]+|galleries/[^/]+/images/[^/]+{_VERSION})",
    "communityGalleryImageId": rf"/CommunityGalleries/[^/]+/Images/[^/]+{_VERSION}",
    "sharedGalleryImageId": rf"/SharedGalleries/[^/]+/Images/[^/]+{_VERSION}",
}
_NEWEST = "1.0.0"


def drop_other_forms(profile: Json, sent: Json) -> None:
    """After a merge, drops the old image if the request names one in another form."""
    if image := dig(sent, "storageProfile.imageReference"):
        forms, merged = _forms(image), profile["storageProfile"]["imageReference"]
        kept = {*forms, *(_MARKETPLACE if "" in forms else ())}
        profile["storageProfile"]["imageReference"] = {k: merged[k] for k in merged if k in kept}


def check(image: Json) -> None:
    forms = _forms(image)
    if len(forms) != 1:
        message = "An imageReference names one image: by publisher, by ID or by gallery image ID."
        raise errors.invalid("imageReference", message)
    if forms == [""]:
        errors.require({"imageReference": image}, *(f"imageReference.{k}" for k in _MARKETPLACE))
    elif not re.fullmatch(_IDS[forms[0]], image[forms[0]], re.IGNORECASE):
        target = f"imageReference.{forms[0]}"
        raise errors.invalid(target, f"The value of parameter {target} is invalid.")
    if not re.fullmatch(r"\d+\.\d+\.\d+", _exact_version(image) or _NEWEST):
        target = "imageReference.version"
        raise errors.invalid(target, f"The value of parameter {target} is invalid.")


def resolved(image: Json) -> Json:
    """Returns the reference as a machine shows it, with the version that it was made from."""
    version = _exact_version(image)
    return image | ({"exactVersion": version} if version else {})


def is_windows(image: Json) -> bool:
    return any(re.search(r"windows|\bwin\b", value, re.IGNORECASE) for value in image.values())


def _forms(image: Json) -> list[str]:
    """Returns the ID fields that are set, and "" for a marketplace image."""
    by_id = [name for name in _IDS if image.get(name)]
    return by_id + [""] * any(image.get(name) for name in _MARKETPLACE)


def _exact_version(image: Json) -> str:
    """Returns "" for a managed image, which has no versions."""
    [form] = _forms(image)
    version = image.get("version")
    if form:
        if "galleries/" not in image[form].lower():
            return ""
        match = re.fullmatch(_IDS[form], image[form], re.IGNORECASE)
        version = match and match["version"]
    return _NEWEST if not version or version.lower() == "latest" else str(version)
