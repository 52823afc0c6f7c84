{{- $provider := get (include "aksflow.liveLabels" "azuremanagedcontrolplanes.infrastructure.cluster.x-k8s.io" | fromJson) "cluster.x-k8s.io/provider" }}
{{- if eq $provider "infrastructure-azure" }}
{{- fail "The AzureManaged CRDs are still CAPZ's, and two controllers would fight over each cluster. Follow docs/how-to/migration.md, in which `aksflow install` takes them over." }}
{{- end }}
{{- if and .Values.crds.install (not (include "aksflow.apiIsForeign" .)) }}
{{- $wish := toString .Values.crds.standalone }}
{{- $found := include "aksflow.clusterCRD" . }}
{{- if and (eq $wish "true") (eq $found "core") }}
{{- fail "crds.standalone is true, but core Cluster API is installed and its CRDs would be overwritten. Set it to auto or false." }}
{{- end }}
{{- $standalone := or (eq $wish "true") (and (eq $wish "auto") (has $found (list "ours" "absent"))) }}
{{- if and (eq $wish "auto") (eq $found "unknown") }}
---
# Rendered without a cluster to look at, so the Cluster and MachinePool CRDs are left out.
# If core Cluster API is absent, set crds.standalone=true.
{{- end }}
{{- range $path, $_ := .Files.Glob "api/*.yaml" }}
{{- range $.Files.Get $path | splitList "\n---\n" }}
{{- $object := fromYaml . }}
{{- if or $standalone (ne (dig "spec" "group" "" $object) "cluster.x-k8s.io") }}
{{- /* Deleting a CRD deletes its objects, and so every cluster. */}}
{{- $marks := dict
  "annotations" (dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Delete=false,Prune=false")
  "labels" (merge (dict "app.kubernetes.io/part-of" "aksflow") $.Values.commonLabels) }}
{{- $_ := unset $object.metadata.labels "app.kubernetes.io/managed-by" }}
---
{{ merge $object (dict "metadata" $marks) | toYaml }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
