{{- /* Additions to the pod that the chart's own settings would overrule, or that would overrule them. */}}
{{- with .Values }}
{{- $flags := list "--store" }}
{{- range include "toolgate.flags" $ | fromYamlArray }}
{{- $flags = append $flags (splitList "=" . | first) }}
{{- end }}
{{- range .extraArgs }}
{{- $flag := splitList "=" . | first }}
{{- if has $flag (without $flags "--pack") }}
{{- fail (printf "The chart sets %s itself. Use its value for that, and not extraArgs." $flag) }}
{{- end }}
{{- end }}

{{- $taken := list }}
{{- range $flags }}
{{- $taken = append $taken (trimPrefix "--" . | replace "-" "_" | upper | printf "TOOLGATE_%s") }}
{{- end }}
{{- range include "toolgate.variables" $ | fromYamlArray }}
{{- $taken = append $taken .name }}
{{- end }}
{{- range .env }}
{{- if eq .name "TOOLGATE_STORE" }}
{{- fail "Choose the store with store.kind, and not with TOOLGATE_STORE in env." }}
{{- end }}
{{- if has .name $taken }}
{{- fail (printf "The chart sets what %s would. Use its value for that, and not env." .name) }}
{{- end }}
{{- end }}

{{- $volumes := list }}
{{- $folders := list }}
{{- range include "toolgate.volumes" $ | fromYamlArray }}
{{- $volumes = append $volumes .name }}
{{- $folders = append $folders .mountPath }}
{{- end }}
{{- range .extraVolumes }}
{{- if has .name $volumes }}
{{- fail (printf "The pod has a volume named %s already. Rename the one in extraVolumes." .name) }}
{{- end }}
{{- $volumes = append $volumes .name }}
{{- end }}
{{- range $mount := .extraVolumeMounts }}
{{- if not (has .name $volumes) }}
{{- fail (printf "extraVolumeMounts names %s, which extraVolumes lacks." .name) }}
{{- end }}
{{- range $folders }}
{{- if hasPrefix (print . "/") (print (clean $mount.mountPath) "/") }}
{{- fail (printf "%s is the chart's own folder. Mount %s elsewhere; more packs go in packConfigMaps." . $mount.name) }}
{{- end }}
{{- end }}
{{- end }}

{{- with .serviceAccount }}
{{- if and (or .annotations .labels) (not .create) }}
{{- fail "serviceAccount.annotations and serviceAccount.labels need serviceAccount.create." }}
{{- end }}
{{- end }}
{{- range $label, $_ := pick (.commonLabels | default dict) "app.kubernetes.io/name" "app.kubernetes.io/instance" "app.kubernetes.io/managed-by" }}
{{- fail (printf "The chart sets the label %s itself. Take it out of commonLabels." $label) }}
{{- end }}
{{- end }}
