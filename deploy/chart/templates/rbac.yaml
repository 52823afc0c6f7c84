{{- $watched := .Values.watchNamespaces }}
{{- range $service, $rules := .Files.Get "rules.yaml" | fromYaml }}
{{- $name := printf "%s-%s" (include "aksflow.fullname" $) $service }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "aksflow.labels" $ | nindent 4 }}
{{- /* Rules by the namespace in which they apply. The empty name means the whole cluster. */}}
{{- $grants := dict "" (ternary (concat $rules.cluster $rules.namespaced) $rules.cluster (empty $watched)) }}
{{- range $watched }}{{ $grants = set $grants . $rules.namespaced }}{{ end }}
{{- range $namespace, $granted := $grants }}
{{- if $granted }}
{{- $kind := ternary "ClusterRole" "Role" (empty $namespace) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $name }}
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "aksflow.labels" $ | nindent 4 }}
rules:
  {{- toYaml $granted | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ $name }}
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "aksflow.labels" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    name: {{ $name }}
    namespace: {{ $.Release.Namespace | quote }}
{{- end }}
{{- end }}
{{- end }}
