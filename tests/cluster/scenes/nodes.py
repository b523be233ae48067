"""Real nodes that are lost, rebooted and drained. Each scene has one to itself, and node-1 as a spare."""

from record import DEAF, cluster, container, create, kubectl, template
from recorder import Object

from .staging import (
    OPERATORS,
    OWNERS,
    STAYS,
    STOPS_143,
    Steps,
    create_object,
    deploy,
    evict,
    incident,
    job,
    patch,
    pod_names,
    routine_on,
)

ONE_ATTEMPT = {"backoffLimit": 0}


def only_on(node: str) -> Object:
    return {"nodeSelector": {"kubernetes.io/hostname": node}}


def first_on(node: str) -> Object:
    """The pod's replacement goes to node-1."""

    def among(*nodes: str) -> Object:
        return {"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": nodes}]}

    affinity = {
        "requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [among(node, "node-1")]},
        "preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 100, "preference": among(node)}],
    }
    return {"affinity": {"nodeAffinity": affinity}}


def drain(ns: str, node: str) -> None:
    kubectl("cordon", node)
    for pod in pod_names(ns, f"--field-selector=spec.nodeName={node}"):
        evict(ns, pod)


@incident("node-2", fails_at=0, within=240, node="node-2", receiver=OPERATORS, most_messages=3)
def first_lost_node(ns: str) -> Steps:
    """Five workloads and a Job lose their only pod. One message about the node must come first."""
    yield -60
    for name in ("cart", "mail", "search", "users", "web"):
        pods = template(name, container(STAYS), **first_on("node-2"))
        create(
            ns, "apps/v1", "Deployment", name, {"selector": {"matchLabels": {"app": name}}, "template": pods}
        )
    job(ns, container(STAYS), {}, **first_on("node-2"))
    yield 0
    cluster("off", "node-2")


@incident("node-3", fails_at=120, within=420, node="node-3", receiver=OPERATORS, most_messages=3)
def second_lost_node(ns: str) -> Steps:
    """Nothing is down for it, since the workload has a pod on node-1 too."""
    yield -60
    for node in ("node-1", "node-3"):
        create(ns, "v1", "Pod", "", {"containers": [container(STAYS)], "nodeName": node}, generateName="app-")
    yield 120
    cluster("cut", "node-3")


@incident("node-4", fails_at=25, within=420, node="node-4", receiver=OPERATORS, most_messages=3)
def dies_during_drain(ns: str) -> Steps:
    yield -60
    deploy(ns, container(DEAF), terminationGracePeriodSeconds=60, **first_on("node-4"))
    yield 20
    drain(ns, "node-4")
    yield 25
    cluster("off", "node-4")


@incident(
    "node-5", fails_at=-20, within=240, fixed_at=500, node="node-5", receiver=OPERATORS, most_messages=3
)
def database_is_cut_off(ns: str) -> Steps:
    """Its pod is evicted after five minutes, cannot go, and so is not replaced until the node is back."""
    yield -60
    deploy(ns, container(STAYS), kind="StatefulSet", **first_on("node-5"))
    yield -20
    cluster("cut", "node-5")
    yield 500
    cluster("heal", "node-5")


@incident(
    "node-6", fails_at=-10, within=240, fixed_at=330, node="node-6", receiver=OPERATORS, most_messages=3
)
def slow_reboot(ns: str) -> Steps:
    yield -60
    deploy(ns, container(STAYS), **only_on("node-6"))
    yield -10
    cluster("off", "node-6")
    yield 330
    cluster("on", "node-6")


@incident("node-7", fails_at=10, within=240, node="node-7", receiver=OPERATORS, most_messages=3)
def bound_to_a_dead_node(ns: str) -> Steps:
    yield -60
    cluster("off", "node-7")
    yield 10
    deploy(ns, container(STAYS), nodeName="node-7")


@incident("placement", fails_at=30, within=200, node="node-8", receiver=OWNERS, most_messages=3)
def drained_and_no_room(ns: str) -> Steps:
    yield -60
    deploy(ns, container(STAYS), **only_on("node-8"))
    yield 30
    drain(ns, "node-8")


@incident("POD", "evicted", fails_at=40, within=240, node="node-9")
def job_is_drained(ns: str) -> Steps:
    yield -60
    job(ns, container(STOPS_143), ONE_ATTEMPT, **only_on("node-9"))
    yield 40
    drain(ns, "node-9")


@incident("POD", "preempted", fails_at=50, within=240)
def job_is_preempted(ns: str) -> Steps:
    slot = {"example.com/slot": "1"}
    yield -60
    patch(ns, "node/node-1", {"status": {"capacity": slot, "allocatable": slot}}, "--subresource=status")
    create_object(
        {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": {"name": ns}, "value": 9}
    )
    yield -20
    job(ns, container(STOPS_143, resources={"limits": slot}), ONE_ATTEMPT)
    yield 50
    urgent = container(STAYS, resources={"limits": slot})
    create(ns, "v1", "Pod", "urgent", {"containers": [urgent], "priorityClassName": ns})


@incident("POD", "node-10", fails_at=70, within=240, node="node-10", receiver=OPERATORS, most_messages=2)
def job_meets_a_reboot(ns: str) -> Steps:
    """The Job's failure outlasts the reboot, so in the end its owner is told too."""
    yield -60
    job(ns, container(STAYS), ONE_ATTEMPT, **only_on("node-10"))
    yield 60
    cluster("off", "node-10")
    yield 70
    cluster("on", "node-10")


@routine_on("node-11")
def quick_reboot(ns: str) -> Steps:
    yield -60
    deploy(ns, container(STAYS), 2, **only_on("node-11"))
    yield 80
    cluster("off", "node-11")
    yield 150
    cluster("on", "node-11")


@routine_on("node-12")
def maintenance(ns: str) -> Steps:
    """The node is drained, and then stays off."""
    yield -60
    deploy(ns, container(STOPS_143), **first_on("node-12"))
    yield 90
    drain(ns, "node-12")
    yield 130
    cluster("off", "node-12")
