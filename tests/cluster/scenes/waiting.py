"""Incidents in which a pod cannot be created, placed, started or removed."""

from record import container, create, kubectl

from .staging import MOUNT, STAYS, Steps, create_object, deploy, incident, job


@incident("POD", "config", fails_at=55, within=300)
def secret_gone(ns: str) -> Steps:
    yield 0
    kubectl("-n", ns, "create", "secret", "generic", "creds")
    deploy(ns, container("sleep 45; exit 1", envFrom=[{"secretRef": {"name": "creds"}}]))
    yield 40
    kubectl("-n", ns, "delete", "secret", "creds")


@incident("POD", "config", fails_at=5, within=300)
def no_secret(ns: str) -> Steps:
    yield 0
    deploy(ns, container(STAYS, envFrom=[{"secretRef": {"name": "absent"}}]))


@incident("POD", "config", fails_at=70, within=300)
def must_not_run_as_root(ns: str) -> Steps:
    yield 65
    deploy(ns, container(STAYS), kind="DaemonSet", securityContext={"runAsNonRoot": True})


@incident("POD", "mount", fails_at=5, within=300)
def no_settings(ns: str) -> Steps:
    yield 0
    deploy(ns, container(STAYS, **MOUNT), volumes=[{"name": "v", "configMap": {"name": "absent"}}])


@incident("POD", "mount", fails_at=0, within=300)
def unmounted_before(ns: str) -> Steps:
    yield -100
    job(ns, container(STAYS, **MOUNT), {}, volumes=[{"name": "v", "secret": {"secretName": "absent"}}])


@incident("POD", "sandbox", fails_at=5, within=300)
def no_runtime(ns: str) -> Steps:
    yield 0
    create_object(
        {
            "apiVersion": "node.k8s.io/v1",
            "kind": "RuntimeClass",
            "metadata": {"name": ns},
            "handler": "absent",
        }
    )
    deploy(ns, container(STAYS), runtimeClassName=ns)


@incident("POD", "auth", "private:1", fails_at=5, within=300)
def refused_image(ns: str) -> Steps:
    yield 0
    deploy(ns, container(STAYS, image="localhost:5000/private:1"))


@incident("POD", "not_found", "absent:1", fails_at=35, within=300)
def no_init_image(ns: str) -> Steps:
    yield 30
    setup = container("true", "setup", image="localhost:5000/absent:1")
    deploy(ns, container(STAYS), kind="StatefulSet", initContainers=[setup])


@incident("POD", "invalid_name", "Busybox::1", fails_at=35, within=300)
def invalid_image(ns: str) -> Steps:
    yield 30
    create(ns, "v1", "Pod", "app-x", {"containers": [container(STAYS, image="localhost:5000/Busybox::1")]})


@incident("POD", "rate_limited", fails_at=5, within=720)
def throttled_image(ns: str) -> Steps:
    yield 0
    deploy(ns, container(STAYS, image="localhost:5000/limited:1"))


@incident("POD", "resources", fails_at=5, within=720)
def too_big(ns: str) -> Steps:
    yield 0
    deploy(ns, container(STAYS, resources={"requests": {"cpu": "64"}}))


@incident("POD", "volume", fails_at=5, within=720)
def unbound_claim(ns: str) -> Steps:
    yield 0
    claim = {
        "accessModes": ["ReadWriteOnce"],
        "storageClassName": "absent",
        "resources": {"requests": {"storage": "1Gi"}},
    }
    create(ns, "v1", "PersistentVolumeClaim", "data", claim)
    volume = {"name": "v", "persistentVolumeClaim": {"claimName": "data"}}
    deploy(ns, container(STAYS, **MOUNT), volumes=[volume])


@incident("POD", "placement", fails_at=5, within=720)
def no_such_pool(ns: str) -> Steps:
    yield 0
    deploy(ns, container(STAYS), kind="StatefulSet", nodeSelector={"pool": "absent"})


@incident("quota", fails_at=5, within=420)
def no_pods_allowed(ns: str) -> Steps:
    yield -10
    create(ns, "v1", "ResourceQuota", "none", {"hard": {"pods": "0"}})
    yield 0
    deploy(ns, container(STAYS))


@incident("admission", fails_at=35, within=420)
def too_privileged(ns: str) -> Steps:
    yield 20
    kubectl("label", "namespace", ns, "pod-security.kubernetes.io/enforce=restricted")
    yield 30
    deploy(ns, container(STAYS), kind="DaemonSet")


@incident("admission", fails_at=35, within=420)
def webhook_is_down(ns: str) -> Steps:
    yield 20
    webhook = {
        "name": "policy.example.com",
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "clientConfig": {"service": {"namespace": ns, "name": "absent"}},
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": ns}},
        "rules": [
            {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}
        ],
    }
    create_object(
        {
            "apiVersion": "admissionregistration.k8s.io/v1",
            "kind": "ValidatingWebhookConfiguration",
            "metadata": {"name": ns},
            "webhooks": [webhook],
        }
    )
    yield 30
    deploy(ns, container(STAYS), kind="StatefulSet")


@incident("POD", "example.com/hold", fails_at=40, within=480)
def held(ns: str) -> Steps:
    yield 0
    create(ns, "v1", "Pod", "app-x", {"containers": [container(STAYS)]}, finalizers=["example.com/hold"])
    yield 40
    kubectl("-n", ns, "delete", "pod", "app-x", "--wait=false")
