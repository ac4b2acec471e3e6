# Values for Istio's istiod chart. With istioctl, meshConfig goes under the
# IstioOperator's spec. Keep the providers that you already have in the list.
meshConfig:
  extensionProviders:
    - name: toolgate
      envoyExtAuthzGrpc:
        # The chart's Service, as release toolgate in namespace toolgate.
        service: toolgate.toolgate.svc.cluster.local
        port: 9001
        # Keep this above the semantic validator's timeout_ms and an approval's wait.
        timeout: 10s
        # While toolgate is down nothing passes, and clients get a status that they retry.
        failOpen: false
        statusOnError: "503"
        includeRequestBodyInCheck:
          # 32 MiB, as the chart's maxBody.
          maxRequestBytes: 33554432
          # A tool could hide in the part that was cut off.
          allowPartialMessage: false
          packAsBytes: true
