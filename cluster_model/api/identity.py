# ruff: noqa: N815
"""AzureClusterIdentity: how to sign in to Azure, and which namespaces may."""

from typing import Annotated, Literal

from cluster_model.api.marks import FILLED, Block, Rule, most
from cluster_model.api.values import NAME, Labels, ObjectName, Short

Namespaces = Annotated[list[Short], most(10000)]


class Requirement(Block):
    key: Annotated[str, most(317)]
    """The label."""
    operator: Short
    """In, NotIn, Exists or DoesNotExist. With any other, the selector matches nothing."""
    values: Annotated[list[Short] | None, most(1000)] = None
    """For In and NotIn."""


class Selector(Block):
    matchLabels: Labels | None = None
    """Labels that the namespace must have."""
    matchExpressions: Annotated[list[Requirement] | None, most(64)] = None
    """Conditions that its labels must meet."""


class AllowedNamespaces(Block):
    list: Namespaces | None = None
    """Namespaces by name."""
    selector: Selector | None = None
    """Namespaces by label, as well as those in the list. An empty selector matches none."""


class SecretReference(Block):
    name: ObjectName | None = None
    """The Secret's name."""
    namespace: ObjectName | None = None
    """The Secret's namespace. By default, the identity's; another needs the operator's trust."""


class IdentitySpec(Block):
    type: Literal[
        "ServicePrincipal",
        "UserAssignedMSI",
        "ManualServicePrincipal",
        "ServicePrincipalCertificate",
        "WorkloadIdentity",
        "UserAssignedIdentityCredential",
    ]
    """How to sign in. WorkloadIdentity and UserAssignedMSI use the worker's own credentials, so
    they work only in namespaces that the operator trusts. UserAssignedIdentityCredential is not
    supported."""
    tenantID: Annotated[Short, FILLED, NAME]
    """The Entra tenant."""
    clientID: Short
    """The application's or managed identity's client ID."""
    clientSecret: SecretReference | None = None
    """The Secret with the key clientSecret or, for a certificate, certificate and password."""
    certPath: str | None = None
    """A certificate file in the worker's container, in place of the Secret. Only for namespaces
    that the operator trusts."""
    allowedNamespaces: AllowedNamespaces | None = None
    """Whose clusters may use the identity. Left out: nobody's, not even its own namespace's.
    With {}: everybody's."""
    resourceID: str | None = None
    """Not used."""
    userAssignedIdentityCredentialsPath: str | None = None
    """For UserAssignedIdentityCredential. Not used."""
    userAssignedIdentityCredentialsCloudType: Short | None = None
    """For UserAssignedIdentityCredential. Not used."""

    rules = (
        Rule(
            "!self.type.contains('ServicePrincipal')"
            " || has(self.clientSecret) && has(self.clientSecret.name)"
            " && self.clientSecret.name != ''"
            " || self.type == 'ServicePrincipalCertificate' && has(self.certPath)"
            " && self.certPath != ''",
            lambda i: (
                "ServicePrincipal" not in i.type
                or (i.clientSecret and i.clientSecret.name)
                or (i.type == "ServicePrincipalCertificate" and i.certPath)
            ),
            "is required for a service principal; name the Secret that holds its credentials",
            "clientSecret.name",
        ),
        Rule(
            "!has(self.resourceID) || self.resourceID == '' || self.type == 'UserAssignedMSI'",
            lambda i: not i.resourceID or i.type == "UserAssignedMSI",
            "is only for type: UserAssignedMSI; remove it",
            "resourceID",
        ),
        *(
            Rule(
                f"!has(self.{name}) || self.{name} == ''"
                " || self.type == 'UserAssignedIdentityCredential'",
                lambda i, name=name: (  # type: ignore[misc]
                    not getattr(i, name) or i.type == "UserAssignedIdentityCredential"
                ),
                "is only for type: UserAssignedIdentityCredential; remove it",
                name,
            )
            for name in (
                "userAssignedIdentityCredentialsPath",
                "userAssignedIdentityCredentialsCloudType",
            )
        ),
    )
