# The exporter alone. Prometheus finds it with deploy/scrape-config.yaml.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - exporter.yaml
images:
  - name: kube-lifecycle-exporter
    # No image is published. Build one from deploy/Dockerfile, push it, and name it here.
    newName: kube-lifecycle-exporter
