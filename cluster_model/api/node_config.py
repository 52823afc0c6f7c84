# ruff: noqa: N815
"""Kubelet and Linux settings for a pool's nodes."""

from typing import Annotated, Literal

from cluster_model.api.markers import ArmField, Block, Matches, Rule, between, max_length

UnsafeSysctl = Annotated[
    str,
    max_length(256),
    Matches(
        r"kernel\.sem|(kernel\.shm|kernel\.msg|fs\.mqueue\.|net\.).+",
        "kernel.sem, or start with kernel.shm, kernel.msg, fs.mqueue. or net.",
    ),
]
SocketBuffer = Annotated[int, between(212992, 134217728)]


_LOW, _HIGH = "int(self.split(' ')[0])", "int(self.split(' ')[1])"
_PORT_RANGE = Rule(
    f"self.matches('^[0-9]+ [0-9]+$') && {_LOW} >= 1024 && {_LOW} <= 60999"
    f" && {_HIGH} >= 32768 && {_HIGH} <= 65000 && {_LOW} <= {_HIGH}",
    'must be two ports in ascending order, 1024-60999 and 32768-65000, such as "32768 60999"',
)


class KubeletConfig(Block):
    cpuManagerPolicy: Annotated[Literal["none", "static"] | None, ArmField()] = None
    """The CPU manager policy. With static, pods can get exclusive CPUs."""
    cpuCfsQuota: Annotated[bool | None, ArmField()] = None
    """Enforce CPU limits."""
    cpuCfsQuotaPeriod: Annotated[
        str | None,
        max_length(16),
        Matches(r"\d+(\.\d+)?ms", "milliseconds, such as 100ms"),
        ArmField(),
    ] = None
    """The period over which CPU limits are enforced."""
    imageGcHighThreshold: Annotated[int | None, between(0, 100), ArmField()] = None
    """The percentage of disk use at which image garbage collection starts."""
    imageGcLowThreshold: Annotated[int | None, between(0, 100), ArmField()] = None
    """The percentage of disk use at which image garbage collection stops."""
    topologyManagerPolicy: Annotated[
        Literal["none", "best-effort", "restricted", "single-numa-node"] | None, ArmField()
    ] = None
    """How pods are aligned with NUMA nodes."""
    allowedUnsafeSysctls: Annotated[list[UnsafeSysctl] | None, max_length(64), ArmField()] = None
    """Unsafe sysctls that pods may set."""
    failSwapOn: Annotated[bool | None, ArmField()] = None
    """Refuse to start on a node with swap."""
    containerLogMaxSizeMB: Annotated[int | None, between(0), ArmField()] = None
    """The size at which a container's log is rotated."""
    containerLogMaxFiles: Annotated[int | None, between(2), ArmField()] = None
    """How many log files a container keeps."""
    podMaxPids: Annotated[int | None, between(-1), ArmField()] = None
    """The maximum number of processes in a pod, or -1 for no limit."""

    rules = (
        Rule(
            "!has(self.imageGcLowThreshold) || !has(self.imageGcHighThreshold)"
            " || self.imageGcLowThreshold <= self.imageGcHighThreshold",
            "must not be above imageGcHighThreshold",
            "imageGcLowThreshold",
        ),
    )


