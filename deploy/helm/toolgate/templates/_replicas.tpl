{{/* Not empty if the values leave the count to an autoscaler. null does so too, but Helm drops it from a parent chart's values. */}}
{{- define "toolgate.autoscaled" -}}
{{- if or (.Values.autoscaling).enabled (kindIs "invalid" .Values.replicas) (eq (toString .Values.replicas) "auto") }}true{{ end -}}
{{- end }}

{{/*
The Deployment's count, or nothing if it is not the chart's to state.

`kubectl scale` takes the field over, and Helm's server-side apply then fails on
any other count. So its count stays until `replicas` itself changes, which the
annotation toolgate/replicas tells.
*/}}
{{- define "toolgate.replicas" -}}
{{- $live := lookup "apps/v1" "Deployment" (include "toolgate.namespace" .) (include "toolgate.name" .) }}
{{- /* Whoever installed the chart owns the selector too. After a scale to 0, nobody owns the count. */}}
{{- $owners := list }}
{{- range ($live.metadata).managedFields }}
  {{- $fields := dig "fieldsV1" "f:spec" dict . }}
  {{- if hasKey $fields "f:replicas" }}
    {{- $owners = append $owners (ternary "chart" "other" (hasKey $fields "f:selector")) }}
  {{- end }}
{{- end }}
{{- $scaled := and $live (or (empty $owners) (has "other" $owners)) }}
{{- if include "toolgate.autoscaled" . }}
  {{- /* Dropping a field that nobody else owns yet would leave one pod. */}}
  {{- if and $live (not $scaled) }}{{ $live.spec.replicas }}{{ end }}
{{- else }}
  {{- $wanted := .Values.replicas | int | toString }}
  {{- /* The first release of the chart wrote no annotation. */}}
  {{- $before := dig "metadata" "annotations" "toolgate/replicas" "" $live }}
  {{- if or (eq $before $wanted) (and (empty $before) $scaled) }}{{ $live.spec.replicas }}{{ else }}{{ $wanted }}{{ end }}
{{- end }}
{{- end }}
