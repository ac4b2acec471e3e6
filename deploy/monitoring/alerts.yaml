# Prometheus rules for toolgate. Each expects the scrape job to be named toolgate.
groups:
  - name: toolgate
    rules:
      - alert: ToolgateDown
        expr: absent(up{job="toolgate"} == 1)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No replica of toolgate answers, so the proxy refuses all guarded traffic.

      - alert: ToolgateCannotDecide
        expr: |
          sum by (pack, code) (rate(toolgate_decisions_total{verdict="block", code=~"internal_error|body_unavailable|response_unavailable|semantic_error|store_unavailable|identity_unavailable|overloaded|no_pack"}[5m])) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Requests are refused with {{ $labels.code }}, through no fault of their own.

      - alert: ToolgateBlocksMuch
        expr: |
          sum by (pack) (rate(toolgate_decisions_total{verdict="block", stage=~"offer|call"}[10m]))
            / sum by (pack) (rate(toolgate_decisions_total{stage=~"offer|call"}[10m])) > 0.2
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Pack {{ $labels.pack }} blocks over a fifth of its requests. An agent may have gained a tool.

      - alert: ToolgatePackIsStale
        expr: toolgate_pack_file_broken == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot load {{ $labels.file }}{{ with $labels.pack }}, so {{ . }} stays in force{{ end }}. No pack is removed meanwhile, and a restart would fail. Its error log has the cause."

      - alert: ToolgateEffectUnknown
        expr: sum by (pack) (increase(toolgate_effects_total{effect="unknown"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A call under pack {{ $labels.pack }} may or may not have acted. See `toolgate effects`.

      - alert: ToolgateLosesLogLines
        expr: increase(toolgate_log_dropped_lines_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "The log of {{ $labels.instance }} is too slow or cannot be written."

      - alert: ToolgateLogIsStalled
        expr: toolgate_logs_stalled > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "Nothing reads a log of {{ $labels.instance }}, which will lose lines."

      # The gauges count the whole store, so replicas agree and are not added up.
      - alert: ToolgateWebhookFails
        expr: max(toolgate_webhook_posts_waiting) > 0 and sum(increase(toolgate_webhook_failures_total[5m])) > 0
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: Calls wait for approval, and the webhook that should say so fails. The error log has the cause.

      - alert: ToolgateApprovalsPileUp
        expr: max(toolgate_approvals_pending) > 20
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} calls wait for a person. See `toolgate approvals`."

      - alert: ToolgateEffectsUnsettled
        expr: max(toolgate_effects_unknown) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: For an hour there have been calls whose effect nobody has settled. See `toolgate effects`.