class Sysctls(Block):
    fsAioMaxNr: Annotated[int | None, between(65536, 6553500), ArmField()] = None
    """Sets fs.aio-max-nr."""
    fsFileMax: Annotated[int | None, between(8192, 12000500), ArmField()] = None
    """Sets fs.file-max."""
    fsInotifyMaxUserWatches: Annotated[int | None, between(781250, 2097152), ArmField()] = None
    """Sets fs.inotify.max_user_watches."""
    fsNrOpen: Annotated[int | None, between(8192, 20000500), ArmField()] = None
    """Sets fs.nr_open."""
    kernelThreadsMax: Annotated[int | None, between(20, 513785), ArmField()] = None
    """Sets kernel.threads-max."""
    netCoreNetdevMaxBacklog: Annotated[int | None, between(1000, 3240000), ArmField()] = None
    """Sets net.core.netdev_max_backlog."""
    netCoreOptmemMax: Annotated[int | None, between(20480, 4194304), ArmField()] = None
    """Sets net.core.optmem_max."""
    netCoreRmemDefault: Annotated[SocketBuffer | None, ArmField()] = None
    """Sets net.core.rmem_default."""
    netCoreRmemMax: Annotated[SocketBuffer | None, ArmField()] = None
    """Sets net.core.rmem_max."""
    netCoreSomaxconn: Annotated[int | None, between(4096, 3240000), ArmField()] = None
    """Sets net.core.somaxconn."""
    netCoreWmemDefault: Annotated[SocketBuffer | None, ArmField()] = None
    """Sets net.core.wmem_default."""
    netCoreWmemMax: Annotated[SocketBuffer | None, ArmField()] = None
    """Sets net.core.wmem_max."""
    netIpv4IPLocalPortRange: Annotated[
        str | None, max_length(16), _PORT_RANGE, ArmField("netIpv4IpLocalPortRange")
    ] = None
    """Sets net.ipv4.ip_local_port_range."""
    netIpv4NeighDefaultGcThresh1: Annotated[int | None, between(128, 80000), ArmField()] = None
    """Sets net.ipv4.neigh.default.gc_thresh1."""
    netIpv4NeighDefaultGcThresh2: Annotated[int | None, between(512, 90000), ArmField()] = None
    """Sets net.ipv4.neigh.default.gc_thresh2."""
    netIpv4NeighDefaultGcThresh3: Annotated[int | None, between(1024, 100000), ArmField()] = None
    """Sets net.ipv4.neigh.default.gc_thresh3."""
    netIpv4TCPFinTimeout: Annotated[
        int | None, between(5, 120), ArmField("netIpv4TcpFinTimeout")
    ] = None
    """Sets net.ipv4.tcp_fin_timeout."""
    netIpv4TCPKeepaliveProbes: Annotated[
        int | None, between(1, 15), ArmField("netIpv4TcpKeepaliveProbes")
    ] = None
    """Sets net.ipv4.tcp_keepalive_probes."""
    netIpv4TCPKeepaliveTime: Annotated[
        int | None, between(30, 432000), ArmField("netIpv4TcpKeepaliveTime")
    ] = None
    """Sets net.ipv4.tcp_keepalive_time."""
    netIpv4TCPMaxSynBacklog: Annotated[
        int | None, between(128, 3240000), ArmField("netIpv4TcpMaxSynBacklog")
    ] = None
    """Sets net.ipv4.tcp_max_syn_backlog."""
    netIpv4TCPMaxTwBuckets: Annotated[
        int | None, between(8000, 1440000), ArmField("netIpv4TcpMaxTwBuckets")
    ] = None
    """Sets net.ipv4.tcp_max_tw_buckets."""
    netIpv4TCPTwReuse: Annotated[bool | None, ArmField("netIpv4TcpTwReuse")] = None
    """Sets net.ipv4.tcp_tw_reuse."""
    netIpv4TCPkeepaliveIntvl: Annotated[
        int | None, between(1, 75), ArmField("netIpv4TcpkeepaliveIntvl")
    ] = None
    """Sets net.ipv4.tcp_keepalive_intvl."""
    netNetfilterNfConntrackBuckets: Annotated[int | None, between(65536, 147456), ArmField()] = None
    """Sets net.netfilter.nf_conntrack_buckets."""
    netNetfilterNfConntrackMax: Annotated[int | None, between(131072, 1048576), ArmField()] = None
    """Sets net.netfilter.nf_conntrack_max."""
    vmMaxMapCount: Annotated[int | None, between(65530, 262144), ArmField()] = None
    """Sets vm.max_map_count."""
    vmSwappiness: Annotated[int | None, between(0, 100), ArmField()] = None
    """Sets vm.swappiness."""
    vmVfsCachePressure: Annotated[int | None, between(1, 500), ArmField()] = None
    """Sets vm.vfs_cache_pressure."""


class LinuxOsConfig(Block):
    swapFileSizeMB: Annotated[int | None, between(1), ArmField()] = None
    """The size of a swap file on each node."""
    transparentHugePageEnabled: Annotated[
        Literal["always", "madvise", "never"] | None, ArmField()
    ] = None
    """When transparent huge pages are used."""
    transparentHugePageDefrag: Annotated[
        Literal["always", "defer", "defer+madvise", "madvise", "never"] | None, ArmField()
    ] = None
    """When memory is compacted to make huge pages."""
    sysctls: Annotated[Sysctls | None, ArmField()] = None
    """Kernel settings."""
