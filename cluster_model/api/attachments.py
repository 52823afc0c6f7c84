# ruff: noqa: N815
"""Azure resources of their own that hang on a cluster: extensions, a fleet membership, windows."""

from typing import Annotated, Literal

from cluster_model.api.marks import FILLED, Arm, Block, Frozen, Matches, Rule, between, most
from cluster_model.api.values import GroupName, Name, Settings, Short

FleetName = Annotated[
    str,
    most(63),
    Matches(r"[a-z0-9]([-a-z0-9]*[a-z0-9])?", "lower-case letters, digits and inner hyphens"),
]
Date = Annotated[
    str,
    most(10),
    Matches(r"\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])", 'a date in quotes, like "2030-12-24"'),
]
Weekday = Literal["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]


class FleetMember(Block):
    managerName: Annotated[Name, FILLED]
    """The fleet, which is in the cluster's subscription."""
    managerResourceGroup: Annotated[GroupName, FILLED]
    """The fleet's resource group."""
    name: FleetName | None = None
    """The member's name. By default, the Cluster's."""
    group: Annotated[Short, Arm()] = "default"
    """The member's update group."""


class ExtensionPlan(Block):
    name: Annotated[Short | None, Arm()] = None
    """The plan's ID. By default, the control plane's name, a hyphen and the product."""
    product: Annotated[Short | None, Arm()] = None
    """The offer's ID."""
    publisher: Annotated[Short | None, Arm()] = None
    """The publisher's ID."""
    version: Annotated[Short | None, Arm()] = None
    """The offer's version."""
    promotionCode: Annotated[Short | None, Arm()] = None
    """A promotion code from the publisher."""


class ExtensionScope(Block):
    scopeType: Literal["Cluster", "Namespace"]
    """Whether the extension serves the cluster or one namespace."""
    releaseNamespace: Annotated[Short | None, Arm("cluster.releaseNamespace")] = None
    """For Cluster: where it is installed."""
    targetNamespace: Annotated[Short | None, Arm("namespace.targetNamespace")] = None
    """For Namespace: the namespace that it serves."""

    rules = (
        Rule(
            "(has(self.releaseNamespace) && self.releaseNamespace != '')"
            " == (self.scopeType == 'Cluster')"
            " && (has(self.targetNamespace) && self.targetNamespace != '')"
            " == (self.scopeType == 'Namespace')",
            lambda s: (
                bool(s.releaseNamespace) == (s.scopeType == "Cluster") != bool(s.targetNamespace)
            ),
            "Cluster takes releaseNamespace alone, and Namespace takes targetNamespace alone",
            "scopeType",
        ),
    )


class Extension(Block):
    name: Annotated[Name, FILLED]
    """The extension's name."""
    extensionType: Annotated[Short, FILLED, Frozen(), Arm()]
    """What to install, such as microsoft.flux."""
    autoUpgradeMinorVersion: Annotated[bool, Arm()] = True
    """Let Azure move it to new minor versions."""
    version: Annotated[Short | None, Arm()] = None
    """The version to stay on."""
    releaseTrain: Annotated[Short | None, Arm()] = None
    """The train that upgrades follow, such as Stable."""
    configurationSettings: Annotated[Settings | None, Arm()] = None
    """The extension's own settings. Not for secrets."""
    aksAssignedIdentityType: Annotated[
        Literal["SystemAssigned", "UserAssigned"] | None, Arm("aksAssignedIdentity.type")
    ] = None
    """The kind of identity that AKS gives it."""
    identity: Annotated[Literal["SystemAssigned"] | None, Frozen(), Arm("/identity.type")] = None
    """The identity of the extension resource itself."""
    plan: Annotated[ExtensionPlan | None, Frozen(may_set=True, may_clear=True), Arm("/plan")] = None
    """The Marketplace plan."""
    scope: Annotated[ExtensionScope | None, Frozen(), Arm()] = None
    """Where it is installed."""

    rules = (
        Rule(
            "!has(self.version) || self.version == '' || !self.autoUpgradeMinorVersion",
            lambda e: not (e.version and e.autoUpgradeMinorVersion),
            "needs autoUpgradeMinorVersion: false",
            "version",
        ),
    )


class DateSpan(Block):
    start: Annotated[Date, FILLED, Arm()]
    """The first day."""
    end: Annotated[Date, FILLED, Arm()]
    """The last day."""

    rules = (
        Rule(
            "self.start <= self.end", lambda s: s.start <= s.end, "must not be before start", "end"
        ),
    )


class MaintenanceWindow(Block):
    type: Literal["Default", "ClusterUpgrade", "NodeOSUpgrade"]
    """What the window is for: AKS's weekly releases, automatic Kubernetes upgrades, or node image
    upgrades. In Azure these are default, aksManagedAutoUpgradeSchedule and
    aksManagedNodeOSUpgradeSchedule."""
    frequency: Literal["Daily", "Weekly", "Monthly"] = "Weekly"
    """Weekly takes dayOfWeek. Monthly takes dayOfMonth, or weekIndex and dayOfWeek."""
    interval: Annotated[int, between(1, 7)] = 1
    """Every how many days (up to 7), weeks (4) or months (6)."""
    dayOfWeek: Weekday | None = None
    """The day on which the window opens."""
    weekIndex: Literal["First", "Second", "Third", "Fourth", "Last"] | None = None
    """Which such day of the month."""
    dayOfMonth: Annotated[int | None, between(1, 31)] = None
    """The date on which the window opens."""
    startTime: Annotated[
        str,
        FILLED,
        most(5),
        Matches(r"([01]\d|2[0-3]):[0-5]\d", 'a time in quotes, such as "02:00"'),
        Arm(),
    ]
    """The time at which the window opens."""
    durationHours: Annotated[int, between(4, 24), Arm()] = 4
    """How long it stays open."""
    utcOffset: Annotated[
        str, most(6), Matches(r"[-+][01]\d:[0-5]\d", 'an offset in quotes, such as "+01:00"'), Arm()
    ] = "+00:00"
    """The time zone of the time and the dates."""
    startDate: Annotated[Date | None, Arm()] = None
    """The day from which the window applies. By default, at once."""
    notAllowedDates: Annotated[list[DateSpan] | None, most(64), Arm()] = None
    """Days on which it stays shut."""

    rules = (
        Rule(
            "[has(self.dayOfWeek), has(self.weekIndex), has(self.dayOfMonth)] in"
            " (self.frequency == 'Daily' ? [[false, false, false]]"
            " : self.frequency == 'Weekly' ? [[true, false, false]]"
            " : [[false, false, true], [true, true, false]])",
            lambda w: (
                (w.frequency, bool(w.dayOfWeek), bool(w.weekIndex), bool(w.dayOfMonth))
                in {
                    ("Daily", False, False, False),
                    ("Weekly", True, False, False),
                    ("Monthly", False, False, True),
                    ("Monthly", True, True, False),
                }
            ),
            "Daily takes no day, Weekly takes dayOfWeek, and Monthly takes dayOfMonth or else "
            "weekIndex and dayOfWeek",
            "frequency",
        ),
        Rule(
            "self.interval <= (self.frequency == 'Daily' ? 7 : self.frequency == 'Weekly' ? 4 : 6)",
            lambda w: w.interval <= {"Daily": 7, "Weekly": 4, "Monthly": 6}[w.frequency],
            "must be at most 7 days, 4 weeks or 6 months",
            "interval",
        ),
        Rule(
            "self.type == 'Default' ? self.frequency == 'Weekly' && self.interval == 1"
            " : self.type == 'NodeOSUpgrade' || self.frequency != 'Daily'",
            lambda w: (
                (w.frequency, w.interval) == ("Weekly", 1)
                if w.type == "Default"
                else w.type == "NodeOSUpgrade" or w.frequency != "Daily"
            ),
            "a Default window comes every week, and only a NodeOSUpgrade window can be Daily",
            "frequency",
        ),
    )
