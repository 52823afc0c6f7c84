"""The two long-running processes."""

import typer

app = typer.Typer()


@app.command()
def worker() -> None:
    """Run the worker, which calls Azure.

    It is configured by AKSFLOW_*, TEMPORAL_*, AZURE_* and KUBECONFIG: see
    docs/reference/settings.md.
    """
    from plumbing import heap

    with heap.loading():
        from worker.main import run

    run()


@app.command()
def bridge() -> None:
    """Run the bridge, which watches Kubernetes.

    It is configured by AKSFLOW_*, TEMPORAL_* and KUBECONFIG: see docs/reference/settings.md.
    """
    from plumbing import heap

    with heap.loading():
        from k8s_bridge.main import run

    run()
