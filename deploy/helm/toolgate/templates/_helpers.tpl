{{/*
`helm upgrade --reuse-values` brings the defaults of the chart that was installed,
in place of this one's. So the templates read newer values as (.Values.a).b, and
repeat their defaults.
*/}}

{{/* As a subchart, .Chart.Name is the alias. */}}
{{- define "toolgate.appName" -}}
{{- .Values.nameOverride | default .Chart.Name | lower | replace "_" "-" | trunc 63 | trimSuffix "-" -}}
{{- end }}

{{- define "toolgate.name" -}}
{{- $app := include "toolgate.appName" . }}
{{- $usual := ternary .Release.Name (printf "%s-%s" .Release.Name $app) (contains $app .Release.Name) }}
{{- .Values.fullnameOverride | default $usual | trunc 63 | trimSuffix "-" -}}
{{- end }}

{{- define "toolgate.namespace" -}}
{{- .Values.namespaceOverride | default .Release.Namespace -}}
{{- end }}

{{- define "toolgate.selector" -}}
app.kubernetes.io/name: {{ include "toolgate.appName" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* Takes the root and, if the object has its own, a name, labels and annotations. */}}
{{- define "toolgate.metadata" -}}
{{- $values := .root.Values }}
{{- $labels := include "toolgate.selector" .root | fromYaml }}
{{- $_ := set $labels "app.kubernetes.io/managed-by" .root.Release.Service }}
{{- $_ = set $labels "helm.sh/chart" (printf "toolgate-%s" .root.Chart.Version | replace "+" "_") -}}
name: {{ .name | default (include "toolgate.name" .root) | quote }}
namespace: {{ include "toolgate.namespace" .root | quote }}
labels: {{ merge $labels (.labels | default dict) ($values.commonLabels | default dict) | toJson }}
{{- with merge (dict) (.annotations | default dict) ($values.commonAnnotations | default dict) }}
annotations: {{ toJson . }}
{{- end }}
{{- end }}

{{/* Empty for the namespace's default account. */}}
{{- define "toolgate.serviceAccount" -}}
{{- with .Values.serviceAccount }}
{{- .name | default (ternary (include "toolgate.name" $) "" (not (empty .create))) }}
{{- end }}
{{- end }}

{{/* A parent's global.imageRegistry is for a repository that names no registry itself. */}}
{{- define "toolgate.image" -}}
{{- with .Values.image }}
{{- $registry := ($.Values.global).imageRegistry | default .registry }}
{{- if and $registry (not (include "toolgate.namesRegistry" .repository)) }}{{ trimSuffix "/" $registry }}/{{ end }}
{{- .repository }}
{{- with .tag }}:{{ . }}{{ end }}
{{- with .digest }}@{{ . }}{{ end }}
{{- end }}
{{- end }}

{{- define "toolgate.namesRegistry" -}}
{{- regexFind "^([^/]*[.:][^/]*|localhost)/" . -}}
{{- end }}

{{/* Parents write a pull secret either as a name or as {name: ...}. */}}
{{- define "toolgate.pullSecrets" -}}
{{- $secrets := list }}
{{- range concat (.Values.image.pullSecrets | default list) ((.Values.global).imagePullSecrets | default list) }}
{{- $secrets = append $secrets (ternary (dict "name" .) . (kindIs "string" .)) }}
{{- end }}
{{- uniq $secrets | toJson -}}
{{- end }}

{{/* The listeners that have TLS, joined by commas. */}}
{{- define "toolgate.tlsOn" -}}
{{- if .Values.tls.secret }}{{ join "," .Values.tls.listeners }}{{ end -}}
{{- end }}

{{/* Takes the root, a probe's name, its path and its timing. The probes need no client certificate. */}}
{{- define "toolgate.probe" -}}
{{- $scheme := ternary "HTTPS" "HTTP" (contains "http" (include "toolgate.tlsOn" .root)) }}
{{- $request := dict "httpGet" (dict "port" "http" "path" .path "scheme" $scheme) }}
{{- .name }}: {{ mergeOverwrite $request .timing (get .root.Values .name | default dict) | toJson }}
{{- end }}
