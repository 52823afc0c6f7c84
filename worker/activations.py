"""Lets the worker see each activation of a workflow run, for which the SDK has no hook."""

from collections.abc import Callable
from functools import partial

from temporalio.bridge.proto.workflow_activation import WorkflowActivation
from temporalio.bridge.proto.workflow_completion import WorkflowActivationCompletion
from temporalio.worker import WorkflowInstance

Activate = Callable[[WorkflowActivation], WorkflowActivationCompletion]
Interceptor = Callable[[Activate, WorkflowActivation], WorkflowActivationCompletion]


def intercepted(instance: WorkflowInstance, interceptor: Interceptor) -> WorkflowInstance:
    """Returns the instance, whose activations now go through `interceptor`, on their own thread."""
    # A delegating class would break whenever the SDK adds a method to the interface.
    instance.activate = partial(interceptor, instance.activate)  # type: ignore[method-assign]
    return instance
